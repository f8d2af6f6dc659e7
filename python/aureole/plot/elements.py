"""The six elements of the scattering matrix in random orientation, and their expansion."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator, NullFormatter

from aureole.plot.style import COLOURS, DASHES, GREY
from aureole.plot.sweeps import MOST_LINES, label_of, point_text, spacing_of
from aureole.result import Result
from aureole.table import RealArray

_RATIOS = ((0, 1), (1, 1), (2, 2), (2, 3), (3, 3))  # rows and columns
_COEFFICIENTS = {r"\alpha_1": (0, 0), r"\alpha_2": (1, 1), r"\alpha_3": (2, 2), r"\alpha_4": (3, 3)}
_COEFFICIENTS |= {r"\beta_1": (0, 1), r"\beta_2": (2, 3)}


def _lines_of(result: Result, unit: str, panel: FigureBase, grid: Any) -> list[tuple[tuple[int, ...], dict[str, Any]]]:
    """Each point to draw, and its style. In a sweep they run along its longest axis, at the middle of the others."""
    if not result.swept:
        return [((), {"color": COLOURS[0]})]
    along = max(result.swept, key=lambda name: len(result[name]))
    fixed = {name: len(result[name]) // 2 for name in result.swept if name != along}
    order, values = np.argsort(result[along]), np.sort(result[along])
    grid[0, 1].set_title(point_text(result, fixed, unit))
    styles: list[dict[str, Any]]
    if len(order) <= MOST_LINES:
        legends = (point_text(result, {along: int(i)}, unit) for i in order)
        styles = [{"color": colour, "label": legend} for colour, legend in zip(COLOURS, legends, strict=False)]
    else:
        scale = (LogNorm if spacing_of(values) == "log" else Normalize)(values[0], values[-1])
        colours = ScalarMappable(scale, colormaps["viridis"])
        panel.colorbar(colours, ax=grid, label=label_of(result, along, unit), aspect=30, pad=0.02)
        styles = [{"color": colour, "linewidth": 0.8} for colour in colours.to_rgba(values)]
    points = (tuple(fixed.get(name, int(i)) for name in result.swept) for i in order)
    return list(zip(points, styles, strict=True))


def _mean_over_directions(theta: RealArray, values: RealArray) -> float:
    cosines = np.cos(np.radians(theta))
    return float(np.trapezoid(values, cosines) / (cosines[-1] - cosines[0]))


def draw_elements(result: Result, unit: str, panel: FigureBase) -> None:
    """The phase function, and the other five elements over it."""
    grid = panel.subplots(2, 3, sharex=True)
    first, *others = grid.flat
    theta, lines = result["theta"], _lines_of(result, unit, panel, grid)
    for point, style in lines:
        matrix = result["mueller"][point]
        s11 = matrix[:, 0, 0]
        errors = result["mueller_error"][point] if "mueller_error" in result and len(lines) == 1 else None
        first.plot(theta, s11 / _mean_over_directions(theta, s11), **style)
        for axes, (row, column) in zip(others, _RATIOS, strict=True):
            ratio = (-1 if row == 0 else 1) * matrix[:, row, column] / s11
            axes.plot(theta, ratio, **style | {"label": None})
            if errors is not None:
                spread = np.hypot(errors[:, row, column], ratio * errors[:, 0, 0]) / s11
                axes.fill_between(theta, ratio - spread, ratio + spread, color=style["color"], alpha=0.25, linewidth=0)
    first.set(ylabel="Phase function $F_{11}$", yscale="log")
    first.yaxis.set_minor_formatter(NullFormatter())
    low, high = first.get_ylim()
    first.set_ylim(min(low, 0.09), max(high, 11))
    for axes, (row, column) in zip(others, _RATIOS, strict=True):
        axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
        axes.set(ylabel=f"${'-' * (row == 0)}F_{{{row + 1}{column + 1}}}/F_{{11}}$", ylim=(-1.05, 1.05))
    grid[0, 2].set_ylim(-0.025, 1.025)
    first.set(xticks=np.arange(0, 181, 60), xlim=(0, 180))
    grid[1, 1].set_xlabel(r"Scattering angle $\theta$ (deg)")
    if first.get_legend_handles_labels()[0]:
        panel.legend(loc="outside upper center", ncols=3, columnspacing=1.2)


def draw_expansion(result: Result, panel: FigureBase) -> None:
    """Up to the last degree that shows."""
    axes, coefficients = panel.subplots(), result["expansion"]
    count = np.flatnonzero(np.abs(coefficients).max(axis=(1, 2)) > 1e-3)[-1] + 2
    for i, (name, (row, column)) in enumerate(_COEFFICIENTS.items()):
        style: dict[str, Any] = {"color": COLOURS[i], "linestyle": DASHES[i % 2], "marker": "o" if count < 25 else ""}
        axes.plot(coefficients[:count, row, column], label=f"${name}$", **style)
    axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.set(xlabel="Degree $l$", ylabel="Expansion coefficient")
    axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True))
    axes.legend(ncols=2)
