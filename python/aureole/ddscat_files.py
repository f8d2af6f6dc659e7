"""Readers of DDSCAT's result files, whoever wrote them. They go by headings, since versions differ in their lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aureole.result_files import FormatError, open_text
from aureole.table import ComplexArray, RealArray

TEXT_NAME = re.compile(r"qtable2?|mtable|w\d+r\d+(\.avg|k\d+\.(sca|fml))")
FIELD_NAME = re.compile(r"w\d+r\d+k\d+\.EB?[12]")
TARGET_NAME = "target.out"

# Columns may touch, so numbers are found by their form. Fortran drops the E before an exponent of three digits.
_NUMBER = re.compile(r"([-+]?\d*\.(\d+))(?:E([-+]\d\d\d?)|([-+]\d{3})(?![\d.]))?|NaN")
_HEADING = re.compile(r"\s*(aeff|wave|Qext|Qsca\*g|Qtrqinc|absorption|theta|alpha|ND)\b")
_LABEL = re.compile(r"\s*(JO=\d|mean|Qpol)")


class Row(NamedTuple):
    """The decimal numbers of a line. Above the first heading they have no names."""

    line: int
    text: str
    label: str  # JO=1, JO=2, mean or Qpol, if it opens with one
    names: tuple[str, ...]  # as in the heading, less underscores
    values: list[float]
    last_digits: list[float]  # the unit of the last printed digit of each

    def named(self) -> dict[str, float]:
        return dict(zip(self.names, self.values, strict=False))


class NearField(NamedTuple):
    """Arrays are by z, y and x of the target's frame, and then by component."""

    origin: RealArray  # of the first cell, in lattice spacings
    spacing: float
    wavevector: RealArray  # times the spacing
    polarization: ComplexArray
    permittivities: ComplexArray
    materials: NDArray[np.int16]
    dipoles: ComplexArray
    scattered: ComplexArray
    inverse_polarizabilities: ComplexArray
    scattered_magnetic: ComplexArray | None

    def coordinates(self) -> list[RealArray]:
        """Along x, y and z, in lattice spacings."""
        return [first + np.arange(count) for first, count in zip(self.origin, self.materials.shape[2::-1], strict=True)]

    def totals(self) -> tuple[ComplexArray, ComplexArray | None]:
        """E and B with the incident wave. In the target, E is the macroscopic field."""
        x, y, z = (np.exp(1j * k * along) for k, along in zip(self.wavevector, self.coordinates(), strict=True))
        phase = (z[:, None, None] * y[:, None] * x)[..., None]
        local = 3 / (np.concatenate([[1], self.permittivities]) + 2)
        electric = self.scattered + local[self.materials] * phase * self.polarization
        if self.scattered_magnetic is None:
            return electric, None
        direction = self.wavevector / np.linalg.norm(self.wavevector)
        return electric, self.scattered_magnetic + phase * np.cross(direction, self.polarization)


def read_rows(path: Path) -> Iterator[Row]:
    """Each line that has decimal numbers, but for those that name the program, the target and the materials."""
    heading: tuple[str, ...] = ()
    with open_text(path) as file:
        if "DDSCAT" not in file.readline():
            raise FormatError(path, "expected a first line that names DDSCAT", 1)
        file.readline()
        for number, text in enumerate(file, 3):
            if _HEADING.match(text) and "=" not in text.replace("g(1)=", ""):
                heading = tuple(word.replace("_", "") for word in text.split() if word != "ND")
                continue
            found = list(_NUMBER.finditer(text)) if heading or "=" in text else []
            if not found:
                continue
            label = match[1] if (match := _LABEL.match(text)) else ""
            exponents = [int(each[3] or each[4] or 0) for each in found]
            yield Row(
                number,
                text,
                label,
                ("Qpol", "Qcpol") if label == "Qpol" else heading,
                [
                    float(f"{each[1]}e{power}" if each[1] else "nan")
                    for each, power in zip(found, exponents, strict=True)
                ],
                [10.0 ** (power - len(each[2] or "")) for each, power in zip(found, exponents, strict=True)],
            )


def read_sites(path: Path) -> NDArray[np.int64]:
    """Rows of the three indices and the first material, from target.out."""
    header_lines = 7
    try:
        with open_text(path) as file:
            return np.loadtxt(file, np.int64, skiprows=header_lines, usecols=(1, 2, 3, 4), ndmin=2)
    except ValueError as error:
        raise FormatError(path, f"cannot read the dipoles: {error}") from None


def read_near_field(path: Path) -> NearField:
    """A file .E1, .E2, .EB1 or .EB2, in either precision."""
    stamp_bytes = 26
    with open(path, "rb") as file:
        file.seek(stamp_bytes)

        def take(kind: str, count: int) -> NDArray[Any]:
            values = np.fromfile(file, kind, count)
            if len(values) < count:
                raise FormatError(path, "the file is cut short")
            return values

        _, real_bytes, has_magnetic, cells, dipoles, _, materials, nx, ny, nz = take("i4", 10).tolist()
        if real_bytes not in (4, 8) or cells != nx * ny * nz or min(nx, ny, nz, dipoles, materials) < 1:
            raise FormatError(path, "this is not a near field of DDSCAT 7.3")
        reals = take(f"f{real_bytes}", 9).astype(np.float64)
        complexes = take(f"c{2 * real_bytes}", 6 + materials).astype(np.complex128)

        def vectors(kind: str = f"c{2 * real_bytes}") -> NDArray[Any]:
            return np.moveaxis(take(kind, 3 * cells).reshape(3, nz, ny, nx), 0, -1)

        return NearField(
            reals[:3] + 1,
            float(reals[3] * (4 * np.pi / (3 * dipoles)) ** (1 / 3)),
            reals[6:],
            complexes[:3],
            complexes[6:],
            vectors("i2").astype(np.int16),
            vectors(),
            vectors(),
            vectors(),
            vectors() if has_magnetic else None,
        )
