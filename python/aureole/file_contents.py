"""Splits a result file into text that must match exactly and numbers that must be close, each with its scale.

A number's scale is the largest magnitude of its kind in its file. An element that vanishes by symmetry is thus held
to the accuracy of its neighbours, which is all that the solver's tolerance promises.
"""

import hashlib
import itertools
import math
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aureole import ddscat_files, result_files
from aureole.result_files import FormatError, open_text
from aureole.table import SWEEP_STATUSES, RealArray, Table
from aureole.variables import ERROR, stem_of

_BOOKKEEPING = ("iterations", "products", "residual", "warnings", "average")  # the last is of average_error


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
        or result_files.IMAGE_NAME.fullmatch(path.name)
        or path.name in (*result_files.CSV_COLUMNS, result_files.T_MATRIX_NAME, result_files.NETCDF_NAME)
        or ddscat_files.TEXT_NAME.fullmatch(path.name)
        or result_files.geometry_format(path)
    )


def contents_of(path: Path, rtol: float, reference: Path) -> Contents:
    """`reference` is the file that this one is held to, or itself."""
    if result_files.CROSS_SECTIONS_NAME.fullmatch(path.name):
        return _cross_sections(path)
    if result_files.TABLE_NAME.fullmatch(path.name):
        return _table(path, rtol)
    if path.name in result_files.CSV_COLUMNS:
        return _runs(path, reference)
    if result_files.IMAGE_NAME.fullmatch(path.name):
        return _image(path)
    if path.name == result_files.NETCDF_NAME:
        return _netcdf(path)
    if path.name == result_files.T_MATRIX_NAME:
        return _t_matrix(path)
    if re.fullmatch(r"NearField-.\.vtk", path.name):
        return _near_field_vtk(path)
    if ddscat_files.TEXT_NAME.fullmatch(path.name):
        return _ddscat_text(path)
    if ddscat_files.FIELD_NAME.fullmatch(path.name):
        return _ddscat_near_field(path)
    if path.name == ddscat_files.TARGET_NAME:
        return _ddscat_target(path)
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


def _largest_by_point(table: Table, swept: tuple[str, ...]) -> dict[str, RealArray]:
    """For each row, the largest number of each kind at its point of a sweep, or else in the whole table."""
    points = np.unique(table.stack(*swept), axis=0, return_inverse=True)[1].ravel() if swept else np.zeros(1, np.intp)
    largest: dict[str, RealArray] = {}
    for name in table.columns[len(swept) :]:
        sizes = _magnitudes(table[name])
        by_point = largest.setdefault(_kind(name), np.zeros(points.max(initial=0) + 1))
        np.maximum.at(by_point, points, sizes if swept else sizes.max(initial=0))
    return {kind: by_point[points] for kind, by_point in largest.items()}


def _magnitudes(values: NDArray[Any]) -> RealArray:
    return np.where(np.isfinite(values), np.abs(values), 0)


def _table(path: Path, rtol: float) -> Contents:
    table = result_files.read_table(path)
    swept = table.columns[: table.columns.index("theta")] if "theta" in table else ()
    largest = _largest_by_point(table, swept)
    # Errors, and harmonics in phi that vanish by symmetry, are small differences of the matrix in another file.
    source = path.with_name(re.sub(r"(_[cs][24])?(_error)?$", "", path.name))
    is_difference = False
    if source != path and source.is_file():
        matrix = result_files.read_table(source)
        if len(matrix) == len(table) and all(name in matrix for name in swept):
            scales = _largest_by_point(matrix, swept)
            is_small = np.all(largest.get("s", 0.0) < rtol * scales.get("s", 0.0))
            is_difference = path.name.endswith(ERROR) or bool(is_small)
            if is_difference:
                largest |= scales

    def numbers(name: str) -> Numbers:
        if name in swept:
            return _column(name, table[name], scale=np.abs(table[name]))
        if name in ("theta", "phi"):
            return _column(name, table[name], scale=0, slack=0.006)  # equal as printed, to two decimals
        if name == "RMSE(integr)":
            return _column(name, table[name], scale=10, slack=2e-3 * table[name])  # relative, and of four digits
        return _column(name, table[name], scale=0 if name == "place" else largest[_kind(name)])

    # The relative error of an integral that vanishes is a ratio of two roundings.
    columns = [name for name in table.columns if not (is_difference and name == "RMSE(integr)")]
    return Contents(_table_layout(path, table), [numbers(name) for name in columns])


