"""Measure errors against Mie theory beside ADDA, and print the tables of doc/accuracy.md."""

import argparse
import os
import statistics
from concurrent.futures import ThreadPoolExecutor

from runs import AUREOLE, Run, print_row, run

INDICES = [
    1.33 + 0.001j,
    1.55 + 0.01j,
    1.8 + 0.1j,
    1.95 + 0.79j,
    2.5 + 0.05j,
    3.5 + 0.02j,
    5 + 2.5j,
    0.5 + 2.3j,
    0.1 + 4j,
]
SIZES = [0.5, 1.5, 3, 6]  # |m| x
ADDA_FORMULATIONS = ["", "-pol fcd -int fcd", "-pol igt_so -int igt_so"]
KEYS = ("Qext", "Qabs")


def sphere(index: complex, size: float) -> str:
    return f"-m {index.real} {index.imag} -eq_rad {size / abs(index)} -scat_matr none"


def error(result: Run, exact: Run) -> float:
    """The worse of Qext and Qabs, in percent."""
    return max(100 * abs(result.values[key] / exact.values[f"{key}.Mie"] - 1) for key in KEYS)


def on_one_grid(adda: str) -> None:
    def compare(arguments: str) -> tuple[float, float, float]:
        ours = run([AUREOLE], f"{arguments} -grid 20 -scheme accurate -mie -threads 1")
        peers = [error(run([adda], f"{arguments} -grid 20 {extra}"), ours) for extra in ADDA_FORMULATIONS]
        return peers[0], min(peers), error(ours, ours)

    print_row(["m", *(f"\\|m\\|x = {size}" for size in SIZES)], header=True)
    rows = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for index in INDICES:
            rows += list(pool.map(compare, [sphere(index, size) for size in SIZES]))
            cells = (" / ".join(f"{float(f'{value:.2g}'):g}" for value in row) for row in rows[-len(SIZES) :])
            print_row([f"{index.real:g}+{index.imag:g}i", *cells])
    print("\nMedians:", " / ".join(f"{statistics.median(column):.2g}" for column in zip(*rows, strict=True)))


def signed_error(arguments: str) -> str:
    """The worse of Qext and Qabs in percent, and the iterations."""
    result = run([AUREOLE], f"{arguments} -mie -threads 1")
    worse = max((100 * (result.values[key] / result.values[f"{key}.Mie"] - 1) for key in KEYS), key=abs)
    return f"{worse:+.2g} ({result.record['convergence']['iterations']})"


def boundaries() -> None:
    """Where each boundary is the best, for the limits in model/scheme.cpp and on the filter's overshoot."""
    sizes = [0.3, 1.5, 2.8]
    print_row(["m", "Boundary", *(f"\\|m\\|x = {size}" for size in sizes)], header=True)
    for index in (2.5 + 0.05j, 3.5 + 0.02j, 5 + 2.5j, 6.5 + 0.5j, 9 + 1j, 10 + 10j, 0.3 + 4j, 0.5 + 8j, 1 + 12j):
        for boundary in ("staircase", "smooth", "filtered")[: 3 if index.real > index.imag else 2]:
            cells = [signed_error(f"{sphere(index, size)} -grid 20 -boundary {boundary}") for size in sizes]
            print_row([f"{index.real:g}+{index.imag:g}i", boundary, *cells])


def metals() -> None:
    """Across the permittivities at which model/laminate.cpp changes its damping."""
    losses = [0.2, 1, 4]
    print_row(["Re m²", *(f"Im m² = {loss}" for loss in losses)], header=True)
    for real in (-3, -4, -5, -6.5, -7.5, -8.5, -12, -20, -40):
        spheres = [sphere(complex(real, loss) ** 0.5, 1.5) for loss in losses]
        print_row([real, *(signed_error(f"{words} -grid 20 -boundary smooth") for words in spheres)])


def shapes() -> None:
    """Edges and thin parts, for the weights of a cut voxel's axes. The reference is a grid four times as fine."""
    print_row(["Shape", "Smooth", "Filtered"], header=True)
    for shape in ("box 0.83 0.61", "cylinder 0.4", "ellipsoid 1 0.3", "prism 3 0.5", "spheres aggregate.txt"):
        common = f"-shape {shape} -size 2 -m 1.9 0.3 -scat_matr none"
        exact = run([AUREOLE], f"{common} -grid 56 -boundary filtered").values["Qabs"]
        found = [
            run([AUREOLE], f"{common} -grid 14 -boundary {name}").values["Qabs"] for name in ("smooth", "filtered")
        ]
        print_row([shape, *(100 * (each / exact - 1) for each in found)])


def plot(adda: str, path: str) -> None:
    from matplotlib import pyplot

    grids = (12, 16, 24, 32, 40)
    figure, panels = pyplot.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
    for panel, (index, size) in zip(panels, [(1.55 + 0.01j, 6), (3.5 + 0.02j, 3), (0.5 + 2.3j, 1.5)], strict=True):
        arguments = [f"{sphere(index, size)} -grid {grid}" for grid in grids]
        ours = [run([AUREOLE], f"{words} -scheme accurate -mie -threads 1") for words in arguments]
        curves = {"aureole, accurate": ours}
        for name, extra in (("ADDA, default", ""), ("ADDA, fcd", ADDA_FORMULATIONS[1])):
            curves[name] = [run([adda], f"{words} {extra}") for words in arguments]
        for name, runs in curves.items():
            panel.semilogy(grids, [error(one, ours[0]) for one in runs], "o-", label=name)
        panel.set(title=f"m = {index.real:g}+{index.imag:g}i, |m|x = {size:g}", xlabel="voxels across", xticks=grids)
    panels[0].set_ylabel("error of Qext or Qabs, %")
    panels[0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adda", type=os.path.abspath, help="path of ADDA's sequential program")
    parser.add_argument("--only", choices=["grid", "boundaries", "metals", "shapes", "plot"])
    parser.add_argument("--picture", default="accuracy.png")
    options = parser.parse_args()
    if options.only in (None, "grid"):
        on_one_grid(options.adda)
    for name, table in {"boundaries": boundaries, "metals": metals, "shapes": shapes}.items():
        if options.only in (None, name):
            table()
    if options.only in (None, "plot"):
        plot(options.adda, options.picture)


if __name__ == "__main__":
    main()
