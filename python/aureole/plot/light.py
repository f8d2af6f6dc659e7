"""The directions of the incident light, for titles."""

import numpy as np

from aureole.result import Result
from aureole.table import RealArray


def light_of(result: Result) -> dict[str, RealArray]:
    """The directions of the propagation, k, and of the polarizations X and Y, as the particle sees them."""
    inputs = result.record.get("inputs", {})
    # The record of a sweep holds the directions of one point only.
    is_fixed = set(result.swept) <= {"wavelength", "size", "eq_rad"}
    if "propagation" not in inputs or inputs.get("orientation") == "average" or not is_fixed:
        return {}
    k = np.array(inputs["propagation"])
    y = np.array([-k[1], k[0], 0]) / np.hypot(k[0], k[1]) if np.hypot(k[0], k[1]) > 1e-12 else np.array([0.0, 1, 0])
    vectors = np.array([k, np.cross(y, k), y])
    for angle, (i, j) in zip(np.radians(inputs["orientation"]), ((0, 1), (2, 0), (0, 1)), strict=True):
        turned = (vectors[:, i] + 1j * vectors[:, j]) * np.exp(-1j * angle)
        vectors[:, i], vectors[:, j] = turned.real, turned.imag
    return dict(zip("kXY", vectors, strict=True))


def _direction_text(vector: RealArray, signed: bool) -> str:
    axis = int(np.abs(vector).argmax())
    if abs(vector[axis]) > 1 - 1e-9:
        return f"${'-' if signed and vector[axis] < 0 else ''}{'xyz'[axis]}$"
    return "(" + ", ".join(f"{part:.2g}" for part in vector.round(2) + 0.0) + ")"


def light_text(result: Result, polarization: str) -> str:
    light, beam = light_of(result), result.record.get("inputs", {}).get("beam")
    name = f"Polarization {polarization}" if polarization else "Unpolarized light"
    if not light or beam == "read":
        return name
    if beam == "dipole":
        return f"Dipole along {_direction_text(light['k'], signed=False)}"
    field = f"$E$ along {_direction_text(light[polarization], signed=False)}, " if polarization in light else ""
    return f"{polarization}: {field}$k$ along {_direction_text(light['k'], signed=True)}"
