"""Values at points as an image, and S11 over the sphere of directions."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import FigureBase
from matplotlib.ticker import LogLocator

from aureole.plot.curves import first_mueller_elements, mark_angles
from aureole.plot.style import COLOUR_MAP, colour_scale
from aureole.table import RealArray, Table

_MOST_PIXELS = 25_000_000


class Raster(NamedTuple):
    pixels: RealArray  # NaN where there is no point
    extent: tuple[float, float, float, float]


def raster(x: RealArray, y: RealArray, values: RealArray) -> Raster | None:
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
    return Raster(pixels, (edges[0], edges[1], edges[2], edges[3]))


def paint(panel: FigureBase, axes: Axes, x: RealArray, y: RealArray, values: RealArray, label: str) -> None:
    """Pixels, or dots if the points form no lattice, with a colour bar as long as the axes."""
    scale, image = colour_scale(values), raster(x, y, values)
    aspect = axes.get_aspect()
    painted = (
        axes.scatter(x, y, c=values, s=8, norm=scale, cmap=COLOUR_MAP, linewidths=0, rasterized=True)
        if image is None
        else axes.imshow(
            image.pixels, COLOUR_MAP, scale, aspect=aspect, interpolation="none", origin="lower", extent=image.extent
        )
    )
    # A logarithmic scale of under two decades would label its minor ticks, in long forms.
    ticks = (
        LogLocator(subs=(1, 3)) if isinstance(scale, LogNorm) and np.ptp(scale(np.array([1.0, 100.0]))) > 1 else None
    )
    style: dict[str, Any] = {"label": label} | ({"ticks": ticks, "format": "{x:g}"} if ticks else {})
    if aspect != "auto" and np.ptp(x) > 2 * np.ptp(y):  # too low to hold a bar beside it
        elongation = float(np.ptp(x) / np.ptp(y))
        place, style["orientation"] = (0.0, -0.23 * elongation, 1.0, 0.04 * elongation), "horizontal"
    else:
        width = 0.05 * (1 if aspect == "auto" else max(1, np.ptp(y) / np.ptp(x)))
        place = (1 + 0.8 * width, 0, width, 1)
    bar = panel.colorbar(painted, cax=axes.inset_axes(place), **style)
    if ticks:
        bar.minorticks_off()


def draw_directions(table: Table, panel: FigureBase) -> None:
    axes = panel.subplots()
    paint(panel, axes, table["theta"], table["phi"], first_mueller_elements(table)[0], "$S_{11}$")
    mark_angles(axes, table["theta"])
    axes.set_ylabel(r"Azimuth $\varphi$ (deg)")
    if np.ptp(table["phi"]) >= 180:
        axes.set_yticks(np.arange(90 * np.ceil(table["phi"].min() / 90), table["phi"].max() + 1, 90))
