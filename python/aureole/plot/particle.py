"""The voxels in parallel projection. Only faces that can be seen are drawn, so the cost grows as the surface."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch
from numpy.typing import NDArray

from aureole.plot.style import GREY, VOXEL_COLOURS
from aureole.table import RealArray

_BRIGHTNESS = (0.8, 0.6, 1.0)  # of the faces that look along x, y and z


def _view(azimuth: float = 35, elevation: float = 22) -> RealArray:
    """Columns: the directions right, up and towards the eye. The angles, in degrees, must keep the last positive."""
    a, e = np.radians([azimuth, elevation])
    right, towards = [-np.sin(a), np.cos(a), 0], [np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)]
    return np.column_stack([right, np.cross(towards, right), towards])


def draw(voxels: NDArray[np.integer[Any]], sides: Sequence[float] | None, unit: str, panel: FigureBase) -> None:
    """With several domains, the nearest quarter is cut away to show the inner ones."""
    axes = panel.subplots()
    cells = voxels[:, :3].astype(np.int64) - voxels[:, :3].min(axis=0)
    domains, box = voxels[:, 3], cells.max(axis=0) + 1
    title = f"{len(cells)} voxels"
    if sides is not None:
        title += ", " + " × ".join(f"{length:.3g}" for length in box * sides) + f" {unit}"
    present = np.unique(domains)
    palette = to_rgba_array(VOXEL_COLOURS)[np.arange(present.max()) % len(VOXEL_COLOURS), :3]
    if len(present) > 1:
        kept = (cells[:, :2] < np.maximum(box[:2] // 2, 1)).any(axis=1)
        cells, domains = cells[kept], domains[kept]
        title += "\nwith a quarter cut away"
        if len(present) <= len(VOXEL_COLOURS):
            patches = [Patch(color=palette[domain - 1], label=str(domain)) for domain in present]
            axes.legend(handles=patches, title="Domain", loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)

    view = _view()
    projection = np.array(sides or (1, 1, 1))[:, None] * view
    strides = np.array([1, box[0] + 1, (box[0] + 1) * (box[1] + 1)])
    keys = cells @ strides
    faces, shades, depths = [], [], []
    for axis, brightness in enumerate(_BRIGHTNESS):
        exposed = ~np.isin(keys + strides[axis], keys)
        corners = np.roll([[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]], axis, axis=1)
        faces.append((cells[exposed, None] + corners) @ projection[:, :2])
        shades.append(brightness * palette[domains[exposed] - 1])
        depths.append(cells[exposed] @ projection[:, 2])
    far_to_near = np.argsort(np.concatenate(depths), kind="stable")
    colours = np.concatenate(shades)[far_to_near]
    axes.add_collection(
        PolyCollection(
            list(np.concatenate(faces)[far_to_near]),
            facecolors=colours,
            edgecolors=0.8 * colours if box.max() <= 64 else colours,
            linewidths=0.2,
            rasterized=len(colours) > 20_000,
        )
    )
    axes.autoscale()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_title(title)
    axes.set_axis_off()
    _draw_triad(axes.inset_axes((-0.04, -0.04, 0.2, 0.2)), view)


def _draw_triad(axes: Axes, view: RealArray) -> None:
    for name, direction in zip("xyz", view[:, :2], strict=True):
        axes.plot([0, direction[0]], [0, direction[1]], color=GREY, linewidth=0.8)
        x, y = direction * (1 + 0.35 / np.hypot(*direction))
        axes.text(x, y, f"${name}$", ha="center", va="center")
    axes.set(xlim=(-1.1, 1.3), ylim=(-0.9, 1.5), aspect="equal")
    axes.set_axis_off()
