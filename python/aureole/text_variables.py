"""Gives the text files of a run folder the names and shapes that their numbers have in results.nc."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aureole.result_files import PHASE_MATRIX_ANGLES
from aureole.table import ComplexArray, RealArray, Table
from aureole.variables import ERROR, POLARIZATIONS, Variable, stem_of

_UNITS = {  # by the start of a name; all others are numbers without a unit
    r"C|RadForce|orientation_C|sigma_|phase_matrix": "um^2",
    r"ZDR|LDR": "dB",
    r"KDP": "degree um^2",
    r"elevation|zenith|azimuth|delta_hv": "degree",
    r"(row|column|element)$": "",
    r"DipPol": "um^3",
    r"M[EAS]C": "m^2/g",
    r"lidar_ratio": "sr",
    r"force": "pN",
    r"torque": "pN um",
    r"(wavelength|eq_rad|size|x|y|z|\w+_position)$": "um",
    r"(\w+_)?(theta|phi|alpha|beta|gamma)$": "degree",
}
_MIN_ALBEDO = 0.01  # below which the solver's error would show in Cext - Cabs


class TextVariables:
    def __init__(self, record: Mapping[str, Any]) -> None:
        self.record = record
        self.variables: dict[str, Variable] = {}
        self.swept: tuple[str, ...] = ()
        self._sweep_shape: tuple[int, ...] = ()

    def set(self, name: str, axes: tuple[str, ...], values: Any) -> None:
        units = next((units for start, units in _UNITS.items() if re.match(start, name)), "1")
        self.variables[name] = Variable(axes, np.asarray(values), units)

    def _set_at_each_point(
        self, name: str, axes: tuple[str, ...], shape: tuple[int, ...], values: NDArray[Any]
    ) -> None:
        self.set(name, self.swept + axes, values.reshape(self._sweep_shape + shape))

    def _add_efficiencies(self) -> None:
        if "eq_rad" not in self.variables:
            return
        axes, radii, *_ = self.variables["eq_rad"]
        area = math.pi * radii.reshape([size if axis in axes else 1 for axis, size in self._sweep_sizes()]) ** 2
        for name, variable in list(self.variables.items()):
            if stem_of(name) in ("Cext", "Cabs", "Csca") and "Q" + name[1:] not in self.variables:
                self.set("Q" + name[1:], variable.axes, variable.values / area)

    def _sweep_sizes(self) -> list[tuple[str, int]]:
        return list(zip(self.swept, self._sweep_shape, strict=True))

    def add_scalars(self, quantities: Mapping[str, Any]) -> None:
        for name, value in quantities.items():
            self.set(name, ("component",) * np.ndim(value), np.asarray(value, dtype=np.float64))

    def add_sections(self, sections: Mapping[str, Mapping[str, Any]]) -> None:
        """For a record without `quantities`, such as ADDA's: what the files of single polarizations imply."""
        flat = {light: self._flattened(section) for light, section in sections.items()}
        if "Y" in flat:
            # X is left unsolved only where symmetry makes it equal to Y; an unfinished run may not have come to it.
            if self.record.get("status") in ("done", "unconverged", None):
                flat.setdefault("X", flat["Y"])
            flat = {"average": _unpolarized(flat["Y"], flat.get("X", flat["Y"]))} | flat
        for light, quantities in flat.items():
            ending = "" if light == "average" else f"_{light}"
            for name, value in quantities.items():
                stem = name.removesuffix(ERROR)
                if not (ending and stem == "CD"):  # which belongs to no one polarization
                    self.add_scalars({stem + ending + name[len(stem) :]: value})
        inputs = self.record.get("inputs", {})
        if flat and "wavelength" in inputs and "equivalent_radius" in inputs:
            wavelength = inputs["wavelength"] * inputs.get("host_index", 1)
            self.add_scalars({"wavelength": wavelength, "eq_rad": inputs["equivalent_radius"]})
        self.add_scalars({f"{name}.Mie": value for name, value in self.record.get("mie", {}).items()})
        self.add_scalars(_solves_of(self.record.get("convergence", {})) if flat else {})

    def add_implied_scalars(self) -> None:
        """A single run computes Csca only if it is asked for, but without a substrate it is what is not absorbed."""
        is_known_free = "inputs" in self.record and "substrate" not in self.record["inputs"]
        for ending in ("", *POLARIZATIONS):
            if is_known_free and "Cext" + ending in self.variables and "Csca" + ending not in self.variables:
                extinction, absorption = (self.variables[name + ending].values for name in ("Cext", "Cabs"))
                if abs(extinction - absorption) >= _MIN_ALBEDO * abs(extinction):
                    self.set("Csca" + ending, (), extinction - absorption)
        self._add_efficiencies()

    def _flattened(self, section: Mapping[str, Any]) -> dict[str, Any]:
        def entries(part: Mapping[str, Any]) -> dict[str, Any]:
            plain = {name: value for name, value in part.items() if not isinstance(value, dict)}
            return plain | {f"decay_{name}": value for name, value in part.get("decay", {}).items()}

        flat = entries(section) | {name + ERROR: value for name, value in entries(section.get("errors", {})).items()}
        return flat | _solves_of(section.get("convergence", {}))

    def add_spectrum(self, table: Table) -> None:
        axes, places = self._sweep_of(table)
        self.swept, self._sweep_shape = tuple(axes), tuple(len(values) for values in axes.values())
        for name, values in axes.items():
            self.set(name, (name,), values)

        def laid_out(column: str) -> RealArray:
            values = np.full(math.prod(self._sweep_shape), np.nan)
            values[places] = table[column]
            return values

        for column in table.columns:
            name = "wavelength" if column == "lambda" else column
            stem = column.removesuffix(ERROR)
            if name in axes or name == "warnings" or stem.endswith((".x", ".y")):
                continue
            if f"{stem}.x" in table:  # a vector's own name goes to its third component
                parts = [laid_out(stem + part + column[len(stem) :]) for part in (".x", ".y", "")]
                self._set_at_each_point(name, ("component",), (3,), np.column_stack(parts))
            else:
                self._set_at_each_point(name, (), (), laid_out(column))

    def _sweep_of(self, table: Table) -> tuple[dict[str, RealArray], NDArray[np.intp]]:
        """The axes, and the number of each row's point."""
        recorded = {name: np.array(values) for name, values in self.record.get("sweep", {}).get("axes", {}).items()}
        if recorded and math.prod(map(len, recorded.values())) == len(table):
            return recorded, np.arange(len(table))

        # An unfinished sweep has no record of its axes yet, and one over sizes and wavelengths alone may have none.
        def distinct_rows(columns: list[str]) -> int:
            return len(np.unique(table.stack(*columns), axis=0)) if columns else 1

        words = itertools.pairwise(self.record.get("command", []))
        named = ["lambda" if name == "wavelength" else name for option, name in words if option == "-sweep"]
        columns = [name for name in dict.fromkeys([*named, "size"]) if name in table]
        wavelength = ["lambda"] * (distinct_rows([*columns, "lambda"]) > distinct_rows(columns))
        radius = ["eq_rad"] * (distinct_rows(columns + wavelength) < len(table))
        axes, indices = {}, []
        for column in columns + radius + wavelength or ["lambda"]:
            values, index = _in_order(table[column])
            axes["wavelength" if column == "lambda" else column] = values
            indices.append(index)
        return axes, np.ravel_multi_index(indices, [len(values) for values in axes.values()])

    def add_table(self, name: str, table: Table, is_grid: bool) -> None:
        """Any but the spectrum, which must come first. `is_grid` tells a near field on a plane or in a box."""
        if len(table) == 0 or name in ("orders", "expansion"):  # these leave out rows of their arrays
            return
        if name.startswith(("mueller", "ampl")):
            self._add_matrices(name, table)
        elif name.startswith("phase_matrix"):
            angles = {axis: _in_order(table[axis])[0] for axis in PHASE_MATRIX_ANGLES}
            self._set_matrices(name, table, angles, {axis: len(values) for axis, values in angles.items()})
        elif name == "orientations":
            for column in table.columns[table.columns.index("alpha") :]:
                if column not in ("Cext", "Cabs", "Csca"):
                    self._set_at_each_point(f"orientation_{column}", ("orientation",), (-1,), table[column])
        elif name == "elevations":
            self.set("elevation", ("elevation",), _in_order(table["elevation"])[0])
            for column in table.columns[table.columns.index("elevation") + 1 :]:
                self._set_at_each_point(column, ("elevation",), (-1,), table[column])
        elif name.startswith("NearField"):
            self._add_near_field(name.removeprefix("NearField").replace("-", "_"), table, is_grid)
        else:
            vectors = table.values[:, 4:]
            self.set("voxel_position", ("voxel", "component"), table.values[:, :3])
            self.set(
                name.replace("-", "_"), ("voxel", "component"), _complex(vectors) if vectors.shape[1] == 6 else vectors
            )

    def _add_matrices(self, name: str, table: Table) -> None:
        theta = table["theta"][: len(table) // math.prod(self._sweep_shape)]
        coordinates = {"grid_theta" if "_integr" in name else "theta": theta}
        if "phi" in table:
            phi = table["phi"][: len(theta)]
            coordinates = {"grid_theta": _in_order(theta)[0], "grid_phi": _in_order(phi)[0]}
            if not np.array_equal(np.reshape(np.meshgrid(*coordinates.values(), indexing="ij"), (2, -1)), [theta, phi]):
                coordinates = {}
                for angle in ("theta", "phi"):
                    self._set_at_each_point(f"direction_{angle}", ("direction",), (-1,), table[angle])
        sizes = {axis: len(values) for axis, values in coordinates.items()} or {"direction": len(theta)}
        if "RMSE(integr)" in table and not name.endswith(ERROR):
            self._set_at_each_point(f"RMSE_{name}", tuple(sizes), (-1,), table["RMSE(integr)"])
        self._set_matrices(name, table, coordinates, sizes)

    def _set_matrices(self, name: str, table: Table, coordinates: dict[str, RealArray], sizes: dict[str, int]) -> None:
        if "s11" in table:
            values, own_axes = table.stack(*(f"s{i}{j}" for i in "1234" for j in "1234")), ["row", "column"]
        else:
            values, own_axes = table.complex_stack("s1", "s2", "s3", "s4"), ["element"]  # type: ignore[assignment]
        for axis, labels in (coordinates | dict.fromkeys(own_axes, np.arange(1.0, 5))).items():
            self.set(axis, (axis,), labels)
        sizes |= dict.fromkeys(own_axes, 4)
        self._set_at_each_point(name, tuple(sizes), tuple(sizes.values()), values)

    def _add_near_field(self, ending: str, table: Table, is_grid: bool) -> None:
        sizes = {"point": len(table)}
        if is_grid:
            for axis in "zyx":
                self.set(axis, (axis,), np.unique(table[axis]))
            sizes = {axis: len(self.variables[axis].values) for axis in "zyx"}
        if math.prod(sizes.values()) != len(table) or not is_grid:  # a box may have no width, and so equal points
            sizes = {"point": len(table)}
            self.set("point_position", ("point", "component"), table.values[:, :3])
        axes, shape = tuple(sizes), tuple(sizes.values())
        self.set("place", axes, table["place"].reshape(shape))
        self.set(f"E2{ending}", axes, table["|E|^2"].reshape(shape))
        for symbol, first in (("E", 4), ("H", 10)):
            vectors = _complex(table.values[:, first : first + 6])
            self.set(symbol + ending, (*axes, "component"), vectors.reshape(*shape, 3))
        if not ending.endswith(ERROR):
            self.set(f"H2{ending}", axes, np.sum(table.values[:, 10:16] ** 2, axis=1).reshape(shape))

    def add_image(self, name: str, values: RealArray) -> None:
        """From a file such as Image-Y.npy, whose axes the record describes."""
        inputs = self.record["inputs"]["image"]
        count, is_pupil = values.shape[-1], inputs["kind"] == "pupil"
        steps = (np.arange(count) - (count - 1) / 2) * (2 * inputs["aperture"] / count if is_pupil else inputs["pixel"])
        axes = {"defocus": np.array(inputs["defocus"])} if values.ndim == 3 else {}
        axes |= dict.fromkeys(("NA_y", "NA_x") if is_pupil else ("image_y", "image_x"), steps)
        for axis, coordinates in axes.items():
            self.variables[axis] = Variable((axis,), coordinates, "1" if is_pupil else "um")
        self.variables[name.replace("Image", "image").replace("-", "_")] = Variable(
            tuple(axes), values, inputs["units"]
        )

    def add_t_matrices(self, matrices: ComplexArray) -> None:
        self._set_at_each_point("t_matrix", ("scattered_mode", "incident_mode"), matrices.shape[1:], matrices)

    def add_unpolarized_fields(self) -> None:
        for name in ("E2", "H2", "RadForce"):
            y, x = (self.variables.get(name + ending) for ending in ("_Y", "_X"))
            if y and x:
                self.set(name, y.axes, (y.values + x.values) / 2)


def _complex(parts: RealArray) -> ComplexArray:
    """A view of columns that are real and imaginary parts in turn."""
    return parts.view(np.complex128)


def _in_order(column: RealArray) -> tuple[RealArray, NDArray[np.intp]]:
    """The distinct values as they first appear, and each row's index among them."""
    values, first_rows, indices = np.unique(column, return_index=True, return_inverse=True)
    order = np.argsort(first_rows)
    return values[order], np.argsort(order)[indices]


def _solves_of(convergence: Mapping[str, Any]) -> dict[str, Any]:
    counts = {name: convergence[name] for name in ("iterations", "products", "residual") if name in convergence}
    return counts | ({"status": float(not convergence["converged"])} if "converged" in convergence else {})


def _unpolarized(y: Mapping[str, Any], x: Mapping[str, Any]) -> dict[str, Any]:
    """The mean of each result, and of each error, which bounds the mean's. A ratio is weighted by its denominator."""

    def weight(stem: str, part: Mapping[str, Any]) -> float:
        if stem == "depolarization":
            return float(part["Cbk"] / (1 + part["depolarization"]))
        return float(part.get({"g": "Csca", "albedo": "Cext", "lidar_ratio": "Cbk"}.get(stem, ""), 1))

    means = {}
    for name in (name for name in y if name in x and name not in ("iterations", "products", "residual", "status")):
        weights = [weight(name.removesuffix(ERROR), part) for part in (y, x)]
        means[name] = np.average([y[name], x[name]], axis=0, weights=weights if sum(weights) else None)
    return means
