"""Readers of the single files in a run folder, ours or ADDA's. doc/files.md describes the layouts."""

import itertools
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from aureole.table import SWEEP_STATUSES, ComplexArray, RealArray, Table
from aureole.variables import Variable

CROSS_SECTIONS_NAME = re.compile(r"CrossSec(-[YXP])?")
TABLE_NAME = re.compile(
    r"(mueller|ampl)(_scatgrid|_integr(_[cs][24])?)?(_error)?|phase_matrix(_error)?"
    r"|(IntField|DipPol|IncBeam|RadForce|NearField)-[YXP]"
    r"|NearField-[YXP](\.npy|_error)"
)
IMAGE_NAME = re.compile(r"Image(-[YXP])?(_error)?\.npy")
CSV_COLUMNS = {  # those that each must have
    "scan.csv": ("x", "y", "z", "Cext"),
    "spectrum.csv": ("lambda", "Cext", "Cabs", "Csca", "eq_rad", "status"),
    "orientations.csv": ("alpha", "beta", "gamma", "Cext"),
    "expansion.csv": ("l", "alpha1"),
    "elevations.csv": ("elevation", "Cext_h", "ZDR"),
    "orders.csv": ("side", "m", "n", "efficiency"),
}
PHASE_MATRIX_ANGLES = ("elevation", "zenith", "azimuth")
T_MATRIX_NAME = "particle.tmat.h5"
NETCDF_NAME = "results.nc"
NETCDF_VERSION = 1

_WORDS = {"status": SWEEP_STATUSES, "side": ("R", "T")}  # of the columns that spell their numbers

Converters = dict[int | str, Callable[[str], float]]  # by column, for cells that are not numbers


