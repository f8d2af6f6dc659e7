"""Compares a run folder with a reference one, by the rules in data/README.md."""

import math
import re
from pathlib import Path
from typing import NamedTuple

TABLES = ("mueller", "ampl", "IntField", "DipPol", "IncBeam", "RadForce")
LOG_FILE = re.compile(r"log|log_.*|results\.json")


class Value(NamedTuple):
    line: int
    name: str  # column header or key
    number: float


class Mismatch(Exception):
    """A run differs from its reference."""


def split_file(name: str, text: str) -> tuple[list[str], list[Value]]:
    """Separate a result file into text that must match exactly and numbers that must be close."""
    lines = text.splitlines()
    layout: list[str] = []
    values: list[Value] = []
    if name.startswith(TABLES):
        layout = lines[:1]
        for n, line in enumerate(lines[1:], 2):
            cells = line.split()
            layout.append(f"{len(cells)} numbers")
            values += [Value(n, key, float(cell)) for key, cell in zip(lines[0].split(), cells, strict=False)]
    elif name.startswith("CrossSec"):
        for n, line in enumerate(lines, 1):
            key, equals, rest = line.partition("= ")
            layout.append(key + equals + re.sub(r"[^(),]+", "#", rest))
            values += [Value(n, key.strip(), float(cell)) for cell in re.findall(r"[^(),]+", rest)]
    else:  # geometry; a DDSCAT file opens with one line of free text
        ddscat = len(lines) > 1 and lines[1].rstrip().endswith("= NAT")
        layout = [" ".join(line.split()) for line in lines[ddscat:] if not line.startswith("#")]
    return layout, values


def family(name: str) -> str:
    """Name the set of columns or keys whose largest magnitude is the scale for this one."""
    if name in ("x", "y", "z"):
        return "position"
    if name in ("Total", "Radiat", "Nonrad", "Surface"):
        return "decay"
    return name if name in ("theta", "phi", "g", "RMSE(integr)") else name[0]


def tolerance(want: Value, scale: float, rtol: float) -> float:
    if want.name in ("theta", "phi"):
        return 0.006  # equal as printed, to two decimals
    if want.name == "RMSE(integr)":
        return 2e-3 * want.number + 10 * rtol  # a relative error printed to four digits
    return rtol if want.name == "g" else rtol * scale


def compare_file(expected: Path, actual: Path, rtol: float) -> None:
    name = expected.name
    want_layout, want_values = split_file(name, expected.read_text())
    try:
        got_layout, got_values = split_file(name, actual.read_text())
    except (OSError, ValueError) as error:
        raise Mismatch(f"{name}: {error}") from error
    if len(got_layout) != len(want_layout):
        raise Mismatch(f"{name}: {len(got_layout)} rows, expected {len(want_layout)}")
    for n, (got_row, want_row) in enumerate(zip(got_layout, want_layout, strict=True), 1):
        if got_row != want_row:
            raise Mismatch(f"{name}: row {n} is {got_row!r}, expected {want_row!r}")
    scales: dict[str, float] = {}
    for want in want_values:
        scales[family(want.name)] = max(scales.get(family(want.name), 0.0), abs(want.number))
    for got, want in zip(got_values, want_values, strict=True):
        allowed = tolerance(want, scales[family(want.name)], rtol)
        if not (math.isfinite(got.number) and abs(got.number - want.number) <= allowed):
            raise Mismatch(
                f"{name}: row {want.line} {want.name} is {got.number:.10g}, "
                f"expected {want.number:.10g} +- {allowed:.2g}"
            )


def result_files(directory: Path) -> set[str]:
    return {path.name for path in directory.glob("*") if not LOG_FILE.fullmatch(path.name)}


def compare_run(expected: Path, actual: Path, rtol: float) -> None:
    want, got = result_files(expected), result_files(actual)
    if not want:
        raise Mismatch("the corpus holds no expected files for this case")
    if want != got:
        raise Mismatch(f"missing files {sorted(want - got)}, unexpected files {sorted(got - want)}")
    for name in sorted(want):
        compare_file(expected / name, actual / name, rtol)
