"""Gives the numbers of a DDSCAT folder the names, meanings and shapes that our own results have."""

import itertools
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from aureole import ddscat_files
from aureole.ddscat_files import TARGET_NAME, Row
from aureole.result import Result
from aureole.result_files import FormatError, first_lines
from aureole.table import RealArray, Table
from aureole.text_variables import TextVariables

_ENDINGS = {"JO=1": "_X", "JO=2": "_Y", "mean": ""}  # as for DDSCAT's usual e01, which is along y of its laboratory
_ELEMENTS = [f"S{row}{column}" for row in "1234" for column in "1234"]
_EFFICIENCY = re.compile(r"Q(ext|abs|sca|bk|pha)(_[XY])?")
_OWN_AXES = {
    "mueller": ("theta", "row", "column"),
    "mueller_directions": ("direction", "row", "column"),
    "direction_theta": ("direction",),
    "direction_phi": ("direction",),
}

Numbers = dict[str, RealArray]
PointKey = tuple[float, float]  # the radius and the wavelength, as qtable has them


def is_ddscat_folder(files: Mapping[str, Path]) -> bool:
    return "qtable" in files and "results.json" not in files


def load_ddscat(files: Mapping[str, Path]) -> Result:
    points = _read_points(files)
    axes = {
        name: np.array(list(dict.fromkeys(key[i] for key in points))) for i, name in enumerate(("eq_rad", "wavelength"))
    }
    swept = tuple(name for name, values in axes.items() if len(values) > 1)
    text = TextVariables({})
    for name, values in axes.items():
        if len(values):
            text.set(name, *(((name,), values) if name in swept else ((), values[0])))
    _add_points(points, axes, swept, text)
    if not swept:
        _add_near_fields(files, text)
    voxels = ddscat_files.read_sites(files[TARGET_NAME]) if TARGET_NAME in files else None
    return Result(text.variables, swept, record=_record(files), tables=_tables(text, swept), voxels=voxels)


def _tables(text: TextVariables, swept: tuple[str, ...]) -> dict[str, Table]:
    """The first plane's Mueller matrices, as our own file has them."""
    if "mueller" not in text.variables:
        return {}
    leading = (*swept, "theta")
    grids = np.meshgrid(*(text.variables[name].values for name in leading), indexing="ij")
    values = np.column_stack([*map(np.ravel, grids), text.variables["mueller"].values.reshape(-1, len(_ELEMENTS))])
    return {"mueller": Table((*leading, *map(str.lower, _ELEMENTS)), values)}


def _record(files: Mapping[str, Path]) -> dict[str, Any]:
    record: dict[str, Any] = {"program": first_lines(files["qtable"], 1)[0].partition("---")[2].strip()}
    if "ddscat.log_000" in files:
        log = files["ddscat.log_000"].read_text(errors="replace")
        record["status"] = "done" if "normal termination" in log else "failed" if "ERROR" in log else "unknown"
        record["warnings"] = re.findall(r"(?m)^>DDSCAT WARNING: (.*)", log)
    return record


def _table_rows(path: Path) -> dict[PointKey, dict[str, float]]:
    rows = {}
    for row in ddscat_files.read_rows(path):
        if not row.names:
            continue
        if len(row.values) < len(row.names) - ("Nsca" in row.names):
            raise FormatError(path, f"{len(row.values)} numbers are too few for the heading", row.line)
        rows[row.values[0], row.values[1]] = row.named()
    return rows


def _read_points(files: Mapping[str, Path]) -> dict[PointKey, Numbers]:
    """qtable says which points this run has, since an earlier one may have left .avg files behind."""
    phases = _table_rows(files["qtable2"]) if "qtable2" in files else {}
    points = {key: _efficiencies(row | phases.get(key, {}), "") for key, row in _table_rows(files["qtable"]).items()}
    keys = np.array(list(points)).reshape(-1, 2)
    for path in sorted((path for name, path in files.items() if re.fullmatch(r"w\d+r\d+\.avg", name)), key=_age):
        rows = list(ddscat_files.read_rows(path))
        own = [next((row for row in rows if name in row.text), None) for name in (" AEFF=", " WAVE=")]
        if own[0] is None or own[1] is None:
            raise FormatError(path, "expected lines with AEFF and WAVE")
        values, digits = np.array(
            [(own[0].values[0], own[1].values[0]), (own[0].last_digits[0], own[1].last_digits[0])]
        )
        distances = (np.abs(keys - values) / (1e-4 * keys + digits)).max(axis=1)
        if len(keys) and distances.min() <= 1:
            radius, wavelength = keys[distances.argmin()].tolist()
            points[radius, wavelength] = (
                _of_average(rows, "directions in Lab Frame" in path.read_text(errors="replace"))
                | points[radius, wavelength]
            )
    for (radius, _), numbers in points.items():
        for name in filter(_EFFICIENCY.fullmatch, list(numbers)):
            numbers["C" + name[1:]] = math.pi * radius**2 * numbers[name]
    return points


