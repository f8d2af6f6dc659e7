#!/usr/bin/env python3
"""The processor time to R and T within 0.005, on one core: against DDSCAT, and against the RCWA package fmmax.

Each peer climbs its own ladder of resolutions, and is charged only for the first step that is within the tolerance.
aureole is timed twice: by that rule, and with its own refinement, which solves on several grids and states an error.
"""

import argparse
import os
import re
import resource
import subprocess
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

import numpy as np
from runs import AUREOLE, print_row, run, scratch_folder

TOLERANCE = 0.005
GRIDS = (8, 12, 16, 24, 32, 48, 64)


class Array(NamedTuple):
    """A square array under normal light: of spheres in vacuum, or of discs on glass. Lengths are in um."""

    diameter: float
    period: float
    wavelength: float
    m: complex
    exact: tuple[float, float] | None = None
    height: float | None = None

    @property
    def arguments(self) -> str:
        body = f"-shape cylinder {self.height / self.diameter} -substrate 1.45 -prop 0 0 -1" if self.height else ""
        lengths = f"-size {self.diameter} -period {self.period} {self.period} -lambda {self.wavelength}"
        return f"{body} {lengths} -m {self.m.real} {self.m.imag} -threads 1"


class Answer(NamedTuple):
    shares: tuple[float, float]
    seconds: float


# The exact values are from treams 0.4.7, to degree 10.
SPHERES = {
    "Glass spheres": Array(0.4, 0.5, 0.65, 1.5, (0.00901, 0.99099)),
    "Spheres of m = 2": Array(0.3, 0.45, 0.65, 2 + 0.02j, (0.02459, 0.88082)),
    "Silicon spheres": Array(0.2, 0.4, 0.69, 3.5 + 0.01j, (0.86001, 0.04472)),
    "Gold spheres": Array(0.16, 0.4, 0.55, 0.43 + 2.455j, (0.20060, 0.49481)),
}
DISCS = {
    "Silicon discs": Array(0.3, 0.5, 0.85, 3.65 + 0.005j, height=0.15),
    "Gold discs": Array(0.12, 0.3, 0.6, 0.25 + 3.07j, height=0.04),
}

PARAMETERS = """'A periodic array'
''
'NOTORQ'
'PBCGS2'
'GPFAFT'
'GKDLDR'
'NOTBIN'
''
{side} {side} {side}
''
'FRMFILPBC'
{period} {period} 1 'shape.dat'
1
'index'
''
0
0 0 0 0 0 0
''
1e-3
''
2000
''
{gamma}
''
1
''
{wavelength} {wavelength} 1 'LIN'
''
1
''
{radius} {radius} 1 'LIN'
''
(0,0) (1,0) (0,0)
2
''
1
''
0 0 1
0 0 1
0 0 1
''
0 0 0
''
2
11 21
''
'TFRAME'
1
0 0
"""


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def by_aureole(array: Array, options: str, repeats: int = 3) -> Answer:
    """The quickest of some runs."""
    times = []
    for _ in range(repeats):
        start = children_seconds()
        values = run([AUREOLE], f"{array.arguments} {options}").values
        times.append(children_seconds() - start)
    return Answer((values["R"], values["T"]), min(times))


def by_ddscat(program: str, array: Array, grid: int) -> Answer:
    """With a loose residual, and the cut-off of its sums that its manual advises."""
    cells = np.argwhere(np.sum((np.indices([grid] * 3) - (grid - 1) / 2) ** 2, axis=0) <= grid**2 / 4)
    spacing = array.diameter * (np.pi / 6 / len(cells)) ** (1 / 3)
    with scratch_folder() as work:
        heading = f"sphere\n{len(cells)}\n1 0 0\n0 1 0\n1 1 1\n0 0 0\nJA IX IY IZ ICOMP"
        rows = np.c_[1 : len(cells) + 1, cells, np.ones_like(cells)]
        np.savetxt(work / "shape.dat", rows, fmt="%d", header=heading, comments="")
        table = "".join(f"{wavelength} {array.m.real} {array.m.imag}\n" for wavelength in (0.1, 1, 10))
        (work / "index").write_text(f"constant\n1 2 3 0 0\nwave n k\n{table}")
        settings = {"period": array.period / spacing, "wavelength": array.wavelength, "radius": array.diameter / 2}
        (work / "ddscat.par").write_text(PARAMETERS.format(side=grid + 2, gamma=0.01, **settings))
        start = children_seconds()
        subprocess.run([program], cwd=work, check=True, capture_output=True)
        seconds = children_seconds() - start
        rows_of_orders = (work / "w000r000k000.sca").read_text().splitlines()[-2:]
    transmitted, reflected = (float(re.findall(r"\d\.\d+E[-+]\d+", row)[0]) for row in rows_of_orders)
    return Answer((reflected, transmitted), seconds)


