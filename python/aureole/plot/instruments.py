"""A microscope's images, and the maps and curves of a scan."""

import math

import numpy as np
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import FigureBase

from aureole.plot.maps import paint
from aureole.plot.style import COLOUR_MAP, COLOURS, unit_text
from aureole.plot.sweeps import point_text
from aureole.result import Result
from aureole.variables import ERROR

_MOST_PLANES = 6
_TITLES = {
    "hologram": "Hologram",
    "bright": "Bright field",
    "dark": "Dark field",
    "iscat": "iSCAT",
    "phase": "Phase",
    "pupil": "Back focal plane",
}
_SCANNED = {  # the first that a run has is drawn unasked, and so is a lens's share
    "force": "Force",
    "Cpr": "Radiation pressure",
    "decay_total": "Relative decay rate",
    "EELS": "Energy-loss probability",
    "CL": "Emission probability",
    "Cext": "Extinction",
    "Ccollect": "Collected scattering",
}


def _middle_of_sweep(result: Result, unit: str) -> tuple[tuple[int, ...], list[str]]:
    point = tuple(size // 2 for size in result.sweep_shape)
    return point, [point_text(result, dict(zip(result.swept, point, strict=True)), unit)] * bool(point)


def draw_image(result: Result, key: str, unit: str, panel: FigureBase) -> None:
    """A focal stack shows a few of its planes on one scale, and a sweep its middle point."""
    point, place = _middle_of_sweep(result, unit)
    inputs = result.record.get("inputs", {}).get("image", {})
    variable = result.variables[key]
    is_pupil, is_phase = variable.axes[-1] == "NA_x", variable.units == "rad"
    planes = variable.values[point].reshape(-1, *variable.values.shape[-2:])
    shown = np.unique(np.linspace(0, len(planes) - 1, min(len(planes), _MOST_PLANES)).round().astype(int))
    x = result[variable.axes[-1]]
    half = x[-1] + (np.ptp(x) / (len(x) - 1) / 2 if len(x) > 1 else 0.5)
    has_reference = not is_phase and "image_background" in result
    scale = Normalize(planes[shown].min() if has_reference or is_phase else 0, planes[shown].max())
    rows = 1 if len(shown) < 4 else 2
    grid = panel.subplots(rows, math.ceil(len(shown) / rows), sharex=True, sharey=True, squeeze=False)
    for axes in grid.flat[len(shown) :]:
        axes.remove()
    for axes, plane in zip(grid.flat, shown, strict=False):
        colours = "gray" if has_reference else "viridis" if is_phase else COLOUR_MAP
        painted = axes.imshow(planes[plane], colours, scale, origin="lower", extent=(-half, half, -half, half))
        axes.set_xlabel("NA$_x$" if is_pupil else f"$x$ ({unit})")
        axes.set_ylabel("NA$_y$" if is_pupil else f"$y$ ({unit})")
        axes.label_outer()
        if len(planes) > 1:
            axes.set_title(f"$z$ = {result['defocus'][plane]:.3g} {unit}")
    label = ("Phase" if is_phase else "Intensity") + unit_text(variable.units, unit).replace("^-2", "$^{-2}$")
    name = _TITLES.get(inputs.get("kind"), "Image") + (f", NA {inputs['aperture']:g}" if inputs else "")
    title = ", ".join([name, *([key[-1]] if key != "image" else []), *place])
    if len(shown) == 1:
        panel.colorbar(painted, cax=grid[0, 0].inset_axes((1.04, 0, 0.05, 1)), label=label)
        grid[0, 0].set_title(title)
    else:
        panel.colorbar(painted, ax=list(grid.flat[: len(shown)]), label=label, location="bottom", shrink=0.7)
        panel.suptitle(title, size="medium")


def scans_of(result: Result) -> list[str]:
    """The arrays of a scan that are drawn."""
    stems = [stem for stem in _SCANNED if f"scan_{stem}" in result]
    return [f"scan_{stem}" for stem in stems if stem in (stems[0], "Ccollect", "CL")]


def draw_scan(result: Result, key: str, unit: str, panel: FigureBase) -> None:
    """Curves along a line or a list; otherwise a map of the middle plane, with arrows for a force."""
    axes = panel.subplots()
    point, place = _middle_of_sweep(result, unit)
    variable = result.variables[key]
    label = _SCANNED[key.removeprefix("scan_")] + unit_text(variable.units, unit)
    values = variable.values[point]
    is_vector = variable.axes[-1] == "component"
    names = [axis for axis in variable.axes[len(point) :] if axis != "component"]
    varying = [name for name, size in zip(names, values.shape, strict=False) if size > 1]
    if len(varying) < 2:
        along = varying[0] if varying else names[-1]
        x = result[along] if along in result else np.arange(1, len(values) + 1)
        curves = values.reshape(len(x), -1)
        errors = result[key + ERROR][point].reshape(curves.shape) if key + ERROR in result else 0 * curves
        for curve, error, colour, name in zip(curves.T, errors.T, COLOURS, "xyz", strict=False):
            axes.plot(x, curve, "-" if along in result else "o", color=colour, label=f"along ${name}$")
            axes.fill_between(x, curve - error, curve + error, color=colour, alpha=0.25, linewidth=0)
        if is_vector:
            axes.legend()
        axes.set(xlabel=f"${along[-1]}$ of the source ({unit})" if along in result else "Number of the place")
        axes.set(ylabel=label, title=", ".join(place))
        return
    fixed = next((name for name in names if name not in varying), "scan_y")
    level = len(result[fixed]) // 2
    plane = values.take(level, axis=names.index(fixed))
    up, across = (name for name in names if name != fixed)
    x, y = np.meshgrid(result[across], result[up])
    axes.set_aspect("equal")
    if is_vector:
        u, v = (plane[..., "xyz".index(name[-1])] for name in (across, up))
        painted = axes.pcolormesh(x, y, v, norm=CenteredNorm(), cmap="RdBu_r", rasterized=True)
        panel.colorbar(painted, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label=f"{label} along ${up[-1]}$")
        axes.quiver(x, y, u, v, pivot="middle")
    else:
        paint(panel, axes, x.ravel(), y.ravel(), plane.ravel(), label)
    axes.set(xlabel=f"${across[-1]}$ of the source ({unit})", ylabel=f"${up[-1]}$ of the source ({unit})")
    axes.locator_params(nbins=4)  # small lengths have long labels
    axes.set_title(", ".join([*place, f"${fixed[-1]}$ = {result[fixed][level]:.3g} {unit}"]))
