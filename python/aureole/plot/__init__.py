"""Pictures of whatever a run holds. From a shell: `python -m aureole.plot FOLDER`."""

import io
import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure, FigureBase
from matplotlib.layout_engine import ConstrainedLayoutEngine

from aureole.folder import load
from aureole.plot import curves, elements, fields, instruments, maps, multipoles, particle, sweeps
from aureole.plot.style import PANEL_INCHES, STYLE
from aureole.result import Result

__all__ = ["figures", "overview", "save"]

Drawing = Callable[[FigureBase], None]

_WIDE = "mueller"  # this picture has six plots, and takes a row of its own
_WIDE_INCHES = (2 * PANEL_INCHES[0], 1.3 * PANEL_INCHES[1])


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure only once pyplot has been used."""
        image = io.BytesIO()
        with matplotlib.style.context(STYLE):
            self.savefig(image, format="png", dpi=130)
        return image.getvalue()


def figures(
    run: Result | str | os.PathLike[str], *, unit: str = "µm", only: Sequence[str] = (), sheet: bool = False
) -> dict[str, Figure]:
    """A figure for each thing that a result or a run folder holds, by name.

    `unit` is the unit of the run's lengths, for the labels. `only` lists the pictures that are wanted, in order, and in
    a sweep it may name any scalar. With `sheet` they are put side by side in one figure, which is named "overview".
    """
    result = run if isinstance(run, Result) else load(run)
    drawings = _drawings(result, unit)
    scalars = sweeps.scalars_of(result) if result.swept else []
    for name in only:
        if name not in drawings and name not in scalars:
            others = ", and one for each scalar, such as Qext" if scalars else ""
            raise ValueError(f"there is no picture {name}; this run has {', '.join(drawings) or 'none'}{others}")
    chosen = {
        name: drawings.get(name) or partial(sweeps.draw_scalars, result, [name], None, unit)
        for name in only or drawings
    }
    with matplotlib.style.context(STYLE):
        if sheet and chosen:
            return {"overview": _figure(chosen)}
        return {name: _figure({name: drawing}) for name, drawing in chosen.items()}


def overview(result: Result, names: Sequence[str] = (), unit: str = "µm") -> Figure:
    """One sheet with these pictures, or with all but those of the solver's own progress."""
    drawings = list(_drawings(result, unit))
    names = names or [name for name in drawings if name not in ("convergence", "times")] or drawings
    if not names:
        raise ValueError("this result holds nothing to draw")
    return figures(result, unit=unit, only=names, sheet=True)["overview"]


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
    if result.voxels is not None and len(result.voxels):
        sides = result.record.get("inputs", {}).get("voxel_sides")
        drawings["particle"] = partial(particle.draw, result.voxels, sides, unit)
    if result.swept:
        drawings |= _sweep_drawings(result, unit)
    for name, key in fields.fields_of(result).items():
        drawings[name] = partial(fields.draw_field, result, key, unit)
    if "image" in result:
        differs = not np.allclose(result["image_Y"], result["image_X"], rtol=0, atol=0.05 * np.ptp(result["image"]))
        for ending in ["", *["_Y", "_X"] * differs, *["_P"] * ("image_P" in result)]:
            drawings["image" + ending.replace("_", "-")] = partial(
                instruments.draw_image, result, "image" + ending, unit
            )
    for key in instruments.scans_of(result):
        drawings[key] = partial(instruments.draw_scan, result, key, unit)
    if not result.swept:
        if "Csca_E1" in result:
            drawings["multipoles"] = partial(multipoles.draw, result, unit)
        if source := next((name for name in ("mueller", "ampl", "mueller_integr") if name in result), None):
            drawings["scattering"] = partial(curves.draw_scattering, result, source)
        if source := next((name for name in ("mueller_scatgrid", "ampl_scatgrid") if name in result), None):
            drawings["scattering_map"] = lambda panel: maps.draw_directions(result.table(source), panel)
    if "mueller" in result and "average_error" in result:  # which only random orientation has
        drawings["mueller"] = partial(elements.draw_elements, result, unit)
    if "expansion" in result and not result.swept:
        drawings["expansion"] = partial(elements.draw_expansion, result)
    if any(len(history) > 1 for history in result.residuals.values()):
        drawings["convergence"] = partial(curves.draw_convergence, result)
    if len(result.record.get("seconds", {})) > 1:
        drawings["times"] = partial(curves.draw_times, result.record["seconds"])
    return drawings


def _sweep_drawings(result: Result, unit: str) -> dict[str, Drawing]:
    groups: dict[str, tuple[Sequence[str], str | None]] = {}
    if "decay_total" in result:
        groups["decay"] = sweeps.DECAY_RATES, "Relative decay rate"
    if "R" in result:
        groups["powers"] = ("R", "T", "A"), "Share of the incident power"
        for polarization in "YX" if sweeps.differs_by_polarization(result, "T0") else "Y":
            groups[f"phase-{polarization}"] = [f"T0_phase_{polarization}"], "Phase of the transmitted wave"
    if "Cext" in result and "EELS" not in result:  # it lacks Cext if every point failed
        groups["spectrum"] = sweeps.CROSS_SECTIONS, "Cross section"
    if "Qext" in result and "eq_rad" in result.swept:
        groups["efficiency"] = ["Qext"], "Extinction efficiency"
    differ = any(sweeps.differs_by_polarization(result, name) for name in sweeps.CROSS_SECTIONS)
    for polarization in "YX" * differ + "P" * ("Cext_P" in result):
        names = [f"{name}_{polarization}" for name in sweeps.CROSS_SECTIONS]
        groups[f"spectrum-{polarization}"] = names, "Cross section"
    for name in sweeps.scalars_asked_for(result):
        key, label = sweeps.family_of(name)
        groups[key] = [*groups.get(key, ([], None))[0], name], label
    drawings: dict[str, Drawing] = {
        name: partial(sweeps.draw_scalars, result, *group, unit) for name, group in groups.items()
    }
    if source := next((name for name in ("mueller", "mueller_integr") if name in result), None):
        drawings["scattering"] = partial(sweeps.draw_scattering, result, source, unit)
    return drawings


def _figure(drawings: dict[str, Drawing]) -> Figure:
    plain = [drawing for name, drawing in drawings.items() if name != _WIDE]
    rows = math.ceil(len(plain) / 3)
    columns = math.ceil(len(plain) / max(rows, 1))
    wide_width, wide_height = _WIDE_INCHES if _WIDE in drawings else (0, 0)
    heights = [rows * PANEL_INCHES[1], wide_height]
    layout = ConstrainedLayoutEngine()
    figure = _NotebookFigure(figsize=(max(columns * PANEL_INCHES[0], wide_width), sum(heights)), layout=layout)
    above, below = figure.subfigures(2, height_ratios=heights, squeeze=False).flat if all(heights) else (figure, figure)
    if _WIDE in drawings:
        drawings[_WIDE](below)
    if len(plain) == 1:
        plain[0](above)
    elif plain:
        panels = above.subfigures(rows, columns, squeeze=False, wspace=0.05, hspace=0.03)
        for drawing, panel in zip(plain, panels.flat, strict=False):
            drawing(panel)
    for _ in range(3):  # with axes of a fixed aspect, one pass leaves labels outside the figure
        layout.execute(figure)
    return figure