def _scales_by_point(quantities: dict[str, NDArray[Any]]) -> dict[str, RealArray]:
    """Each point of a sweep is a run of its own, and has its own scales. Each array has a row for each point."""

    def kind(name: str) -> str:
        found = re.match(r"C|Q|decay|mueller|orientation_C", name)
        return found[0] if found else re.sub(r"(_[YXP])?(\.[xy])?(_error)?$", "", name)

    largest: dict[str, RealArray] = {}
    for name, values in quantities.items():
        largest[kind(name)] = np.maximum(largest.get(kind(name), 0), _magnitudes(values).max(axis=1, initial=0))
    for fraction in ("g", "albedo", "depolarization"):
        largest[fraction] = np.ones(1)
    if "MAC" in largest:  # it is Cabs over a mass
        absorption = _magnitudes(quantities["Cabs"][:, 0])
        largest["MAC"] = largest["MAC"] * largest["C"] / np.where(absorption > 0, absorption, np.inf)
    return {name: largest[kind(name)] for name in quantities}


def _is_bookkeeping(name: str) -> bool:
    """These differ between equal runs."""
    return stem_of(name) in _BOOKKEEPING or name.startswith(("quadrature_", "RMSE_"))


def _runs(path: Path, reference: Path) -> Contents:
    """Columns after those of the reference are left out, as a later version may add some."""
    table = result_files.read_table(path)
    layout = _table_layout(path, table)
    heading = result_files.first_lines(reference, 1)[0]
    if layout[0].startswith(heading + ","):
        layout[0] = heading
    codes = table["status"] if "status" in table else np.zeros(len(table))
    statuses = [f"status {SWEEP_STATUSES[int(code)]} on line {row + 2}" for row, code in enumerate(codes)]
    names = [
        name for name in table.columns[: layout[0].count(",") + 1] if name != "status" and not _is_bookkeeping(name)
    ]
    scales = _scales_by_point({name: table[name][:, None] for name in names})
    return Contents(layout + statuses, [_column(name, table[name], scales[name]) for name in names])


def _netcdf(path: Path) -> Contents:
    variables, swept, *_ = result_files.read_netcdf(path)
    points = math.prod(len(variables[name].values) for name in swept)
    compared = {name: variables[name] for name in sorted(variables) if not _is_bookkeeping(name)}
    rows = {name: each.values.reshape(1 if each.axes == (name,) else points, -1) for name, each in compared.items()}
    scales = _scales_by_point(rows)

    def numbers(name: str) -> Numbers:
        values = compared[name].values
        scale = np.broadcast_to(scales[name][:, None], rows[name].shape).ravel()
        return Numbers(
            values.ravel(),
            lambda i: name + (str([int(j) for j in np.unravel_index(i, values.shape)]) if values.ndim else ""),
            0 if stem_of(name) in ("status", "place") else scale,
        )

    layout = [f"{name} over {dict(zip(each.axes, each.values.shape, strict=True))}" for name, each in compared.items()]
    return Contents(layout, [numbers(name) for name in compared])


def _image(path: Path) -> Contents:
    """Errors are held to the scale of their image."""
    values, image = (
        result_files.read_image(path.with_name(name)) for name in (path.name, path.name.replace(ERROR, ""))
    )
    numbers = Numbers(values.ravel(), lambda i: f"pixel {i + 1}", float(_magnitudes(image).max()))
    return Contents([f"an image of shape {values.shape}"], [numbers])


