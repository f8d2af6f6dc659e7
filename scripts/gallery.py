"""Runs entries of doc/gallery.md, prints their numbers, and draws their pictures into doc/gallery.

It needs the program on PATH and the package on PYTHONPATH. tests/test_manual.py checks the page with `compare`.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import aureole
from aureole import Result
from aureole.plot.style import COLOURS, PANEL_INCHES, STYLE

ROOT = Path(__file__).resolve().parent.parent

Row = list[Any]


@dataclass(frozen=True)
class Entry:
    """A section of the page. Its name is that of its run folder and of its picture."""

    language: str
    script: str
    heading: list[str]
    rows: list[Row]


def read_entries() -> dict[str, Entry]:
    entries = {}
    for section in (ROOT / "doc" / "gallery.md").read_text().split("\n## ")[1:]:
        ((language, script),) = re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)
        (name,) = re.findall(r"\(gallery/(\w+)\.png\)", section)
        heading, _, *lines = (line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("|"))
        rows = [[cell if cell.isalpha() else float(cell) for cell in line] for line in lines]
        entries[name] = Entry(language, script, heading, rows)
    return entries


def at(result: Result, name: str, **place: float) -> Any:
    return result.to_xarray()[name].sel(place, method="nearest").values


def polarization_efficiency(result: Result) -> Any:
    return (result.to_xarray()["Qext_X"] - result.to_xarray()["Qext_Y"]) / 2


def measure_dust(result: Result, row: Row) -> Row:
    place = {"wavelength": row[0], "incidence": row[1]}
    return [at(result, "Qext", **place), polarization_efficiency(result).sel(place).values]


def measure_pair(result: Result, row: Row) -> Row:
    matrix = 4 * np.pi / result["Csca"] * at(result, "mueller", theta=row[0])
    return [matrix[0, 0], matrix[1, 1], matrix[0, 1]]


def measure_board(result: Result, row: Row) -> Row:
    (order,) = np.flatnonzero((result["order_number"] == row[:2]).all(axis=1))
    return [result["order_efficiency_Y"][1, order]]


# What an entry gives for a row of its table, where the headings do not simply name an axis and results along it.
MEASURES: dict[str, Callable[[Result, Row], Row]] = {
    "dust": measure_dust,
    "pair": measure_pair,
    "board": measure_board,
    "trap": lambda result, row: [result[name]["xyz".index(row[0])] for name in ("trap_center_Y", "stiffness_Y")],
    "cloud": lambda result, row: [result["MEC"], result["albedo"], result["g"][2], result["lidar_ratio"]],
    "eels": lambda result, row: [at(result, name, scan_x=row[0], scan_y=0)[0] for name in ("scan_EELS", "scan_CL")],
    "cell": lambda result, row: [at(result, "image", image_x=row[0], image_y=row[1])],
}


def compare(name: str, entry: Entry, result: Result) -> Iterator[tuple[float, float, float | None]]:
    """For each of aureole's numbers in the table: what the run gave, what the page says, and any reference."""
    columns = [i for i, title in enumerate(entry.heading) if title == "aureole" or title.startswith("`")]
    for row in entry.rows:
        if name in MEASURES:
            found = MEASURES[name](result, row)
        else:
            axis = entry.heading[0].lower()
            place = {axis: row[0]} if np.ndim(result[axis]) else {}
            found = [at(result, entry.heading[i].split("`")[1], **place) for i in columns]
        for value, i in zip(found, columns, strict=True):
            yield float(value), row[i], row[i - 1] if entry.heading[i] == "aureole" else None


def panels(count: int) -> tuple[Figure, Any]:
    figure = Figure(figsize=(count * PANEL_INCHES[0], PANEL_INCHES[1]), layout="constrained")
    return figure, figure.subplots(1, count)


def draw_dust(result: Result, rows: list[Row]) -> Figure:
    figure, axes = panels(2)
    curves = {"Q_{ext}": result.to_xarray()["Qext"], "Q_{pol}": polarization_efficiency(result)}
    for panel, (label, curve), column in zip(axes, curves.items(), (2, 4), strict=True):
        for wavelength, colour in zip(result["wavelength"], COLOURS, strict=False):
            panel.plot(result["incidence"], curve.sel(wavelength=wavelength), color=colour, label=f"{wavelength:g} µm")
        panel.plot([row[1] for row in rows], [row[column] for row in rows], "ko", label="Published")
        panel.set(xlabel="Angle to the axis (deg)", ylabel=f"${label}$", xticks=range(0, 91, 30))
    axes[0].legend()
    return figure


