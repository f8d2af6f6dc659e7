"""Pictures of whatever a run holds. From a shell: `python -m aureole.plot FOLDER`."""

import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure, FigureBase
from matplotlib.layout_engine import ConstrainedLayoutEngine

from aureole.folder import load
from aureole.plot import curves, maps, particle
from aureole.plot.style import PANEL_INCHES, STYLE
from aureole.result import Result

__all__ = ["figures", "save"]

Drawing = Callable[[FigureBase], None]


def figures(
    run: Result | str | os.PathLike[str], *, unit: str = "µm", only: Sequence[str] = (), sheet: bool = False
) -> dict[str, Figure]:
    """A figure for each thing that a result or a run folder holds, by name.

    unit: that of the run's lengths, for the labels.
    only: the names of the pictures wanted, in order; by default all.
    sheet: put them side by side in one figure, named "overview".
    """
    drawings = _drawings(run if isinstance(run, Result) else load(run), unit)
    unknown = [name for name in only if name not in drawings]
    if unknown:
        raise ValueError(f"there is no picture {unknown[0]}; this run has {', '.join(drawings) or 'none'}")
    chosen = {name: drawings[name] for name in only or drawings}
    with matplotlib.style.context(STYLE):
        if sheet and chosen:
            return {"overview": _figure(list(chosen.values()))}
        return {name: _figure([drawing]) for name, drawing in chosen.items()}


def save(
    pictures: dict[str, Figure], folder: str | os.PathLike[str], suffix: str = "png", dpi: float = 300
) -> list[Path]:
    """Writes each figure to a file of its name, in the format of the suffix, and returns the paths."""
    paths = [Path(folder, f"{name}.{suffix}") for name in pictures]
    with matplotlib.style.context(STYLE):
        for path, figure in zip(paths, pictures.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(path, dpi=dpi)
    return paths


def _drawings(result: Result, unit: str) -> dict[str, Drawing]:
    drawings: dict[str, Drawing] = {}
    tables = {name: table for name, table in result.tables.items() if len(table)}
    if result.voxels is not None and len(result.voxels):
        sides = result.record.get("inputs", {}).get("voxel_sides")
        drawings["particle"] = partial(particle.draw, result.voxels, sides, unit)
    for name, table in tables.items():
        if name.startswith(("NearField", "IntField")):
            drawings[name] = partial(maps.draw_field, table, name[-1], unit)
    if source := next((name for name in ("mueller", "ampl", "mueller_integr") if name in tables), None):
        drawings["scattering"] = partial(curves.draw_scattering, result, source)
    if grid := tables.get("mueller_scatgrid") or tables.get("ampl_scatgrid"):
        drawings["scattering_map"] = partial(maps.draw_directions, grid)
    if "spectrum" in tables:
        drawings["spectrum"] = partial(curves.draw_spectrum, tables["spectrum"], unit)
    if any(len(history) > 1 for history in result.residuals.values()):
        drawings["convergence"] = partial(curves.draw_convergence, result)
    if len(result.record.get("seconds", {})) > 1:
        drawings["times"] = partial(curves.draw_times, result.record["seconds"])
    return drawings


def _figure(drawings: list[Drawing]) -> Figure:
    rows = math.ceil(len(drawings) / 3)
    columns = math.ceil(len(drawings) / rows)
    layout = ConstrainedLayoutEngine()
    figure = Figure(figsize=(columns * PANEL_INCHES[0], rows * PANEL_INCHES[1]), layout=layout)
    if len(drawings) == 1:
        drawings[0](figure)
    else:
        panels = figure.subfigures(rows, columns, squeeze=False, wspace=0.05, hspace=0.03)
        for drawing, panel in zip(drawings, panels.flat, strict=False):
            drawing(panel)
    for _ in range(3):  # with axes of a fixed aspect, one pass leaves labels outside the figure
        layout.execute(figure)
    return figure