def _t_matrix(path: Path) -> Contents:
    matrices = result_files.read_t_matrices(path)
    side = matrices.shape[-1]

    def elements(number: int) -> Numbers:
        place = f" at wavelength {number + 1}" if len(matrices) > 1 else ""
        values = matrices[number].ravel()
        return Numbers(values, lambda i: f"T[{i // side}, {i % side}]{place}", float(_magnitudes(values).max()))

    return Contents([f"{len(matrices)} matrices of {side} modes"], [elements(i) for i in range(len(matrices))])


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


def _ddscat_kind(name: str) -> str:
    """Q for the efficiencies, S for matrices, 1 for fractions, and nothing for what must be equal as printed."""
    if name.startswith("Q"):
        return "Qbk" if name == "Qbk" else "Q"
    if name.startswith(("S", "Re(f", "Im(f", "<|f", "Re<f", "Im<f")):
        return "S"
    return "1" if name in ("g(1)=<cos>", "<cos^2>", "Pol.", "absorption") else ""


def _ddscat_text(path: Path) -> Contents:
    """Words and counts, such as of iterations, are left out. So are two numbers that DDSCAT misprints."""
    rows = [row for row in ddscat_files.read_rows(path) if "= d (physical units)" not in row.text]
    entries = [
        (row.line, name, value, digit)
        for row in rows
        for name, value, digit in zip(
            row.names or itertools.repeat("a value"), row.values, row.last_digits, strict=False
        )
        if (path.suffix, row.label, name) != (".avg", "JO=2", "<cos^2>")
    ]
    # Each row of a table is a run of its own.
    groups = [(line if not path.suffix else 0, _ddscat_kind(name)) for line, name, *_ in entries]
    largest: dict[tuple[int, str], float] = {}
    for group, (_, _, value, _) in zip(groups, entries, strict=True):
        largest[group] = max(largest.get(group, 0), abs(value))
    scales = np.array([{"": 0, "1": 1}.get(group[1], largest[group]) for group in groups])
    values, digits = (np.array([entry[i] for entry in entries]) for i in (2, 3))
    numbers = Numbers(values, lambda i: f"{entries[i][1]} on line {entries[i][0]}", scales, 1.01 * digits)
    return Contents([f"{len(row.values)} numbers on line {row.line}" for row in rows], [numbers])


def _ddscat_near_field(path: Path) -> Contents:
    arrays = {
        name: np.ravel(each) for name, each in ddscat_files.read_near_field(path)._asdict().items() if each is not None
    }

    def numbers(name: str) -> Numbers:
        scale = 0 if name == "materials" else float(_magnitudes(arrays[name]).max())
        return Numbers(arrays[name], lambda i: f"value {i + 1} of the {name.replace('_', ' ')}", scale)

    return Contents([f"{len(values)} values of {name}" for name, values in arrays.items()], list(map(numbers, arrays)))


def _ddscat_target(path: Path) -> Contents:
    """The sites, in any order and from any first index."""
    cells = ddscat_files.read_sites(path)[:, :3]
    cells = np.unique(cells - cells.min(axis=0), axis=0)
    return Contents(
        [f"{len(cells)} dipoles"], [Numbers(cells.ravel(), lambda i: f"an index of dipole {i // 3 + 1}", 0)]
    )


def _other(path: Path) -> Contents:
    """A geometry, or a user's own file. Comments and DDSCAT's title name the program, and so are left out."""
    data = path.read_bytes()
    if b"\0" in data:
        return Contents([f"binary data with SHA-256 {hashlib.sha256(data).hexdigest()[:16]}"], [])
    with open_text(path) as file:
        lines = itertools.islice(file, int(result_files.geometry_format(path) == "ddscat"), None)
        return Contents([" ".join(line.split()) for line in lines if not line.startswith("#")], [])