class FormatError(ValueError):
    """A run folder, or a file in it, cannot be read."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)  # all the arguments, so that it survives the trip from a worker process

    def __str__(self) -> str:
        path, problem, line = self.args
        return f"{path}: {problem}" if line is None else f"{path}, line {line}: {problem}"


class Entry(NamedTuple):
    """A line `key = value` of a CrossSec file, and the title of its block. The value is a number or a vector."""

    line: int
    block: str
    key: str
    value: float | RealArray


class NetcdfContents(NamedTuple):
    variables: dict[str, Variable]
    swept: tuple[str, ...]
    attributes: dict[str, str]
    point_warnings: list[str]  # of each point of a sweep, a line each


def open_text(path: Path) -> TextIO:
    return open(path, encoding="utf-8-sig", errors="replace")


def first_lines(path: Path, count: int) -> list[str]:
    """The opening of a file, with empty lines past its end. Lines are cut short, as the file may not be text."""
    with open_text(path) as file:
        return [file.readline(4096).rstrip("\n") for _ in range(count)]


def read_rows(
    path: Path,
    skip: int,
    width: int,
    delimiter: str | None = None,
    converters: Converters | None = None,
) -> RealArray:
    """The numbers below the first `skip` lines, `width` to a row."""
    try:
        with open_text(path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "loadtxt: input contained no data")
            rows = np.loadtxt(file, skiprows=skip, delimiter=delimiter, converters=converters, comments=None, ndmin=2)
        if rows.size == 0 or rows.shape[1] == width:
            return rows.reshape(-1, width)
        problem = f"the rows do not have {width} numbers"
    except ValueError as error:
        problem = str(error)
    # numpy's messages count rows of data, not lines, so find the line that a person can look up.
    with open_text(path) as file:
        for number, line in itertools.islice(enumerate(file, 1), skip, None):
            cells = line.strip().split(delimiter) if line.strip() else []
            if cells and len(cells) != width:
                raise FormatError(path, f"{len(cells)} values where {width} are expected", number)
            for column, cell in enumerate(cells):
                try:
                    (converters or {}).get(column, float)(cell)
                except ValueError:
                    raise FormatError(path, f"cannot read {cell[:40]!r} in column {column + 1}", number) from None
    raise FormatError(path, problem)


def _numbering(words: Sequence[str]) -> Callable[[str], float]:
    return lambda word: words.index(word.strip())


def read_table(path: Path) -> Table:
    """A table of angles or of points, or a CSV file of cross sections."""
    if path.suffix == ".npy":
        return _read_field_arrays(path)
    delimiter = "," if path.name in CSV_COLUMNS else None
    columns = tuple(first_lines(path, 1)[0].strip().split(delimiter))
    needed = CSV_COLUMNS.get(path.name, ("theta",) if path.name.startswith(("mueller", "ampl")) else ("x", "y", "z"))
    if path.name.startswith("phase_matrix"):
        needed = PHASE_MATRIX_ANGLES
    if not set(needed) <= set(columns):
        raise FormatError(path, f"expected a heading that names {', '.join(needed)}", 1)
    spelt = "side" if path.name == "orders.csv" else "status"
    converters: Converters = {i: _numbering(_WORDS[name]) for i, name in enumerate(columns) if name == spelt}
    return Table(columns, read_rows(path, 1, len(columns), delimiter, converters or None))


def _read_field_arrays(path: Path) -> Table:
    try:
        points = np.load(path).ravel()
        vectors = np.column_stack([points["E"], points["H"]]).astype(np.complex128)
    except (ValueError, EOFError, IndexError) as error:
        raise FormatError(path, f"cannot read the near field: {error}") from None
    intensity = np.sum(np.abs(vectors[:, :3]) ** 2, axis=1)
    parts = (f"{symbol}{axis}.{part}" for symbol in "EH" for axis in "xyz" for part in "ri")
    values = [*(points[axis] for axis in "xyz"), intensity, vectors.view(np.float64), points["place"]]
    return Table(("x", "y", "z", "|E|^2", *parts, "place"), np.column_stack(values))


def read_image(path: Path) -> RealArray:
    try:
        return np.asarray(np.load(path), dtype=np.float64)
    except (ValueError, EOFError) as error:
        raise FormatError(path, f"cannot read the image: {error}") from None


def read_entries(path: Path) -> list[Entry]:
    """The values of a CrossSec file, in their order."""
    entries, block = [], ""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            key, equals, text = (part.strip() for part in line.partition("="))
            if not equals:
                block = key or block
                continue
            vector = re.fullmatch(r"\((.*),(.*),(.*)\)", text)
            try:
                value = np.array([float(part) for part in vector.groups()]) if vector else float(text)
            except ValueError:
                raise FormatError(path, f"cannot read {text[:40]!r} as a number or a vector", number) from None
            entries.append(Entry(number, block, key, value))
    missing = [key for key in ("Cext", "Qext", "Cabs", "Qabs") if key not in (entry.key for entry in entries)]
    if missing:
        raise FormatError(path, f"there is no line for {missing[0]}")
    return entries


def read_cross_sections(path: Path) -> dict[str, Any]:
    """A CrossSec file under the keys of results.json."""
    decay_keys = {"Total": "total", "Radiat": "radiative", "Nonrad": "nonradiative", "Surface": "surface"}
    sections: dict[str, Any] = {}
    for _, block, key, value in read_entries(path):
        is_part_of_pressure = block.startswith("Based on radiation forces") and key not in ("Cpr", "Qpr")
        if is_part_of_pressure or key.endswith(".Mie"):
            continue
        target = sections.setdefault("errors", {}) if key.endswith(".error") else sections
        key = key.removesuffix(".error")
        if key in decay_keys:
            target.setdefault("decay", {})[decay_keys[key]] = value
        else:
            target[key] = value
    return sections


def geometry_format(path: Path) -> str | None:
    """Tells a saved geometry by its opening, since -save_geom takes any name: "text", "ddscat", "vtk" or None."""
    lines = first_lines(path, 8)
    if lines[0].startswith("#generated by") and lines[1].startswith("#shape"):
        return "text"
    if lines[1].rstrip().endswith("= NAT"):
        return "ddscat"
    return "vtk" if lines[0].startswith("# vtk") and lines[7].startswith("CELL_DATA") else None


def read_voxels(path: Path) -> NDArray[np.int64]:
    """Rows of ix, iy, iz and the domain, from a file that -save_geom wrote."""
    layout, lines = geometry_format(path), first_lines(path, 12)
    if layout == "vtk":
        nx, ny, nz = (int(corners) - 1 for corners in lines[4].split()[1:])
        domains = read_rows(path, 10, nx)
        if len(domains) != ny * nz:
            raise FormatError(path, f"{len(domains)} rows where {ny * nz} are expected")
        row, x = np.nonzero(domains)
        return np.column_stack([x, row % ny, row // ny, domains[row, x]]).astype(np.int64)
    skip = next((i for i, line in enumerate(lines) if re.fullmatch(r"[-\d\s]*\d\s*", line)), len(lines))
    if layout == "ddscat":
        return read_rows(path, skip, 7)[:, 1:5].astype(np.int64)
    if any(line.startswith("Nmat") for line in lines[:skip]):
        return read_rows(path, skip, 4).astype(np.int64)
    return np.pad(read_rows(path, skip, 3).astype(np.int64), ((0, 0), (0, 1)), constant_values=1)


def read_t_matrices(path: Path) -> ComplexArray:
    """One for each wavelength."""
    import h5py  # type: ignore[import-untyped]

    try:
        with h5py.File(path, "r") as file:
            return np.asarray(file["tmatrix"][()], dtype=np.complex128)
    except (OSError, KeyError) as error:
        raise FormatError(path, f"cannot read the T-matrix: {error}") from None


def read_netcdf(path: Path) -> NetcdfContents:
    """A netCDF-4 file is an HDF5 file whose dimensions are that format's scales."""
    import h5py

    def text(owner: Any, name: str) -> str:
        value = owner.attrs.get(name, "")
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)

    def axes_of(item: Any) -> tuple[str, ...]:
        scales = [item] if item.is_scale else [dimension[0] for dimension in item.dims]
        return tuple(scale.name.removeprefix("/") for scale in scales)

    try:
        with h5py.File(path, "r") as file:
            if np.ravel(file.attrs.get("aureole_format_version", 0))[0] != NETCDF_VERSION:
                raise FormatError(path, f"this is not aureole's file of results, in version {NETCDF_VERSION}")
            variables = {}
            for name, item in file.items():
                has_no_coordinates = text(item, "NAME").startswith("This is a netCDF dimension but not")
                if has_no_coordinates or item.dtype != np.float64:
                    continue
                axes, values = axes_of(item), np.asarray(item[()])
                if axes[-1:] == ("part",):
                    axes, values = axes[:-1], values.view(np.complex128)[..., 0]
                variables[name] = Variable(
                    axes, values, text(item, "units"), text(item, "long_name"), role=text(item, "role")
                )
            by_point = file.get("warnings")
            return NetcdfContents(
                variables,
                () if by_point is None else axes_of(by_point),
                {name: text(file, name) for name in file.attrs},
                [] if by_point is None else by_point.asstr(errors="replace")[()].ravel().tolist(),
            )
    except (OSError, KeyError, IndexError, RuntimeError) as error:
        raise FormatError(path, f"cannot read the results: {error}") from None
