"""The results of a run, as named arrays. Lengths are in the unit of the wavelength, and angles in degrees."""

import json
import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aureole import _core, notebook
from aureole.keywords import nearest
from aureole.table import ComplexArray, RealArray, Table
from aureole.variables import ERROR, Variable, dataset_of, variables_of

if TYPE_CHECKING:
    import pandas
    import xarray
    from matplotlib.figure import Figure

    from aureole.request import Request
    from aureole.solver import Solver

_ASKED_FOR_BY = {  # results that a run gives only on request, and the keyword for each
    **dict.fromkeys(("g", "Csca.g"), "asym=True"),
    **dict.fromkeys(("Csca", "Qsca"), "Csca=True"),
    **dict.fromkeys(("Cpr", "Qpr"), "Cpr=True"),
    **dict.fromkeys(("albedo", "Cbk", "Qbk", "lidar_ratio", "depolarization", "CD"), "derived=True"),
    "expansion": "expansion=True",
    "mueller": 'scat_matr="muel"',
    "ampl": 'scat_matr="both"',
}


def with_arrays(entries: dict[str, Any]) -> dict[str, Any]:
    """A copy in which vectors are arrays, and JSON's null is the NaN that it was written for."""

    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return with_arrays(value)
        return np.array(value, dtype=np.float64) if isinstance(value, list) else np.nan if value is None else value

    return {key: convert(value) for key, value in entries.items()}


class Field(NamedTuple):
    """A vector at each of n points. Both arrays have shape (n, 3), after any axes of a sweep."""

    positions: RealArray
    vectors: ComplexArray


class Origin(NamedTuple):
    """What a result's gradient runs again. The references are weak."""

    request: "Request"
    solver: Callable[[], "Solver | None"]
    kept: Callable[[], _core.Kept | None]


class _LazyTables(Mapping[str, Table]):
    """A field's table is larger than the field, so each is made only when it is first asked for."""

    def __init__(self, dataset: _core.Dataset) -> None:
        self._dataset = dataset
        self._tables: dict[str, Table | None] = dict.fromkeys(dataset.table_names())

    def __getitem__(self, name: str) -> Table:
        table = self._tables[name]
        if table is None:
            columns, values = self._dataset.table(name)
            table = self._tables[name] = Table(tuple(columns), values.reshape(-1, len(columns)))
        return table

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<tables {', '.join(self)}>"


