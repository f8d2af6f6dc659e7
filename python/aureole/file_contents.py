"""Splits a result file into text that must match exactly and numbers that must be close, each with its scale.

A number's scale is the largest magnitude of its kind in its file. An element that vanishes by symmetry is thus held
to the accuracy of its neighbours, which is all that the solver's tolerance promises.
"""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aureole import result_files
from aureole.result import SWEEP_STATUSES, RealArray, Table
from aureole.result_files import FormatError, open_text


class Numbers(NamedTuple):
    """Values that are equal to others if they differ by at most slack + rtol scale."""

    values: NDArray[Any]
    place: Callable[[int], str]  # where to find the value with this index
    scale: float | RealArray
    slack: float | RealArray = 0.0


class Contents(NamedTuple):
    layout: list[str]
    numbers: list[Numbers]


def is_result(path: Path) -> bool:
    return bool(
        result_files.CROSS_SECTIONS_NAME.fullmatch(path.name)
        or result_files.TABLE_NAME.fullmatch(path.name)
        or path.name in (*result_files.CSV_COLUMNS, result_files.T_MATRIX_NAME)
        or result_files.geometry_format(path)
    )


def contents_of(path: Path, rtol: float) -> Contents:
    if result_files.CROSS_SECTIONS_NAME.fullmatch(path.name):
        return _cross_sections(path)
    if result_files.TABLE_NAME.fullmatch(path.name):
        return _table(path, rtol)
    if path.name in result_files.CSV_COLUMNS:
        return _runs(path)
    if path.name == result_files.T_MATRIX_NAME:
        return _t_matrix(path)
    if re.fullmatch(r"NearField-.\.vtk", path.name):
        return _near_field_vtk(path)
    return _other(path)


def _kind(name: str) -> str:
    """Names the columns or keys that share a scale: C for the cross sections, s for the Mueller elements and so on."""
    if name in ("x", "y", "z"):
        return "position"
    return "decay" if name.removesuffix(".error") in ("Total", "Radiat", "Nonrad", "Surface") else name[:1]


def _largest_by_kind(named: Iterable[tuple[str, float | RealArray]]) -> dict[str, float]:
    largest: dict[str, float] = {}
    for name, values in named:
        magnitude = float(np.max(np.abs(values), initial=0, where=np.isfinite(values)))
        largest[_kind(name)] = max(largest.get(_kind(name), 0.0), magnitude)
    return largest


def _cross_sections(path: Path) -> Contents:
    entries = result_files.read_entries(path)
    largest = _largest_by_kind((entry.key, entry.value) for entry in entries)
    absorption = next(abs(float(entry.value)) for entry in entries if entry.key == "Cabs")

    def numbers(entry: result_files.Entry) -> Numbers:
        scale = largest[_kind(entry.key)]
        if entry.key.removesuffix(".error") in ("g", "albedo", "depolarization"):
            scale = 1
        elif entry.key.startswith("MAC") and absorption > 0:
            scale *= largest["C"] / absorption  # MAC is Cabs over a mass
        return Numbers(np.atleast_1d(entry.value), lambda _: f"{entry.key} on line {entry.line}", scale)

    with open_text(path) as file:
        # Clients read these files by line number and split at the tab, so all but the digits must match.
        parts = [re.sub(r"^(NOT CONVERGED).*", r"\1", line.rstrip("\n")).partition("= ") for line in file]
    layout = [key + equals + re.sub(r"[^(),]+", "#", value) for key, equals, value in parts]
    return Contents(layout, [numbers(entry) for entry in entries])


def _table_layout(path: Path, table: Table) -> list[str]:
    if path.suffix == ".npy":
        return [f"{len(table)} points"]
    with open_text(path) as file:
        return [next(file).rstrip("\n"), f"{len(table)} rows", f"{sum(1 for _ in file) - len(table)} empty lines"]


def _column(name: str, values: RealArray, scale: float | RealArray, slack: float | RealArray = 0.0) -> Numbers:
    return Numbers(values, lambda row: f"{name} on line {row + 2}", scale, slack)