def _age(path: Path) -> float:
    return path.stat().st_mtime


def _efficiencies(named: Mapping[str, float], ending: str) -> Numbers:
    numbers = {name: value for name, value in named.items() if re.fullmatch(r"Q(ext|abs|sca|bk|pha|c?pol)", name)}
    if "Qbk" in numbers:
        numbers["Qbk"] *= 4 * math.pi  # DDSCAT's is for a unit of solid angle
    if "<cos^2>" in named:
        numbers["cos2"] = named["<cos^2>"]
    return {name + ending: np.array(value) for name, value in numbers.items()}


def _of_average(rows: list[Row], is_in_laboratory: bool) -> Numbers:
    numbers: Numbers = {}
    has_mean = any(row.label == "mean" for row in rows)
    for row in (row for row in rows if row.label in _ENDINGS):
        named = row.named()
        for ending in {_ENDINGS[row.label], _ENDINGS[row.label] if has_mean else ""}:
            numbers |= _efficiencies(named, ending)
            # DDSCAT's components are along the beam, e01 and e02.
            if "Qsca*g(1)" in named and numbers.get("Qsca" + ending):
                numbers["g" + ending] = np.roll(row.values[:3], -1) / numbers["Qsca" + ending]
            if "Qtrq(1)" in named:
                numbers["Qtrq" + ending] = np.roll(row.values[-3:], -1)
    directions = [row.named() for row in rows if "Pol." in row.names]
    if not directions:
        return numbers
    theta, phi = (np.array([row[name] for row in directions]) for name in ("theta", "phi"))
    matrices = np.array([[row.get(name, np.nan) for name in _ELEMENTS] for row in directions]).reshape(-1, 4, 4)
    numbers |= {"direction_theta": theta, "direction_phi": phi, "mueller_directions": matrices}
    if is_in_laboratory and "S11" in directions[0]:  # only then is theta the scattering angle
        in_first_plane = len(list(itertools.takewhile(lambda angle: angle == phi[0], phi)))
        numbers |= {"theta": theta[:in_first_plane], "mueller": matrices[:in_first_plane]}
    return numbers


def _add_points(
    points: Mapping[PointKey, Numbers], axes: Mapping[str, RealArray], swept: tuple[str, ...], text: TextVariables
) -> None:
    """A point that the folder lacks is NaN."""
    samples = {name: values for numbers in points.values() for name, values in numbers.items()}
    shape = tuple(len(axes[name]) for name in swept)
    for name, sample in samples.items():
        if name == "theta":
            text.set(name, (name,), sample)
            continue
        missing = np.full(sample.shape, np.nan)
        found = (points.get(key, {}).get(name, missing) for key in itertools.product(*axes.values()))
        values = np.array([each if each.shape == sample.shape else missing for each in found])
        own = _OWN_AXES.get(name, ("component",) * sample.ndim)
        text.set(name, swept + own, values.reshape(shape + sample.shape))
    for axis in ("row", "column") if "mueller_directions" in samples else ():
        text.set(axis, (axis,), np.arange(1.0, 5))


def _add_near_fields(files: Mapping[str, Path], text: TextVariables) -> None:
    """Those of the first orientation."""
    names = sorted(filter(ddscat_files.FIELD_NAME.fullmatch, files))
    for name in sorted(
        (name for name in names if Path(name).stem == Path(names[0]).stem), key=lambda n: _age(files[n])
    ):
        field, ending = ddscat_files.read_near_field(files[name]), _ENDINGS[f"JO={name[-1]}"]
        for axis, along in zip("xyz", field.coordinates(), strict=True):
            text.set(axis, (axis,), field.spacing * along)
        text.set("place", ("z", "y", "x"), (field.materials[..., 0] > 0).astype(np.float64))
        for symbol, vectors in zip("EH", field.totals(), strict=True):
            if vectors is not None:
                text.set(symbol + ending, ("z", "y", "x", "component"), vectors)
                text.set(f"{symbol}2{ending}", ("z", "y", "x"), np.sum(np.abs(vectors) ** 2, axis=-1))