class Result(Mapping[str, Any]):
    """What a run computed: a mapping from names such as "Cext", "g_X" and "mueller" to numbers and arrays.

    A name that ends in _Y, _X or _P is for that polarization, and any other for unpolarized light. The axes of a sweep
    come first in every array, and their coordinates are among the names.

    It also has these attributes:

    - `variables` has the same arrays, each as a `Variable` with its axes, units and meaning.
    - `swept` has the names of a sweep's axes.
    - `record` has the contents of results.json, or as much of them as ADDA's log gives.
    - `cross_sections` has the record's `results`, under "Y", "X", "P" or "average". Its vectors are arrays.
    - `residuals` has the relative residual at each iteration on the last grid, by polarization. Averages and sweeps
      keep none.
    - `voxels` has rows of ix, iy, iz and the domain, which counts from 1. They come with `save_geom`, and from `solve`
      also with a near field.
    """

    _origin: Origin | None = None

    def __init__(
        self,
        variables: dict[str, Variable] | None = None,
        swept: tuple[str, ...] = (),
        *,
        record: dict[str, Any] | None = None,
        cross_sections: dict[str, dict[str, Any]] | None = None,
        tables: dict[str, Table] | None = None,
        residuals: dict[str, RealArray] | None = None,
        voxels: NDArray[np.integer[Any]] | None = None,
    ) -> None:
        self.variables = variables or {}
        self.swept = swept
        self.record = record or {}
        self.cross_sections = cross_sections or with_arrays(self.record.get("results", {}))
        self.residuals = residuals or {}
        self.voxels = voxels
        self._tables_of_files = tables
        self._shared_dataset: _core.Dataset | None = None

    @classmethod
    def of_outcome(cls, outcome: "_core.Outcome") -> "Result":
        dataset, voxels = outcome["dataset"], outcome["voxels"]
        result = cls(
            variables_of(dataset),
            tuple(axis[0] for axis in dataset.axes()[: dataset.swept_axes]),
            record=json.loads(outcome["record"]),
            residuals=outcome["residuals"],
            voxels=voxels.reshape(-1, 4) if voxels.size else None,
        )
        result._shared_dataset = dataset
        return result

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "tables"} | {
            "_shared_dataset": None,
            "_origin": None,
        }

    def __getitem__(self, key: str) -> Any:
        name = "wavelength" if key == "lambda" and key not in self.variables else key
        if name in self.variables:
            values = self.variables[name].values
            return values if values.ndim else values.item()
        if self.swept and "spectrum" in self.tables and key in (spectrum := self.tables["spectrum"]):
            return self._by_point(spectrum[key], ())  # such as g.x
        hint = f"; ask for it with {_ASKED_FOR_BY[key]}." if key in _ASKED_FOR_BY else nearest(str(key), self)
        plain = [name for name in self if name[-2:-1] != "_" and not name.endswith(ERROR)]
        raise KeyError(f"no {key}{hint or '.'} The run has {', '.join(plain) or 'no results'}")

    def __contains__(self, key: object) -> bool:
        return key in self.variables or (key == "lambda" and "wavelength" in self.variables)

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    # Arrays have no one answer to ==, so a result equals only itself.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def errors(self) -> dict[str, Any]:
        """The estimated error of each result, by that result's name. Empty unless the grid was refined."""
        names = (name.removesuffix(ERROR) for name in self if name.endswith(ERROR))
        return {name: self[name + ERROR] for name in names if name in self}

    @property
    def status(self) -> str:
        """How the run ended: done, unconverged, prognosis, running, stopped or failed. Without a record, unknown."""
        return str(self.record.get("status", "unknown"))

    @property
    def converged(self) -> bool:
        """Whether the run finished and every solve reached its tolerance."""
        return self.status == "done"

    @property
    def warnings(self) -> list[str]:
        """The texts of the run's warnings."""
        return list(self.record.get("warnings", []))

    @property
    def sweep_shape(self) -> tuple[int, ...]:
        """The number of values along each axis of a sweep."""
        return tuple(len(self[name]) for name in self.swept)

    @property
    def point_warnings(self) -> dict[tuple[int, ...], list[str]]:
        """The warnings of each point of a sweep that has any, by the point's indices."""
        by_number = self.record.get("sweep", {}).get("warnings", {})
        return {tuple(map(int, np.unravel_index(int(i), self.sweep_shape))): texts for i, texts in by_number.items()}

    @property
    def t_matrix(self) -> ComplexArray | None:
        """The T-matrix, or None. Its rows are scattered modes, ordered by l, then m, then electric and magnetic."""
        return self["t_matrix"] if "t_matrix" in self else None

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        """A `Table` for each text file, by its name, such as "mueller" or "IntField-Y"; spectrum.csv is "spectrum"."""
        return _LazyTables(self._dataset()) if self._tables_of_files is None else self._tables_of_files

    def table(self, name: str) -> Table:
        """One of `tables`."""
        if name not in self.tables:
            raise KeyError(f"no table {name}; the run has {', '.join(self.tables) or 'none'}")
        return self.tables[name]

    def theta(self, name: str = "mueller") -> RealArray:
        """The scattering angle of each of a table's n directions, in degrees."""
        angles = self.table(name)["theta"]
        return angles[: len(angles) // math.prod(self.sweep_shape)]

    def mueller(self, name: str = "mueller") -> RealArray:
        """The Mueller matrix at each angle, with shape (n, 4, 4). S11/k^2 is the differential cross section."""
        return self._by_point(self.table(name).stack(*(f"s{i}{j}" for i in "1234" for j in "1234")), (-1, 4, 4))

    def amplitudes(self, name: str = "ampl") -> ComplexArray:
        """Bohren and Huffman's S1 to S4 at each angle, with shape (n, 4)."""
        return self._by_point(self.table(name).complex_stack("s1", "s2", "s3", "s4"), (-1, 4))

    def field(self, name: str, symbol: str | None = None) -> Field:
        """The `positions` and complex `vectors` of a field such as "IntField-Y", both with shape (n, 3).

        For a near field, the symbol "H" gives the magnetic field.
        """
        kind, _, polarization = name.partition("-")
        key = f"{(symbol or 'E') if kind == 'NearField' else kind}_{polarization}"
        if key not in self:
            raise KeyError(f"no table {name}; the run has {', '.join(self.tables) or 'none'}")
        if not np.iscomplexobj(self[key]):
            raise ValueError(f"{name} holds real forces; use result[{key!r}]")
        return Field(self.positions(key), self._by_point(self[key], (-1, 3)))

    def positions(self, key: str) -> RealArray:
        """The n points of a field such as "E2_Y", as rows of x, y and z. On a grid, x changes fastest."""
        axes = self.variables[key].axes
        for axis in ("voxel", "point"):
            if axis in axes:
                return np.asarray(self[f"{axis}_position"])
        z, y, x = np.meshgrid(self["z"], self["y"], self["x"], indexing="ij")
        points = np.column_stack([x.ravel(), y.ravel(), z.ravel()])
        return np.broadcast_to(points, self.sweep_shape + points.shape) if self.swept else points

    def gradient(
        self, quantity: str | Mapping[str, ArrayLike], wrt: str | Sequence[str] = "m", weights: ArrayLike | None = None
    ) -> Any:
        """The derivative of a result by an input, or a dict of those by several, from one adjoint solve.

        An input is "size", "eq_rad", "wavelength", the name of a variable, "shape" for a list with each argument that
        can vary, "materials" for a list with each index, or "m" for the index of each cell, as an array [x, y, z]. A
        derivative by an index is d/dRe + i d/dIm. The axes of a sweep come first.

        For an array, it is the derivative of Re sum(conj(weights) * array). A mapping from names to weights gives that
        of the sum of several such terms.
        """
        from aureole.gradients import gradient_of

        if not isinstance(quantity, str) and weights is not None:
            raise TypeError("weights go with one name; a mapping has its own")
        terms = {quantity: weights} if isinstance(quantity, str) else quantity
        found = gradient_of(self, terms, [wrt] if isinstance(wrt, str) else wrt)
        return found[wrt] if isinstance(wrt, str) else found

    def to_xarray(self) -> "xarray.Dataset":
        """An xarray Dataset of all arrays, with their axes, coordinates and units. It shares this result's memory."""
        import xarray

        def entry(variable: Variable) -> tuple[Any, ...]:
            attributes = {"units": variable.units, "long_name": variable.meaning}
            return variable.axes, variable.values, {name: text for name, text in attributes.items() if text}

        attributes = {"status": self.status, **self._attributes()}
        return xarray.Dataset({name: entry(each) for name, each in self.variables.items()}, attrs=attributes)

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """A DataFrame with a row for each point of a sweep, and a column for each scalar and each part of a vector.

        A single run gives one row. With the name of a table, such as "mueller", it gives that table instead.
        """
        import pandas

        if table is not None:
            return self.table(table).to_pandas()
        grids = np.meshgrid(*(self[name] for name in self.swept), indexing="ij")
        columns = {name: grid.ravel() for name, grid in zip(self.swept, grids, strict=True)}
        for name, (axes, values, *_) in self.variables.items():
            if axes == self.swept and name not in self.swept:
                columns[name] = values.ravel()
            elif axes == (*self.swept, "component"):
                columns |= {f"{name}.{axis}": values[..., i].ravel() for i, axis in enumerate("xyz")}
        return pandas.DataFrame(columns)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the arrays and the record to a netCDF-4 file like results.nc, which `aureole.load` and xarray open.

        The file leaves out `residuals` and `voxels`.
        """
        self._dataset().save(os.fsencode(path), self._attributes() | {"record": json.dumps(self.record)})

    def plot(self, *names: str, unit: str = "µm") -> "Figure":
        """A matplotlib figure with these pictures, or by default all but those of the solver's progress.

        In a sweep, the name of any scalar is also the name of a picture.
        """
        from aureole import plot

        return plot.overview(self, names, unit)

    def _attributes(self) -> dict[str, str]:
        texts = {"history": " ".join(self.record.get("command", [])), "warnings": "\n".join(self.warnings)}
        return {name: text for name, text in texts.items() if text}

    def _dataset(self) -> _core.Dataset:
        if self._shared_dataset is not None:
            return self._shared_dataset
        dataset = dataset_of(self.variables, self.swept)
        if self.swept:
            warned = self.point_warnings
            dataset.set_point_warnings([warned.get(point, []) for point in np.ndindex(self.sweep_shape)])
        return dataset

    def _by_point(self, values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
        """An unfinished sweep's rows stay as they are."""
        is_whole = bool(shape) or values.size == math.prod(self.sweep_shape)
        return values.reshape(self.sweep_shape + shape) if is_whole else values

    def __repr__(self) -> str:
        parts = [self.status]
        if self.swept:
            parts.append(" by ".join(f"{len(self[name])} of {name}" for name in self.swept))
        elif "Qext" in self:
            efficiencies = ", ".join(f"{name}={notebook.number_text(self, name)}" for name in ("Qext", "Qabs"))
            parts.append(f"{efficiencies} ({', '.join(self.cross_sections)})" if self.cross_sections else efficiencies)
        parts.append(f"{len(self)} arrays")
        if self.warnings:
            parts.append(f"warnings: {len(self.warnings)}")
        return f"<Result {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        return notebook.html_of(self)