def _table(path: Path, rtol: float) -> Contents:
    table = result_files.read_table(path)
    largest = _largest_by_kind((name, table[name]) for name in table.columns if name not in ("theta", "phi"))
    # Errors, and harmonics in phi that vanish by symmetry, are small differences of the matrix in another file.
    source = path.with_name(re.sub(r"(_[cs][24])?(_error)?$", "", path.name))
    is_difference = False
    if source != path and source.is_file():
        matrix = result_files.read_table(source)
        scale = _largest_by_kind((name, matrix[name]) for name in matrix.columns).get("s", 0.0)
        is_difference = path.name.endswith("_error") or largest.get("s", 0.0) < rtol * scale
        if is_difference:
            largest["s"] = scale

    def numbers(name: str) -> Numbers:
        if name in ("theta", "phi"):
            return _column(name, table[name], scale=0, slack=0.006)  # equal as printed, to two decimals
        if name == "RMSE(integr)":
            return _column(name, table[name], scale=10, slack=2e-3 * table[name])  # relative, and of four digits
        return _column(name, table[name], scale=0 if name == "place" else largest[_kind(name)])

    # The relative error of an integral that vanishes is a ratio of two roundings.
    columns = [name for name in table.columns if not (is_difference and name == "RMSE(integr)")]
    return Contents(_table_layout(path, table), [numbers(name) for name in columns])


def _runs(path: Path) -> Contents:
    """Each row is a run of its own, and has its own scale. The counts of iterations are not results."""
    table = result_files.read_table(path)
    codes = table["status"] if "status" in table else np.zeros(len(table))
    failed = codes == SWEEP_STATUSES.index("failed")
    sections = {name: np.where(failed, 0, table[name]) for name in table.columns if name.startswith("C")}
    scale = np.abs(list(sections.values())).max(axis=0)
    statuses = [f"status {SWEEP_STATUSES[int(code)]} on line {row + 2}" for row, code in enumerate(codes)]
    inputs = [name for name in table.columns if not name.startswith(("C", "iterations", "status"))]
    return Contents(
        _table_layout(path, table) + statuses,
        [_column(name, table[name], scale=np.abs(table[name])) for name in inputs]
        + [_column(name, values, scale) for name, values in sections.items()],
    )


def _t_matrix(path: Path) -> Contents:
    matrix = result_files.read_t_matrix(path)
    side = len(matrix)
    elements = Numbers(matrix.ravel(), lambda i: f"T[{i // side}, {i % side}]", float(np.abs(matrix).max()))
    return Contents([f"{side} modes"], [elements])


def _near_field_vtk(path: Path) -> Contents:
    """Lines that start with a keyword, and between them one array each."""
    contents = Contents([], [])

    def add_array(title: str, rows: list[str]) -> None:
        try:
            values = np.loadtxt(rows).ravel()
        except ValueError as error:
            raise FormatError(path, f"in the array {title}: {error}") from None
        scale = 0 if title == "place" else float(np.abs(values).max())
        contents.layout.append(f"{len(values)} values of {title}")
        contents.numbers.append(Numbers(values, lambda i: f"value {i + 1} of {title}", scale))

    with open_text(path) as file:
        title = ""
        for is_data, group in itertools.groupby(file, key=lambda line: line[0] in "-0123456789"):
            lines = [line.strip() for line in group]
            if is_data:
                add_array(title, lines)
            else:
                contents.layout.extend(lines)
                title = lines[-1].partition(" ")[0]
    return contents


def _other(path: Path) -> Contents:
    """A geometry, or a user's own file. Comments and DDSCAT's title name the program, and so are left out."""
    data = path.read_bytes()
    if b"\0" in data:
        return Contents([f"binary data with SHA-256 {hashlib.sha256(data).hexdigest()[:16]}"], [])
    with open_text(path) as file:
        lines = itertools.islice(file, int(result_files.geometry_format(path) == "ddscat"), None)
        return Contents([" ".join(line.split()) for line in lines if not line.startswith("#")], [])
