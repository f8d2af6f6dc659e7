"""The results of a run, as arrays. Lengths are in the unit of the wavelength, and angles in degrees."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RealArray = NDArray[np.float64]
ComplexArray = NDArray[np.complex128]

SWEEP_STATUSES = ("ok", "unconverged", "failed")  # a spectrum's status column holds the index of one of these
_WEIGHT_OF_RATIO = {"g": "Csca", "albedo": "Cext"}  # a ratio's mean is weighted by its denominator


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of numbers under the heading of a result file; `table["s11"]` is a column."""

    columns: tuple[str, ...]
    values: RealArray

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or self.values.shape[1] != len(self.columns):
            raise ValueError(f"values of shape {self.values.shape} do not fit {len(self.columns)} columns")

    def __getitem__(self, column: str) -> RealArray:
        if column not in self.columns:
            raise KeyError(f"no column {column}; the table has {', '.join(self.columns)}")
        return self.values[:, self.columns.index(column)]

    def __contains__(self, column: object) -> bool:
        return column in self.columns

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Table of {len(self)} rows: {' '.join(self.columns)}>"

    def stack(self, *columns: str) -> RealArray:
        """These columns side by side."""
        return np.column_stack([self[column] for column in columns])

    def complex_stack(self, *names: str) -> ComplexArray:
        """Complex columns side by side: `Ex` stands for `Ex.r` + i `Ex.i`."""
        parts = self.stack(*(name + part for name in names for part in (".r", ".i")))
        return np.ascontiguousarray(parts, dtype=np.float64).view(np.complex128)


def with_arrays(entries: dict[str, Any]) -> dict[str, Any]:
    """A copy in which vectors are arrays, and JSON's null is the NaN that it was written for."""

    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return with_arrays(value)
        return np.array(value, dtype=np.float64) if isinstance(value, list) else np.nan if value is None else value

    return {key: convert(value) for key, value in entries.items()}


class Field(NamedTuple):
    """A vector at each of n points. Both arrays have shape (n, 3)."""

    positions: RealArray
    vectors: ComplexArray


@dataclass(eq=False, repr=False)
class Result:
    """What a run computed.

    cross_sections: under "Y", "X", "P" or "average", the entries of `results` in results.json; vectors are arrays.
    tables: by the name of their file, such as "mueller" or "IntField-Y"; spectrum.csv is "spectrum".
    record: results.json, or as much of it as ADDA's log tells.
    residuals: the relative residual norm at each iteration, by polarization.
    voxels: rows of ix, iy, iz and the domain, counted from 1.
    t_matrix: scattered by incident modes, which go by l, then m, then electric and magnetic.
    """

    cross_sections: dict[str, dict[str, Any]] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)
    residuals: dict[str, RealArray] = field(default_factory=dict)
    voxels: NDArray[np.integer[Any]] | None = None
    t_matrix: ComplexArray | None = None

    def __getitem__(self, key: str) -> Any:
        """A quantity such as "Qext" or "g" for unpolarized light; in a sweep, a column of the spectrum."""
        if "spectrum" in self.tables:
            return self.tables["spectrum"][key]
        # X is left unsolved only where symmetry makes it equal to Y.
        parts = [sections for name, sections in self.cross_sections.items() if name != "P"]
        known = [name for name, value in parts[0].items() if not isinstance(value, dict)] if parts else []
        if key not in known:
            raise KeyError(f"no {key}; the run has {', '.join(known) or 'no cross sections'}")
        if len(parts) == 1:
            return parts[0][key]
        weights = [part[_WEIGHT_OF_RATIO[key]] for part in parts] if key in _WEIGHT_OF_RATIO else None
        mean = np.average([part[key] for part in parts], axis=0, weights=weights)
        return mean if np.ndim(mean) else float(mean)

    @property
    def status(self) -> str:
        """One of done, unconverged, prognosis, running, stopped and failed; or unknown, with no record."""
        return str(self.record.get("status", "unknown"))

    @property
    def converged(self) -> bool:
        """Whether the run finished and every solve reached its tolerance."""
        return self.status == "done"

    @property
    def warnings(self) -> list[str]:
        return list(self.record.get("warnings", []))

    def table(self, name: str) -> Table:
        if name not in self.tables:
            raise KeyError(f"no table {name}; the run has {', '.join(self.tables) or 'none'}")
        return self.tables[name]

    def theta(self, name: str = "mueller") -> RealArray:
        """The scattering angle of each row of a table, in degrees."""
        return self.table(name)["theta"]

    def mueller(self, name: str = "mueller") -> RealArray:
        """The Mueller matrix at each angle, with shape (n, 4, 4). S11/k^2 is the differential cross section."""
        return self.table(name).stack(*(f"s{i}{j}" for i in "1234" for j in "1234")).reshape(-1, 4, 4)

    def amplitudes(self, name: str = "ampl") -> ComplexArray:
        """Bohren and Huffman's S1 to S4 at each angle, with shape (n, 4)."""
        return self.table(name).complex_stack("s1", "s2", "s3", "s4")

    def field(self, name: str, symbol: str | None = None) -> Field:
        """The vectors of a table such as "IntField-Y". In a near field, the symbol "H" gives the magnetic one."""
        table = self.table(name)
        if "|F|^2" in table:
            raise ValueError(f"{name} holds real forces; use table({name!r}).stack('Fx', 'Fy', 'Fz')")
        positions = table.stack("x", "y", "z")
        symbol = symbol or table.columns[3].split("|")[1]  # the fourth column is like |E|^2
        return Field(positions, table.complex_stack(*(symbol + axis for axis in "xyz")))

    def __repr__(self) -> str:
        parts = [self.status]
        if self.cross_sections and "spectrum" not in self.tables:
            parts.append(f"Qext={self['Qext']:.6g}, Qabs={self['Qabs']:.6g} ({', '.join(self.cross_sections)})")
        if self.tables:
            parts.append(f"tables: {', '.join(self.tables)}")
        if self.warnings:
            parts.append(f"warnings: {len(self.warnings)}")
        return f"<Result {'; '.join(parts)}>"