def draw_pair(result: Result, rows: list[Row]) -> Figure:
    figure, (left, right) = panels(2)
    matrix, table = 4 * np.pi / result["Csca"] * result["mueller"], np.array(rows, dtype=float)
    left.semilogy(result["theta"], matrix[:, 0, 0], color=COLOURS[0], label="aureole")
    left.semilogy(table[:, 0], table[:, 1], "ko", label="Published")
    right.plot(result["theta"], -matrix[:, 0, 1] / matrix[:, 0, 0], color=COLOURS[0])
    right.plot(table[:, 0], -table[:, 5] / table[:, 1], "ko")
    for panel, label in ((left, "$F_{11}$"), (right, "$-F_{12} / F_{11}$")):
        panel.set(xlabel="Scattering angle (deg)", ylabel=label, xticks=range(0, 181, 30))
    left.legend()
    return figure


def draw_board(result: Result, rows: list[Row]) -> Figure:
    figure, panel = panels(1)
    orders = [f"{row[0]:g}, {row[1]:g}" for row in rows]
    panel.bar(orders, [measure_board(result, row)[0] for row in rows], color=COLOURS[4], label="aureole")
    panel.plot(orders, [row[2] for row in rows], "ko", label="Published")
    panel.set(xlabel="Transmitted order m, n", ylabel="Efficiency")
    panel.legend()
    return figure


def draw_drop(result: Result, rows: list[Row]) -> Figure:
    figure, axes = panels(2)
    for panel, name in zip(axes, ("ZDR", "LDR"), strict=True):
        panel.plot(result["elevation"], result[name], "o-", color=COLOURS[0])
        panel.set(xlabel="Elevation (deg)", ylabel=f"{name} (dB)", xticks=range(0, 91, 30))
    return figure


def draw_slope(result: Result, rows: list[Row]) -> Figure:
    figure, panel = panels(1)
    steps = 0.4 * np.ptp(result["size"][:2]) * np.array([[-1], [1]])
    panel.plot(result["size"] + steps, result["Qext"] + steps * result["dQext_dsize"], color=COLOURS[1])
    panel.plot(result["size"], result["Qext"], "o", color=COLOURS[0])
    panel.set(xlabel="Size (µm)", ylabel="$Q_{ext}$")
    return figure


DRAWINGS = {"dust": draw_dust, "pair": draw_pair, "board": draw_board, "drop": draw_drop, "slope": draw_slope}
# The others are pictures of aureole.plot.
PICTURES = {
    "discs": ("powers", "phase-Y"),
    "rod": ("particle", "spectrum-X"),
    "darkfield": ("Ccollect",),
    "soot": ("particle", "scattering"),
    "trap": ("scan_force",),
    "cloud": ("scattering",),
    "eels": ("scan_EELS", "scan_CL"),
    "cell": ("image",),
}


def save_picture(name: str, entry: Entry, result: Result) -> None:
    path = ROOT / "doc" / "gallery" / f"{name}.png"
    with matplotlib.style.context(STYLE):
        figure = DRAWINGS[name](result, entry.rows) if name in DRAWINGS else result.plot(*PICTURES[name])
        figure.savefig(path, dpi=110)
    Image.open(path).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(path, optimize=True)


def main() -> None:
    entries = read_entries()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(entries)}; by default all")
    parser.add_argument("--folder", type=Path, help="keep the runs here, and use those that are here already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if not (folder / "examples").exists():
            (folder / "examples").symlink_to(ROOT / "examples")
        for name in options.names or entries:
            entry = entries[name]
            if not (folder / name).exists():
                program = sys.executable if entry.language == "python" else "sh"
                subprocess.run(program, input=entry.script, cwd=folder, text=True, check=True, stdout=subprocess.PIPE)
            result = aureole.load(folder / name)
            print(name, *(f"{found:.4g}" for found, _, _ in compare(name, entry, result)))
            save_picture(name, entry, result)


if __name__ == "__main__":
    main()
