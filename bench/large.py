"""Measure the band-limited scheme on particles several wavelengths across, and print the tables of doc/accuracy.md."""

import argparse
import functools
import os
import re
import resource
import runpy
import shlex
import subprocess
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from runs import AUREOLE, ROOT, print_row, run, scratch_folder

MIE = runpy.run_path(str(ROOT / "tests" / "mie.py"))
ANGLES = np.arange(181)
WEIGHTS = np.sin(np.radians(ANGLES))
REFERENCE_DENSITY = 14  # voxels per wavelength in the material, where there is no Mie theory


@dataclass(frozen=True)
class Particle:
    shape: str
    index: complex
    size: float
    light: str

    def arguments(self, density: float) -> str:
        material = f"-m {self.index.real} {self.index.imag} -dpl {density * self.index.real}"
        return f"-shape {self.shape} -eq_rad {self.size} {material} -prop {self.light}"

    def __str__(self) -> str:
        return f"{self.shape}, m = {self.index.real:g}+{self.index.imag:g}i, x = {self.size:g}"


@dataclass
class Answer:
    extinction: float
    absorption: float
    pattern: NDArray[np.float64]
    cpu_seconds: float = 0


# The filter's taps were fitted to these, at 4, 4.4 and 5 voxels per wavelength.
FITTED = [
    Particle("sphere", 1.33 + 0.003j, 14, "1 2 3"),
    Particle("sphere", 1.5 + 0.01j, 11, "0 0 1"),
    Particle("sphere", 1.7 + 0.03j, 9, "3 1 1"),
    Particle("sphere", 1.1 + 0.002j, 17, "1 0 2"),
    Particle("box 0.83 1.27", 1.45 + 0.005j, 9, "1 2 4"),
    Particle("prism 5 0.7", 1.6 + 0.02j, 9, "2 1 1"),
    Particle("cylinder 1.43", 1.33 + 0.002j, 11, "0 1 3"),
    Particle("prism 6 0.31", 1.4 + 0.004j, 10, "1 0.5 3"),
]
INDICES = [1.05 + 0.001j, 1.33 + 0.003j, 1.55 + 0.01j, 1.78 + 0.02j, 2 + 0.03j]
RACED = [Particle("sphere", 1.31 + 0.002j, 16, "0 0 1"), Particle("prism 6 1", 1.55 + 0.01j, 10, "3 5 8")]


def solve(program: str, arguments: str) -> Answer:
    """For unpolarized light. ADDA and aureole write the same files."""
    with scratch_folder() as work:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        words = [program, *shlex.split(arguments), "-ntheta", "180", "-dir", "out"]
        subprocess.run(words, cwd=work, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        text = "".join(path.read_text() for path in work.glob("out/CrossSec-[XY]"))
        extinction, absorption = (
            float(np.mean([float(value) for value in re.findall(rf"^{name}\t= (\S+)", text, re.MULTILINE)]))
            for name in ("Qext", "Qabs")
        )
        pattern = np.loadtxt(work / "out" / "mueller", skiprows=1)[: len(ANGLES), 1]
    return Answer(extinction, absorption, pattern, sum(after[:2]) - sum(before[:2]))


def ours(particle: Particle, density: float, boundary: str = "filtered") -> Answer:
    return solve(AUREOLE, f"{particle.arguments(density)} -boundary {boundary} -threads 1 -backend cpu")


@functools.cache
def truth(particle: Particle) -> Answer:
    if particle.shape != "sphere":
        return ours(particle, REFERENCE_DENSITY)
    extinction, absorption = MIE["efficiencies"](particle.index, particle.size)
    return Answer(extinction, absorption, MIE["pattern"](particle.index, particle.size, ANGLES))


def errors(particle: Particle, found: Answer) -> NDArray[np.float64]:
    """In percent: of Qext, of Qabs, and the mean over all directions of that of S11."""
    exact = truth(particle)
    pattern = np.average(abs(found.pattern / exact.pattern - 1), weights=WEIGHTS)
    return 100 * np.abs([found.extinction / exact.extinction - 1, found.absorption / exact.absorption - 1, pattern])


def typical_errors(particles: list[Particle], density: float) -> NDArray[np.float64]:
    """Their root mean square."""
    return np.asarray(np.sqrt(np.mean([errors(each, ours(each, density)) ** 2 for each in particles], axis=0)))


def short(values: NDArray[np.float64]) -> str:
    return " / ".join(f"{float(f'{value:.2g}'):g}" for value in values)


def fitted() -> None:
    print_row(["Voxels per wavelength", "Qext / Qabs / S11"], header=True)
    for density in (4, 4.4, 5, 7):
        print_row([density, short(typical_errors(FITTED, density))])


def convergence() -> None:
    densities = [4, 5, 7, 10]
    print_row(["m", *densities, "Order"], header=True)
    for index in INDICES:
        lights = {13: "1 2 3", 15: "1 0 2", 17: "0 0 1", 19: "0 0 1"}  # by |m| x
        spheres = [Particle("sphere", index, size / index.real, light) for size, light in lights.items()]
        table = np.array([typical_errors(spheres, density) for density in densities])
        orders = -np.polyfit(np.log(densities), np.log(table), 1)[0]
        print_row([f"{index.real:g}+{index.imag:g}i", *map(short, table), short(orders)])


def iterations() -> None:
    print_row(["Particle", "Iterations"], header=True)
    for size in (25, 50, 100):
        for shape, index, light in (("sphere", 1.31 + 0.001j, "0 0 1"), ("prism 6 1", 1.31 + 0j, "1 2 3")):
            particle = Particle(shape, index, size, light)
            record = run([AUREOLE], f"{particle.arguments(5)} -boundary filtered -eps 3").record
            print_row([particle, record["convergence"]["iterations"]])


def beside_adda(adda: str, picture: str) -> None:
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(1, len(RACED), figsize=(9, 3.4), sharey=True, layout="constrained")
    print_row(["Particle", "Program", "Voxels per wavelength", "Qext / Qabs / S11", "Seconds"], header=True)
    for panel, particle in zip(panels, RACED, strict=True):
        curves = {"aureole": {density: ours(particle, density) for density in (4, 5, 7, 10)}}
        for name, extra in (("ADDA, default", ""), ("ADDA, fcd", "-pol fcd -int fcd")):
            curves[name] = {density: solve(adda, f"{particle.arguments(density)} {extra}") for density in (7, 10, 14)}
        for name, answers in curves.items():
            found = [errors(particle, answer) for answer in answers.values()]
            seconds = [answer.cpu_seconds for answer in answers.values()]
            panel.loglog(seconds, [each[2] for each in found], "o-", label=name)
            for density, each, time in zip(answers, found, seconds, strict=True):
                print_row([particle, name, density, short(each), time])
        panel.set(title=str(particle), xlabel="time on one core, s")
    panels[0].set_ylabel("mean error of S11, %")
    panels[0].legend(frameon=False)
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adda", type=os.path.abspath, nargs="?", help="path of ADDA's sequential program")
    parser.add_argument("--only", choices=["fitted", "convergence", "iterations", "adda"])
    parser.add_argument("--picture", default="large.png")
    options = parser.parse_args()
    if options.only == "adda" and not options.adda:
        parser.error("--only adda needs the path of ADDA's program")
    for name, table in {"fitted": fitted, "convergence": convergence, "iterations": iterations}.items():
        if options.only in (None, name):
            table()
            print()
    if options.adda and options.only in (None, "adda"):
        beside_adda(options.adda, options.picture)


if __name__ == "__main__":
    main()