def by_rcwa(array: Array, harmonics: int) -> Answer:
    """With its best vector formulation. Only the compiled solve is charged, and not the seconds of compiling it."""
    import fmmax  # type: ignore[import-not-found]
    import jax  # type: ignore[import-not-found]
    import jax.numpy as jnp  # type: ignore[import-not-found]

    lattice = fmmax.LatticeVectors(u=array.period * fmmax.X, v=array.period * fmmax.Y)
    expansion = fmmax.generate_expansion(lattice, harmonics, fmmax.Truncation.CIRCULAR)
    x = ((np.arange(256) + 0.5) / 256 - 0.5) * array.period
    pattern = np.where(np.hypot(x[:, None], x) < array.diameter / 2, array.m**2, 1)

    def solve(discs: jax.Array) -> tuple[jax.Array, jax.Array]:
        light, formulation = (jnp.asarray(array.wavelength), jnp.zeros(2)), fmmax.Formulation.JONES_DIRECT_FOURIER
        media = jnp.full((1, 1), 1 + 0j), discs, jnp.full((1, 1), 1.45**2 + 0j)
        layers = [fmmax.eigensolve_isotropic_media(*light, lattice, eps, expansion, formulation) for eps in media]
        matrix = fmmax.stack_s_matrix(layers, [jnp.asarray(thickness) for thickness in (0.0, array.height, 0.0)])
        wave = jnp.zeros((2 * expansion.num_terms, 1), complex).at[0, 0].set(1)
        incident, returned = fmmax.amplitude_poynting_flux(wave, matrix.s21 @ wave, layers[0])
        passed, _ = fmmax.amplitude_poynting_flux(matrix.s11 @ wave, 0 * wave, layers[2])
        return -returned.sum() / incident.sum(), passed.sum() / incident.sum()

    compiled = jax.jit(solve).lower(pattern).compile()
    start = time.process_time()
    reflected, transmitted = map(float, compiled(pattern))
    return Answer((reflected, transmitted), time.process_time() - start)


def random_target(seed: int) -> str:
    """Spheres, discs, a grating or bricks, by turns."""
    random = np.random.default_rng(seed)
    m = random.choice([1.5, 2, 2.5, 3.5])
    size = random.uniform(0.7, 1.4) / m * (0.8 if m < 2 else 1)
    period, height = size * random.uniform(1.1, 1.9), random.choice([0.4, 0.5, 0.75, 1])
    bodies = [
        f"-period {period} {period * random.choice([1, 1.2])}",
        f"-shape cylinder {height} -period {period} {period}",
        f"-shape box 1 {height} -period {period} {size}",
        f"-shape box 0.6 {height} -period {period} {period}",
    ]
    light = f"-lambda 1 -m {m} {random.choice([0, 0.01, 0.1])} -incidence {random.choice([180, 180, 160, 135])}"
    return f"{bodies[seed % 4]} -size {size} {light} {random.choice(['', '-substrate 1.5']) if seed % 4 else ''}"


def score_errors(seeds: range) -> None:
    """Default runs against the limit of the grids 40 and 64. The error bars were fitted on the seeds below 24."""
    errors, bars = [], []
    for target in map(random_target, seeds):
        default, *grids = (run([AUREOLE], f"{target} {grid}").record for grid in ("", "-grid 40", "-grid 64"))
        coarse, fine = (max(each["inputs"]["voxel_sides"]) for each in grids)
        for name in ("R_Y", "T_Y", "R_X", "T_X"):
            first, second = (each["quantities"][name] for each in grids)
            errors.append(abs(default["quantities"][name] - second - (second - first) / ((coarse / fine) ** 2 - 1)))
            bars.append(default["quantities"][f"{name}_error"])
    print_row(["Values", "Median error", "Largest error", "Within 0.005", "Within the stated error"], header=True)
    within = (int(np.sum(np.less_equal(errors, bound))) for bound in (TOLERANCE, bars))
    print_row([len(errors), float(np.median(errors)), max(errors), *within])


def race(name: str, array: Array, peer: Callable[[int], Answer], ladder: Iterable[int], patience: float) -> None:
    exact = array.exact or by_aureole(array, f"-refine {TOLERANCE / 5}", 1).shares

    def error(answer: Answer) -> float:
        return float(np.max(np.abs(np.subtract(answer.shares, exact))))

    def climb(solve: Callable[[int], Answer], resolutions: Iterable[int]) -> tuple[int, Answer]:
        for resolution in resolutions:
            answer = solve(resolution)
            if error(answer) <= TOLERANCE or answer.seconds > patience:
                break
        return resolution, answer

    refined = by_aureole(array, f"-refine {TOLERANCE}")
    grid, alone = climb(lambda grid: by_aureole(array, f"-grid {grid} -eps 3"), GRIDS)
    resolution, theirs = climb(peer, ladder)
    over = "" if error(theirs) <= TOLERANCE else "over "
    for way, ours in (("refined", refined), (f"grid {grid}", alone)):
        ratio = f"{over}{theirs.seconds / ours.seconds:.1f}"
        print_row([f"{name}, {way}", ours.seconds, error(ours), resolution, theirs.seconds, error(theirs), ratio])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ddscat", metavar="PATH")
    parser.add_argument("--rcwa", action="store_true", help="needs fmmax")
    parser.add_argument("--patience", type=float, default=8, help="a peer stops after a step of so many seconds")
    parser.add_argument("--errors", action="store_true", help="score the default's errors instead")
    options = parser.parse_args()
    if options.errors:
        return score_errors(range(100, 120))
    print_row(["Array", "aureole, s", "Error", "Resolution", "Peer, s", "Error", "Ratio"], header=True)
    for name, array in SPHERES.items() if options.ddscat else ():
        race(name, array, partial(by_ddscat, options.ddscat, array), GRIDS, options.patience)
    for name, array in DISCS.items() if options.rcwa else ():
        race(name, array, partial(by_rcwa, array), (50, 100, 200, 400, 800), options.patience)


if __name__ == "__main__":
    main()
