"""The look of the pictures: one column of a journal wide, and legible to colour-blind readers and in grey."""

from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize

from aureole.table import RealArray

PANEL_INCHES = (3.4, 2.8)
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#56b4e9", "#cc79a7")  # Okabe and Ito's palette
VOXEL_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2")  # light, to be shaded
DASHES = ("-", "--", "-.")
GREY = "0.45"
COLOUR_MAP = "inferno"

STYLE: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-4, 5),
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "pdf.fonttype": 42,  # TrueType, as publishers ask
    "ps.fonttype": 42,
}


def colour_scale(values: RealArray) -> Normalize:
    """Logarithmic if the values span much, and then not stretched by the few that lie at a node of the field."""
    positive = values[np.isfinite(values) & (values > 0)]
    if len(positive) == 0:
        return Normalize(0, 1)
    low, high = max(np.percentile(positive, 0.5), 1e-8 * positive.max()), positive.max()
    return LogNorm(low, high) if high > 30 * low else Normalize(positive.min(), high)


def unit_text(units: str, unit: str, form: str = " ({})") -> str:
    """A result's units for a label, with `unit` as that of lengths. Nothing for a plain number."""
    text = "deg" if units == "degree" else units.replace("um", unit).replace("^2", "$^2$").replace("^3", "$^3$")
    return "" if units in ("", "1") else form.format(text)
