"""The multipoles' parts of the scattering at one wavelength."""

import itertools

import numpy as np
from matplotlib.figure import FigureBase

from aureole.plot.style import COLOURS, unit_text
from aureole.result import Result
from aureole.variables import ERROR

_WIDEST_LINEAR = 100  # a larger ratio of the parts gets a logarithmic scale
_DEEPEST = 1e-8  # of the largest part; what lies below vanishes by symmetry


def draw(result: Result, unit: str, panel: FigureBase) -> None:
    """Bars by degree, the electric beside the magnetic."""
    axes = panel.subplots()
    degrees = list(itertools.takewhile(lambda degree: f"Csca_E{degree}" in result, itertools.count(1)))
    parts = []
    for kind, shift, colour in zip(("electric", "magnetic"), (-0.2, 0.2), COLOURS, strict=False):
        names = [f"Csca_{kind[0].upper()}{degree}" for degree in degrees]
        values = [result[name] for name in names]
        errors = [result[name + ERROR] for name in names] if names[0] + ERROR in result else None
        axes.bar(np.add(degrees, shift), values, 0.4, yerr=errors, color=colour, label=kind, error_kw={"lw": 0.7})
        parts += values
    if 0 < _WIDEST_LINEAR * min(parts) < max(parts):
        axes.set(yscale="log", ylim=(max(0.3 * min(parts), _DEEPEST * max(parts)), 2 * max(parts)))
    axes.set(xlabel="Degree", xticks=degrees, ylabel="Scattering" + unit_text(result.variables["Csca_E1"].units, unit))
    axes.legend()
