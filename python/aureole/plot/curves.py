"""Quantities against one variable: the angle, the iteration, the phase of the run."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator, NullFormatter

from aureole.plot.style import COLOURS, DASHES, GREY
from aureole.result import Result
from aureole.table import RealArray, Table


def first_mueller_elements(table: Table) -> tuple[RealArray, RealArray]:
    """S11 and S12, from a table of either matrix (Bohren and Huffman, Eq. 3.16)."""
    if "s11" in table:
        return table["s11"], table["s12"]
    s1, s2, s3, s4 = np.abs(table.complex_stack("s1", "s2", "s3", "s4").T) ** 2
    return (s1 + s2 + s3 + s4) / 2, (s2 - s1 + s4 - s3) / 2


def mark_angles(axes: Axes, degrees: RealArray) -> None:
    axes.set_xlabel(r"Scattering angle $\theta$ (deg)")
    if np.ptp(degrees) >= 180:
        axes.set_xticks(np.arange(0, degrees.max() + 1, 30 if np.ptp(degrees) < 270 else 60))


def _phase_function_per_s11(result: Result) -> float | None:
    """4 pi/(k^2 Csca), which makes the mean over all directions 1; None where the run does not tell Csca."""
    inputs = result.record.get("inputs", {})
    if inputs.get("beam") != "plane" or "substrate" in inputs or "Cext" not in result:
        return None
    k, volume = 2 * math.pi / inputs["wavelength"], 4 / 3 * math.pi * inputs["equivalent_radius"] ** 3
    scattering = result["Cext"] - result["Cabs"]
    # Cext is the imaginary part of a sum of about k V, so for a small particle the difference is lost in its error.
    if not scattering > 100 * inputs["tolerance"] * max(result["Cext"], k * volume):
        return None
    return float(4 * math.pi / (k**2 * scattering))


def draw_scattering(result: Result, name: str, panel: FigureBase) -> None:
    """The phase function, and below it the degree of linear polarization for unpolarized light."""
    above, below = panel.subplots(2, sharex=True, height_ratios=(2, 1))
    theta, (s11, s12) = result.theta(name), first_mueller_elements(result.table(name))
    factor = _phase_function_per_s11(result)
    marker = "o" if len(theta) < 20 else ""
    above.plot(theta, (factor or 1) * s11, color=COLOURS[0], marker=marker)
    if s11.max() > 10 * s11.min():
        above.set_yscale("log", nonpositive="mask")
        above.yaxis.set_minor_formatter(NullFormatter())
        shown = (factor or 1) * s11[s11 > 1e-12 * s11.max()]  # the rest is rounding, at an exact node
        above.set_ylim(10 ** np.floor(np.log10(shown.min())), 1.5 * shown.max())
    else:
        above.set_ylim(0, 1.1 * (factor or 1) * s11.max() or 1)
    ratio = -s12 / np.where(s11 > 0, s11, np.nan)
    if name != "ampl" and f"{name}_error" in result.tables:
        error, s12_error = first_mueller_elements(result.table(f"{name}_error"))
        spread = (s12_error + np.abs(ratio) * error) / np.where(s11 > 0, s11, np.nan)
        below.fill_between(theta, ratio - spread, ratio + spread, color="#f2cfb3", linewidth=0)
        low, high = (factor or 1) * np.array([np.maximum(s11 - error, 1e-6 * s11), s11 + error])
        above.fill_between(theta, low, high, color="#b3d5e8", linewidth=0, label="estimated error")
        above.legend()
    above.set_ylabel("Phase function" if factor else "$S_{11}$")
    below.axhline(0, color=GREY, linewidth=0.5)
    below.plot(theta, ratio, color=COLOURS[1], marker=marker)
    below.set(ylabel="$-S_{12}/S_{11}$", ylim=(-1.08, 1.08), xmargin=0)
    above.set_xmargin(0)
    mark_angles(below, theta)
    panel.align_ylabels()


def draw_convergence(result: Result, panel: FigureBase) -> None:
    axes = panel.subplots()
    for (polarization, history), colour, dashes in zip(result.residuals.items(), COLOURS, DASHES, strict=False):
        axes.plot(history, color=colour, linestyle=dashes, label=f"polarization {polarization}")
    if tolerance := result.record.get("inputs", {}).get("tolerance"):
        axes.axhline(tolerance, color=GREY, linestyle=":", linewidth=0.8, label="tolerance")
    axes.set_yscale("log", nonpositive="mask")
    axes.set(xlabel="Iteration", ylabel="Relative residual norm", xmargin=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=(1, 2, 5, 10)))
    axes.legend()


def draw_times(seconds: dict[str, float], panel: FigureBase) -> None:
    axes = panel.subplots()
    factor, unit = (1e3, "ms") if seconds["total"] < 1 else (1.0, "s")
    times = {name.replace("_", " "): factor * time for name, time in seconds.items() if name != "total" and time > 0}
    bars = axes.barh(list(times), list(times.values()), color=COLOURS[0])
    axes.bar_label(bars, [f"{time / sum(times.values()):.1%}" for time in times.values()], padding=2, fontsize=7)
    axes.invert_yaxis()
    axes.set(xlabel=f"Time ({unit}), of {factor * seconds['total']:.4g} {unit} in all", xmargin=0.2)
    axes.spines[["top", "right"]].set_visible(False)
