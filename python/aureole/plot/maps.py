"""Intensities over a plane, or over the sphere of directions."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from aureole.plot.curves import first_mueller_elements, mark_angles
from aureole.plot.style import COLOURS
from aureole.result import RealArray, Table

_COLOUR_MAP = "inferno"
_MOST_PIXELS = 25_000_000


class _Raster(NamedTuple):
    pixels: RealArray  # NaN where there is no point
    extent: tuple[float, float, float, float]


def _raster(x: RealArray, y: RealArray, values: RealArray) -> _Raster | None:
    """The values as an image, if the points are nodes of a rectangular lattice."""
    indices, edges = [], []
    for coordinates in (x, y):
        if np.ptp(coordinates) == 0:
            return None
        steps = np.round(np.ptp(coordinates) / np.diff(np.unique(coordinates)).min())
        step = np.ptp(coordinates) / steps
        position = (coordinates - coordinates.min()) / step
        if steps > 10 * len(coordinates) or np.abs(position - position.round()).max() > 0.05:
            return None
        indices.append(position.round().astype(np.int64))
        edges += [coordinates.min() - step / 2, coordinates.max() + step / 2]
    shape = int(indices[1].max()) + 1, int(indices[0].max()) + 1
    if shape[0] * shape[1] > min(_MOST_PIXELS, 100 * len(values)):
        return None
    pixels = np.full(shape, np.nan)
    pixels[indices[1], indices[0]] = values
    return _Raster(pixels, (edges[0], edges[1], edges[2], edges[3]))


def _colour_scale(values: RealArray) -> Normalize:
    """Logarithmic if the values span much, and then not stretched by the few that lie at a node of the field."""
    positive = values[np.isfinite(values) & (values > 0)]
    if len(positive) == 0:
        return Normalize(0, 1)
    low, high = max(np.percentile(positive, 0.5), 1e-8 * positive.max()), positive.max()
    return LogNorm(low, high) if high > 30 * low else Normalize(positive.min(), high)


def _paint(panel: FigureBase, axes: Axes, x: RealArray, y: RealArray, values: RealArray, label: str) -> None:
    """Pixels, or dots if the points form no lattice, with a colour bar as tall as the axes."""
    scale, raster = _colour_scale(values), _raster(x, y, values)
    aspect = axes.get_aspect()
    painted = (
        axes.scatter(x, y, c=values, s=8, norm=scale, cmap=_COLOUR_MAP, linewidths=0, rasterized=True)
        if raster is None
        else axes.imshow(
            raster.pixels, _COLOUR_MAP, scale, aspect=aspect, interpolation="none", origin="lower", extent=raster.extent
        )
    )
    width = 0.05 * (1 if aspect == "auto" else max(1, np.ptp(y) / np.ptp(x)))
    panel.colorbar(painted, cax=axes.inset_axes((1 + 0.8 * width, 0, width, 1)), label=label)


def draw_field(table: Table, polarization: str, unit: str, panel: FigureBase) -> None:
    """|E|^2 on a plane of points, on the middle plane of a lattice in space, or else along the list of points."""
    axes = panel.subplots()
    intensity, label = table["|E|^2"], "$|E|^2/|E_0|^2$"
    title = f"Polarization {polarization}"
    varying = [axis for axis in "xyz" if np.ptp(table[axis]) > 0]
    # Of a box, show the plane that holds the default direction of the light and its polarization.
    normal = next((axis for axis in "xyz" if axis not in varying), "x" if polarization == "Y" else "y")
    across, up = (axis for axis in "xyz" if axis != normal)
    levels = np.unique(table[normal])
    level = levels[len(levels) // 2]
    rows = table[normal] == level
    x, y = table[across][rows], table[up][rows]

    if len(varying) == 2 or (len(varying) == 3 and _raster(x, y, intensity[rows]) is not None):
        axes.set_aspect("equal" if 1 / 6 < np.ptp(x) / np.ptp(y) < 6 else "auto")
        _paint(panel, axes, x, y, intensity[rows], label)
        if np.ptp(x) < 0.6 * np.ptp(y):  # too narrow for more labels
            axes.xaxis.set_major_locator(MaxNLocator(2 if np.ptp(x) > 0.45 * np.ptp(y) else 1, min_n_ticks=1))
        shown_level = 0 if abs(level) < 1e-9 * np.ptp(x) else level
        axes.set(xlabel=f"${across}$ ({unit})", ylabel=f"${up}$ ({unit})")
        axes.set_title(f"{title}, ${normal}$ = {shown_level:.3g} {unit}")
        return
    if len(varying) == 1:
        order = np.argsort(table[varying[0]])
        axes.plot(table[varying[0]][order], intensity[order], color=COLOURS[0])
        axes.set_xlabel(f"${varying[0]}$ ({unit})")
    else:
        axes.plot(np.arange(1, len(table) + 1), intensity, "o", color=COLOURS[0])
        axes.set_xlabel("Number of the point")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(ylabel=label, title=title, yscale="log" if isinstance(_colour_scale(intensity), LogNorm) else "linear")


def draw_directions(table: Table, panel: FigureBase) -> None:
    axes = panel.subplots()
    _paint(panel, axes, table["theta"], table["phi"], first_mueller_elements(table)[0], "$S_{11}$")
    mark_angles(axes, table["theta"])
    axes.set_ylabel(r"Azimuth $\varphi$ (deg)")
    if np.ptp(table["phi"]) >= 180:
        axes.set_yticks(np.arange(90 * np.ceil(table["phi"].min() / 90), table["phi"].max() + 1, 90))
