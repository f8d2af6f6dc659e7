"""The results of a sweep against its variables: lines for one, and a map for two."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import FigureBase
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import NDArray

from aureole.plot.curves import mark_angles
from aureole.plot.light import light_text
from aureole.plot.style import COLOUR_MAP, COLOURS, DASHES, GREY, colour_scale, unit_text
from aureole.result import Result
from aureole.table import SWEEP_STATUSES, RealArray
from aureole.variables import ERROR, POLARIZATIONS, stem_of

CROSS_SECTIONS = ("Cext", "Cabs", "Csca")
DECAY_RATES = ("decay_total", "decay_radiative", "decay_nonradiative")

MOST_LINES = 5  # a second variable with more values than this gives a map
_FEW_POINTS = 25  # fewer get markers and error bars, and more get bands
_LABELS = {
    "Cext": "extinction",
    "Cabs": "absorption",
    "Csca": "scattering",
    "wavelength": "Wavelength",
    "eq_rad": "Equal-volume radius",
    "size": "Size",
    "Cbk": "Backscatter cross section",
    "Ccollect": "Collected scattering",
    "CD": "Circular dichroism",
    "albedo": "Albedo",
    "depolarization": "Depolarization ratio",
    "lidar_ratio": "Lidar ratio",
    "g": "Asymmetry parameter",
    "r_eff": "Effective radius",
    "MEC": "Mass extinction",
    "MAC": "Mass absorption",
    "MSC": "Mass scattering",
    "EELS": "Energy-loss probability",
    "CL": "Emission probability",
}
# Efficiencies repeat the cross sections, and the rest tell how the numbers were made.
_NOT_DRAWN_UNASKED = re.compile(
    r"Q.*|C(ext|abs|sca|recoil)|Csca\.g|Cext\.a|Csca_whole|Cbk_\w+|CD_term|decay_\w+|eq_rad|wavelength|size|grid|voxels"
    r"|iterations|products|residual|status|average|image_background|(volume|mass)_\d+|.*_(error|scatter)|r_eff"
)


_FAMILIES = {  # the parts of one result share a panel
    r"Csca_[EM]\d+": ("multipoles", "Scattering by multipole"),
    r"Cabs_\d+": ("absorption_by_domain", "Absorption by domain"),
    r"MAC_\d+": ("MAC_by_domain", "Mass absorption by domain"),
}


def family_of(name: str) -> tuple[str, str | None]:
    """The panel in which a scalar is drawn, and its label if that is not the scalar's own."""
    return next((family for pattern, family in _FAMILIES.items() if re.fullmatch(pattern, name)), (name, None))


def scalars_of(result: Result) -> list[str]:
    """The names that have a number or a vector at each point."""
    shapes = (result.swept, (*result.swept, "component"))
    return [name for name, each in result.variables.items() if each.axes in shapes and name not in result.swept]


def scalars_asked_for(result: Result) -> list[str]:
    """Those beyond the cross sections and decay rates, for unpolarized light."""
    names = scalars_of(result)
    return [name for name in names if name == stem_of(name) and not _NOT_DRAWN_UNASKED.fullmatch(name)]


def label_of(result: Result, name: str, unit: str, text: str | None = None) -> str:
    text = text or _LABELS.get(name, name.replace("decay_", "").replace("_", " "))
    units = unit_text(result.variables[name].units, unit)
    return text[0].upper() + text[1:] + units if text != name else text + units


def point_text(result: Result, point: dict[str, int], unit: str) -> str:
    """Such as "h = 0.05 µm", for the index along some of the sweep's axes."""
    return ", ".join(
        f"{'λ' if name == 'wavelength' else name} = {result[name][index]:.4g}"
        + unit_text(result.variables[name].units, unit, " {}")
        for name, index in point.items()
    )


