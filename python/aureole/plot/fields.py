"""The intensity of a field on a plane, with the particle's outline, or along a list of points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from aureole.plot.light import light_of, light_text
from aureole.plot.maps import paint, raster
from aureole.plot.style import COLOURS, VOXEL_COLOURS, colour_scale
from aureole.plot.sweeps import point_text
from aureole.result import Result
from aureole.table import RealArray
from aureole.variables import ERROR, POLARIZATIONS

_LABEL = "$|E|^2/|E_0|^2$"
_MOST_ELONGATION = 20  # a plane that is longer than this for its width is stretched to be seen


def fields_of(result: Result) -> dict[str, str]:
    """The name of each picture, and of the array that it shows. An average has only unpolarized light to show."""
    is_average = result.record.get("inputs", {}).get("orientation") == "average"
    pictures = {}
    for picture, stems in (("NearField", ["E2"]), ("IntField", ["IntField", "IntField2"])):
        for stem in stems:
            for ending in ("", "_P") if is_average else POLARIZATIONS:
                if stem + ending in result:
                    pictures[picture + ending.replace("_", "-")] = stem + ending
    return pictures


def draw_field(result: Result, key: str, unit: str, panel: FigureBase) -> None:
    """On a plane of points, on the middle plane of a lattice in space, or else along the list of points.

    A sweep is shown at the point where the field is strongest.
    """
    axes = panel.subplots()
    polarization = key[-1] if key.endswith(POLARIZATIONS) else ""
    squares = np.sum(np.abs(result[key]) ** 2, axis=-1) if np.iscomplexobj(result[key]) else result[key]
    squares = squares.reshape(*result.sweep_shape, -1)
    point = np.unravel_index(np.nan_to_num(squares).max(axis=-1).argmax(), result.sweep_shape)
    positions = result.positions(key)[point]
    is_given = np.isfinite(positions[:, 0])  # a sweep pads the voxels of its smaller grids
    intensity, positions = squares[point][is_given], positions[is_given]

    place = [point_text(result, dict(zip(result.swept, map(int, point), strict=True)), unit)] * bool(result.swept)
    if "wavelength" in result and "wavelength" not in result.swept:
        place.append(f"λ = {np.asarray(result['wavelength'])[point]:.4g} {unit}")
    varying = [axis for axis in range(3) if np.ptp(positions[:, axis]) > 0]
    normal = next((axis for axis in range(3) if axis not in varying), _normal_to_light(result, polarization))
    across, up = (axis for axis in range(3) if axis != normal)
    levels = np.unique(positions[:, normal])
    level = levels[len(levels) // 2]
    rows = positions[:, normal] == level
    x, y = positions[rows, across], positions[rows, up]

    if len(varying) == 2 or (len(varying) == 3 and raster(x, y, intensity[rows]) is not None):
        axes.set_aspect("equal" if 1 / _MOST_ELONGATION < np.ptp(x) / np.ptp(y) < _MOST_ELONGATION else "auto")
        paint(panel, axes, x, y, intensity[rows], _LABEL)
        if not key.startswith("IntField"):  # whose pixels are the voxels themselves
            _draw_outline(result, normal, level, axes)
        for axis, share in ((axes.xaxis, np.ptp(x) / np.ptp(y)), (axes.yaxis, 2.5 * np.ptp(y) / np.ptp(x))):
            if share < 0.6:  # too narrow for more labels
                axis.set_major_locator(MaxNLocator(2 if share > 0.35 else 1, min_n_ticks=1))
        axes.set(xlabel=f"${'xyz'[across]}$ ({unit})", ylabel=f"${'xyz'[up]}$ ({unit})")
        place.append(f"${'xyz'[normal]}$ = {0 if abs(level) < 1e-9 * np.ptp(x) else level:.3g} {unit}")
    else:
        has_errors = key + ERROR in result and not np.iscomplexobj(result[key])
        errors = result[key + ERROR].reshape(squares.shape)[point][is_given] if has_errors else None
        _draw_along(positions, varying, intensity, errors, unit, axes)
    axes.set_title("\n".join(filter(None, [light_text(result, polarization), ", ".join(place)])))


def _normal_to_light(result: Result, polarization: str) -> int:
    """The axis across the plane that holds the light's direction and its polarization, or comes nearest to that."""
    light = light_of(result) or {"X": np.array([1, 0, 0]), "Y": np.array([0, 1, 0])}
    return int(np.abs(light["X" if polarization == "Y" else "Y"]).argmax())


def _draw_along(
    positions: RealArray, varying: list[int], intensity: RealArray, errors: RealArray | None, unit: str, axes: Axes
) -> None:
    if len(varying) == 1:
        order = np.argsort(positions[:, varying[0]])
        x, y = positions[order, varying[0]], intensity[order]
        axes.plot(x, y, color=COLOURS[0])
        if errors is not None:
            axes.fill_between(x, y - errors[order], y + errors[order], color=COLOURS[0], alpha=0.25, linewidth=0)
        axes.set_xlabel(f"${'xyz'[varying[0]]}$ ({unit})")
    else:
        axes.errorbar(np.arange(1, len(intensity) + 1), intensity, errors, fmt="o", color=COLOURS[0], elinewidth=0.7)
        axes.set_xlabel("Number of the point")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(ylabel=_LABEL, yscale="log" if isinstance(colour_scale(intensity), LogNorm) else "linear")


def _draw_outline(result: Result, normal: int, level: float, axes: Axes) -> None:
    """Of each domain, in the layer of voxels that the plane cuts. The origin is the centre of their box."""
    inputs = result.record.get("inputs", {})
    is_one_particle = set(result.swept) <= {"wavelength"}
    if result.voxels is None or not is_one_particle or "box" not in inputs or "voxel_sides" not in inputs:
        return
    box, sides = inputs["box"], inputs["voxel_sides"]
    layer = result.voxels[result.voxels[:, normal] == np.floor(level / sides[normal] + box[normal] / 2)]
    across, up = (axis for axis in range(3) if axis != normal)
    domains = np.zeros((box[up] + 2, box[across] + 2), dtype=np.int64)  # with an empty rim, which closes the lines
    domains[layer[:, up] + 1, layer[:, across] + 1] = layer[:, 3]
    x, y = ((np.arange(-1, box[axis] + 1) - (box[axis] - 1) / 2) * sides[axis] for axis in (across, up))
    present = np.unique(layer[:, 3])
    axes.autoscale(False)
    # The domains of a graded particle are too many to tell apart.
    for mask in [domains == domain for domain in present] if len(present) <= len(VOXEL_COLOURS) else [domains > 0]:
        axes.contour(x, y, mask.astype(np.float64), [0.5], colors="#7fe0ff", linewidths=0.6)