class _Section:
    """The part of a sweep that one picture shows: its last variables that vary, at the middle of all others."""

    def __init__(self, result: Result, most_axes: int) -> None:
        self.result = result
        self.axes = [name for name in result.swept if len(result[name]) > 1][-most_axes:] or [result.swept[-1]]
        self.fixed = {name: len(result[name]) // 2 for name in result.swept if name not in self.axes}
        # The last axis goes along x, unless the other has far more values.
        self._is_turned = len(self.axes) == 2 and len(result[self.axes[1]]) <= MOST_LINES < len(result[self.axes[0]])
        if self._is_turned:
            self.axes.reverse()
        self._orders = [np.argsort(result[name]) for name in self.axes]
        self.coordinates = [result[name][order] for name, order in zip(self.axes, self._orders, strict=True)]

    def of(self, name: str) -> NDArray[Any]:
        """In ascending order along each axis."""
        values = self.result[name][tuple(self.fixed.get(axis, slice(None)) for axis in self.result.swept)]
        return np.asarray((values.swapaxes(0, 1) if self._is_turned else values)[np.ix_(*self._orders)])

    def scalar(self, name: str, component: int = 2) -> tuple[RealArray, RealArray | None]:
        """The values and any errors. A vector gives one component: by default that along the light."""
        part = (..., component) if "component" in self.result.variables[name].axes else (...,)
        return self.of(name)[part], self.of(name + ERROR)[part] if name + ERROR in self.result else None

    def mark(self, axes: Axes, unit: str, is_map: bool = False) -> None:
        axes.set_xlabel(label_of(self.result, self.axes[-1], unit))
        _set_scale(axes, "x", self.coordinates[-1])
        if is_map:
            axes.set_ylabel(label_of(self.result, self.axes[0], unit))
            _set_scale(axes, "y", self.coordinates[0])
        axes.set_title(point_text(self.result, self.fixed, unit))


def spacing_of(values: RealArray) -> str:
    """Logarithmic for values that go in equal ratios over a decade or more."""
    if len(values) < 3 or values[0] <= 0 or values[-1] < 10 * values[0]:
        return "linear"
    return "log" if np.allclose(values[1:] / values[:-1], values[1] / values[0], rtol=1e-3) else "linear"


def _set_scale(axes: Axes, which: str, values: RealArray) -> None:
    axes.set(**{f"{which}scale": spacing_of(values)})
    if spacing_of(values) == "log" and values[-1] < 200 * values[0]:  # powers of ten alone would be too few
        axis = axes.xaxis if which == "x" else axes.yaxis
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())


def _curve(axes: Axes, x: RealArray, values: RealArray, errors: RealArray | None, **style: Any) -> None:
    is_sparse = len(x) < _FEW_POINTS
    axes.plot(x, values, marker="o" if is_sparse else "", **style)
    if errors is not None and is_sparse:
        axes.errorbar(x, values, errors, fmt="none", ecolor=style["color"], elinewidth=0.7, capsize=1.5, capthick=0.7)
    elif errors is not None:
        axes.fill_between(x, values - errors, values + errors, color=style["color"], alpha=0.25, linewidth=0)


def differs_by_polarization(result: Result, name: str) -> bool:
    """By more than shows in a picture."""
    if not all(name + ending in result for ending in ("_Y", "_X")):
        return False
    y, x = np.nan_to_num(result[name + "_Y"]), np.nan_to_num(result[name + "_X"])
    return bool(np.abs(y - x).max() > 0.01 * max(np.abs(y).max(), np.abs(x).max()))


def draw_scalars(result: Result, names: Sequence[str], title: str | None, unit: str, panel: FigureBase) -> None:
    """Quantities of one unit against a variable. With two variables, the first of the quantities alone."""
    section, axes = _Section(result, 2), panel.subplots()
    x = section.coordinates[-1]
    if len(section.axes) == 2:
        label = label_of(result, names[0], unit, f"{title}: {_short_name(names[0])}" if len(names) > 1 else title)
        values, errors = section.scalar(names[0])
        if len(values) > MOST_LINES:
            return _draw_map(section, values, errors, label, unit, axes, panel)
        for i, colour in enumerate(COLOURS[: len(values)]):
            name = section.axes[0]
            legend = point_text(result, {name: int(np.argsort(result[name])[i])}, unit)
            _curve(axes, x, values[i], None if errors is None else errors[i], color=colour, label=legend)
    elif len(names) > 1:
        label = label_of(result, names[0], unit, title)
        for i, name in enumerate(names):
            colour, dashes = COLOURS[i % len(COLOURS)], DASHES[(i + i // len(COLOURS)) % len(DASHES)]
            _curve(axes, x, *section.scalar(name), color=colour, linestyle=dashes, label=_short_name(name))
    else:
        label = label_of(result, names[0], unit, title)
        _draw_one_scalar(section, names[0], axes)
    axes.set_ylabel(label)
    section.mark(axes, unit)
    if names[0].endswith(POLARIZATIONS):
        axes.set_title("\n".join(filter(None, [light_text(result, names[0][-1]), axes.get_title()])))
    heights = np.concatenate(
        [np.asarray(line.get_ydata(), dtype=float) for line in axes.lines if line.get_linestyle() != "None"]
    )
    heights = heights[np.isfinite(heights)]
    widest_linear = 30 if axes.get_xscale() == "log" else 1e4
    if len(heights) and 0 < widest_linear * heights.min() < heights.max():
        axes.set_yscale("log")
    elif not (heights < 0).any():
        axes.set_ylim(bottom=0)
    _mark_failures(section, section.scalar(names[0])[0], axes)
    if axes.get_legend_handles_labels()[0]:
        panel.legend(loc="outside upper center", ncols=3, columnspacing=1.2)


def _short_name(name: str) -> str:
    return _LABELS.get(stem_of(name), name.removeprefix("decay_").removeprefix("Csca_"))


def _draw_one_scalar(section: _Section, name: str, axes: Axes) -> None:
    """With the components of a vector that do not vanish, or else with the polarizations that differ."""
    result, x = section.result, section.coordinates[0]
    if "component" in result.variables[name].axes:
        sizes = np.nan_to_num(np.abs(section.of(name))).max(axis=0)
        if sizes[:2].max() > 1e-3 * sizes.max():
            for i, (colour, dashes) in enumerate(zip(COLOURS, DASHES, strict=False)):
                _curve(axes, x, *section.scalar(name, i), color=colour, linestyle=dashes, label=f"{name}.{'xyz'[i]}")
            return
    endings = ["_Y", "_X"] * differs_by_polarization(result, name) + ["_P"] * (name + "_P" in result)
    _curve(axes, x, *section.scalar(name), color=COLOURS[0], label="unpolarized" if endings else None)
    for ending, colour, dashes in zip(POLARIZATIONS, COLOURS[1:], (*DASHES[1:], ":"), strict=False):
        if ending in endings:
            _curve(axes, x, *section.scalar(name + ending), color=colour, linestyle=dashes, label=ending[1])


def _mark_failures(section: _Section, heights: RealArray, axes: Axes, is_map: bool = False) -> None:
    if "status" not in section.result:
        return
    x = np.broadcast_to(section.coordinates[-1], heights.shape)
    for status, symbol in (("unconverged", "x"), ("failed", "v")):
        marked = section.of("status") == SWEEP_STATUSES.index(status)
        if marked.any():
            y = np.where(np.isfinite(heights), heights, axes.get_ylim()[0])[marked]
            colour = GREY if is_map else "black"
            axes.plot(x[marked], y, symbol, color=colour, markersize=5, label=status, clip_on=False, scaley=False)


def _draw_map(
    section: _Section, values: RealArray, errors: RealArray | None, label: str, unit: str, axes: Axes, panel: FigureBase
) -> None:
    y, x = section.coordinates
    largest = np.nan_to_num(np.abs(values)).max()
    has_both_signs = bool((values < -0.01 * largest).any() and (values > 0).any())
    scale: Normalize = CenteredNorm() if has_both_signs else colour_scale(values) if (values > 0).any() else Normalize()
    colours = "RdBu_r" if has_both_signs else COLOUR_MAP
    painted = axes.pcolormesh(_edges(x), _edges(y), values, norm=scale, cmap=colours, rasterized=True)
    panel.colorbar(painted, ax=axes, label=label)
    section.mark(axes, unit, is_map=True)
    if errors is not None and largest > 0:  # a map has no room for bars
        note = f"errors up to {100 * np.nan_to_num(errors).max() / largest:.2g}% of the peak"
        axes.set_title(", ".join(filter(None, [axes.get_title(), note])))
    _mark_failures(section, np.broadcast_to(y[:, None], values.shape), axes, is_map=True)
    if axes.get_legend_handles_labels()[0]:
        panel.legend(loc="outside upper center", ncols=2)


def _edges(centres: RealArray) -> RealArray:
    """Of the cells around these, on the scale that the axis will have."""
    is_log = spacing_of(centres) == "log"
    along = np.log(centres) if is_log else centres
    halves = np.diff(along) / 2
    edges = np.concatenate([along[:1] - halves[:1], along[:-1] + halves, along[-1:] + halves[-1:]])
    return np.exp(edges) if is_log else edges


def draw_scattering(result: Result, name: str, unit: str, panel: FigureBase) -> None:
    """S11 against the angle: a line for each value of the last variable, or a map if there are many."""
    section, axes = _Section(result, 1), panel.subplots()
    variable, theta = section.axes[0], result[result.variables[name].axes[-3]]
    s11 = section.of(name)[..., 0, 0]
    if len(s11) > MOST_LINES:
        y = section.coordinates[0]
        painted = axes.pcolormesh(
            _edges(theta), _edges(y), s11, norm=colour_scale(s11), cmap=COLOUR_MAP, rasterized=True
        )
        panel.colorbar(painted, ax=axes, label="$S_{11}$")
        axes.set_ylabel(label_of(result, variable, unit))
        _set_scale(axes, "y", y)
    else:
        errors = section.of(name + ERROR)[..., 0, 0] if name + ERROR in result else [None] * len(s11)
        for values, error, index, colour in zip(s11, errors, np.argsort(result[variable]), COLOURS, strict=False):
            _curve(axes, theta, values, error, color=colour, label=point_text(result, {variable: int(index)}, unit))
        axes.set(ylabel="$S_{11}$", yscale="log", xmargin=0)
        panel.legend(loc="outside upper center", ncols=3, columnspacing=1.2)
    axes.set_title(point_text(result, section.fixed, unit))
    mark_angles(axes, theta)
