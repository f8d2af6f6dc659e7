"""Draws tiny problems with random options, and solves each in the plainest way and in others, which must agree.

test_differential.py runs the first few dozen. For more, give the first seed and a count:

    PYTHONPATH=build/python .venv/bin/python tests/differential.py 1000 500 [WAY ...]
"""

import contextlib
import random
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from conftest import AUREOLE, DATA, ROOT, mpirun

import aureole
from aureole.request import Request
from aureole.variables import stem_of

# No symmetry, preconditioner, single precision, block or warm start.
PLAINEST = "-sym no -iter qmr -init_field zero -eps 11 -maxiter 800 -threads 1 -backend cpu"

# The options of each way, its ranks, and the share of a result by which it may differ.
WAYS = {
    "default": ("", 1, 2e-3),
    "tight": ("-eps 9", 1, 2e-6),
    "threads": ("-threads 3", 1, 2e-3),
    "frugal": ("-opt mem", 1, 2e-3),
    "library": ("-fft library", 1, 2e-3),
    "baseline": ("-isa baseline", 1, 2e-3),
    "opencl": ("-backend opencl", 1, 2e-3),
    "mpi": ("-threads 1", 2, 2e-3),
    "messages": ("-threads 1 -exchange messages", 3, 2e-3),
}

INPUTS = DATA / "reference" / "inputs"
SHAPES = {  # with their numbers of domains
    "sphere": 1,
    "box": 1,
    "box 1 0.3": 1,
    "box 0.6 1.4": 1,
    "ellipsoid 1 1.5": 1,
    "ellipsoid 0.7 1.2": 1,
    "cylinder 0.5": 1,
    "capsule 0.6": 1,
    "plate 0.4": 1,
    "prism 3 0.8": 1,
    "prism 4 0.7": 1,
    "prism 6 1": 1,
    "egg 0.7 0.3": 1,
    "chebyshev 0.15 3": 1,
    "superellipsoid 1 0.8 0.5 1.5": 1,
    "bisphere 1.1": 1,
    "gaussian_sphere 0.15 3 3": 1,
    f"mesh {ROOT / 'examples' / 'octahedron.obj'}": 1,
    f"spheres {ROOT / 'examples' / 'aggregate.txt'}": 1,
    f"read {INPUTS / 'hook.geom'}": 1,
    "coated 0.6": 2,
    "coated 0.4 0.2 0 0": 2,
    "coated 0.4 0 0 0.2": 2,
    "coated 0.4 0.15 0.15 0": 2,
    "spherebox 0.7": 2,
    "biellipsoid 1 0.6 0.7 1 0.8": 2,
    "onion 0.7 0.4": 3,
}
INDICES = ["1.5 0", "1.33 0.01", "1.05 0", "1.7 0.6", "2.5 0.02", "0.75 0", "1.31 1e-6", "3.6 0.05", "0.5 2.4"]
SCHEMES = [
    "-scheme classic",
    "-boundary smooth",
    "-boundary filtered",
    "-boundary staircase",
    "-pol fcd -int fcd",
    "-pol igt_so -int igt_so -scat igt_so",
    "-pol cldr",
    "-pol rrc -scat fin",
]
DIRECTIONS = ["0 0 1", "0 0 -1", "1 0 0", "0 1 0", "1 0 2", "0 1 -1", "1 1 0", "1 2 -3", "-1 1 1"]
TURNS = ["0 0 30", "0 90 0", "90 0 0", "0 180 0", "45 0 0", "30 90 90", "0 40 0", "20 50 70"]
OUTPUTS = [
    "-asym",
    "-Cpr",
    "-torque",
    "-derived",
    "-by_domain",
    "-multipoles",
    "-scat_matr both",
    "-scat_plane",
    "-store_int_field",
    "-store_dip_pol",
    "-store_force",
    "-polarization 0.6 0 0 0.8",
    "-collect up 0.2 0.8",
    "-near_field plane y 0.1 {reach} 4",
    "-image dark 0.8 1.5 6",
    "-image hologram 0.7 1.5 6",
    "-gradient Cext wrt wavelength",
    "-gradient Cabs wrt materials",
    "-store_scat_grid -scat_grid_inp angles.dat",
]
FILES = {
    "orientations.txt": "0 0 0 1\n30 90 0 2\n10 50 200 1\n80 50 200 1\n",
    "angles.dat": "global_type=pairs\nN=3\npairs=\n20 10\n90 135\n160 300\n",
    "rule.dat": "".join(
        f"{angle}:\nmin=0\nmax={top}\nJmin=1\nJmax=1\neps=0\nequiv={str(top > 180).lower()}\nperiodic=true\n"
        for angle, top in [("alpha", 360), ("beta", 180), ("gamma", 360)]
    ),
}


def draw_particle(draw, size):
    shape = draw.choice(list(SHAPES))
    domains = SHAPES[shape]
    options = [f"-shape {shape}"]
    if not shape.startswith("read"):
        options.append(draw.choice([f"-grid {cells}" for cells in range(4, 8)] * 3 + ["-refine 0.05 0.05"]))
        change = draw.choice([f"-rotate {draw.choice(TURNS)}", "-rect_dip 1 1 1.5"] * 3 + ["-coat 0.4"] + [""] * 30)
        options.append(change)
        domains += change.startswith("-coat")
    kind = draw.random()
    if kind < 0.08:
        options.append("-anisotr -m " + " ".join(draw.choices(INDICES[:5], k=3 * domains)))
    elif kind < 0.14:  # a crystal with tilted axes, or a magneto-optic one
        xy, yx = draw.choice([("0.3 0", "0.3 0"), ("0 0.3", "0 -0.3")])
        options.append("-eps_tensor" + f" 2.2 0.1 {xy} 0 0 {yx} 2.2 0.1 0 0 0 0 0 0 3 0" * domains)
    else:
        options.append("-m " + " ".join(draw.choices(INDICES, k=domains)))
    return [*options, draw.choice(SCHEMES + [""] * 10), size]


def draw_surroundings(draw, size):
    substrate = draw.choice(["1.5 0", "1.5 0", "3.5 0.1", "0.3 3", "inf"]) + f" {draw.choice([0, 0.2]) * size:.3g}"
    period = f"{draw.choice([1.5, 2]) * size:.4g}"
    return draw.choice(
        [
            f"-substrate {substrate}",
            f"-substrate {substrate} -layers 0.7 2 0",
            f"-period {period} {period}",
            f"-period {period}",
            f"-period {period} {period} -substrate {substrate}",
            *[""] * 10,
        ]
    )


def draw_beam(draw, size):
    place = draw.choice(["0 0 {0}", "{0} 0 0", "0 {0} 0.1", "{0} {0} 0.3"]).format(f"{1.5 * size:.3g}")
    return draw.choice(
        [
            "-beam barton5 6",
            f"-beam lminus 6 {place}",
            f"-beam besselCS {draw.randint(0, 2)} 30",
            f"-beam dipole {place}",
            f"-beam focus 0.7 {draw.choice(['linear', 'circular', 'radial', 'azimuthal'])}",
            f"-beam focus 0.7 -scan plane z 0 {size} 2",
            "-beam condenser 0.2 0.5 1",
            f"-beam electron 100 {size} 0",
            *[""] * 12,
        ]
    )


def draw_problem(seed):
    """The options of a problem. They may exclude each other, and then every way must refuse them."""
    draw = random.Random(seed)
    size = draw.choice([0.03, 0.2, 0.6, 1.2, 2, 3])
    sizes = draw.choice(
        [
            f"-size {size} -lambda_range 5.5 7 {draw.choice([3, 9])}",
            f"-size_range {0.8 * size:.3g} {size} 5",
            f"-size_dist list {size / 3:.3g} 2 {size / 2:.3g} 1",
            *[f"-size {size}"] * 15,
        ]
    )
    is_sweep = sizes != f"-size {size}"
    surroundings = draw_surroundings(draw, size)
    directions = [f"-prop {each}" for each in DIRECTIONS]
    turns = [f"-orient {each}" for each in TURNS]
    if not is_sweep:  # together they take long
        turns += ["-orient list orientations.txt", "-orient avg rule.dat"] * 2 + ["-orient avg"] * 2
        turns += ["-orient horizontal 10 -elevation 30", "-orient spin 20 -elevation 0"]
    incidence = draw.choice(directions + ["-prop 0 0 -1"] * 6 if surroundings else directions + turns + [""] * 6)
    is_periodic, is_aligned = "-period" in surroundings, "-elevation" in incidence
    beam = "" if is_periodic or is_aligned or incidence == "-orient avg" else draw_beam(draw, size)
    outputs = [each.format(reach=size) for each in draw.sample(OUTPUTS, draw.randint(0, 1 if is_periodic else 3))]
    if incidence == "-orient avg":  # other outputs take hundreds of solves
        outputs = draw.sample(["-asym", "-Cpr", "-derived", "-by_domain", "-multipoles", "-expansion"], 2)
    elif is_aligned:
        outputs = []
    elif not is_sweep and not surroundings and draw.random() < 0.03:
        outputs.append("-store_tmatrix 2")
    angles = "" if "condenser" in beam or "electron" in beam else "-ntheta 6"
    return " ".join(filter(None, [*draw_particle(draw, sizes), surroundings, incidence, beam, *outputs, angles]))


def solve(options, solver=None):
    """How the run ended, and its results or else its message."""
    request = Request(options=[option.split() for option in re.split(r"(?:^| )-(?=[a-zA-Z])", options)[1:]])
    try:
        with warnings.catch_warnings(action="ignore", category=aureole.RunWarning):
            return "solved", (solver or aureole.Solver())._run(request, None)
    except aureole.NotConvergedError as error:
        return "unconverged", str(error)
    except aureole.Error as error:
        return "refused", str(error)


def solve_on_ranks(options, ranks):
    command = [*mpirun(ranks), AUREOLE, *options.split(), "-netcdf", "-quiet", "-dir", f"ranks{ranks}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    return ("solved", aureole.load(f"ranks{ranks}/results.nc")) if done.returncode == 0 else ("failed", done.stderr)


def least_scale(name, plain):
    """Results that may vanish by symmetry, or be small differences, are measured against a larger one of their kind."""
    variable = plain.variables[name]
    if stem_of(name) in ("g", "CD", "depolarization", "R", "T", "A"):
        return 1
    alike = (each for each in plain.variables.values() if each.units == variable.units and each.values.size)
    return 1e-2 * max(np.abs(np.nan_to_num(each.values)).max() for each in alike if each.axes == variable.axes)


def differences(found, plain, tolerance):
    for name, variable in plain.variables.items():
        if re.match("iterations|products|residual|solves|quadrature|.*_error", name) or not variable.values.size:
            continue
        if plain.errors and "voxel" in variable.axes:
            continue  # the ladders may end on different grids
        if name not in found:
            # Symmetry spares the second polarization, and with it the maps for unpolarized light.
            if not name.endswith("_X") and not (variable.values.ndim > 1 and f"{name}_Y" in found):
                yield f"{name} is missing"
            continue
        values, expected = found.variables[name].values, variable.values
        if "theta" in variable.axes:  # and half of the plane
            axis = variable.axes.index("theta")
            expected = expected.take(range(values.shape[axis]), axis)
        if values.shape != expected.shape or (np.isnan(values) != np.isnan(expected)).any():
            yield f"{name} has another shape, or other gaps"
            continue
        scale = max(np.abs(np.nan_to_num(expected)).max(), least_scale(name, plain))
        stated = np.abs(plain.errors.get(name, 0)).max()  # refinement solves only as far as that needs
        error = np.abs(np.nan_to_num(values - expected)).max() - stated
        if error > tolerance * scale:
            yield f"{name} is off by {error / scale:.1e} of {scale:.1e}"


def check(seed, ways, solver):
    """How the plainest way ended, and what the others got wrong. Those share a solver, which keeps what it can."""
    problem, faults = draw_problem(seed), []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, text in FILES.items():
            Path(name).write_text(text)
        ending, plain = solve(f"{problem} {PLAINEST}")
        if ending != "solved" and "needs a symmetric matrix" in plain:
            ending, plain = solve(f"{problem} {PLAINEST.replace('qmr', 'bcgs2')}")
        if ending == "refused" and solve(problem)[0] != ending:
            faults.append(f"seed {seed}: {problem}\n    only the plainest way is refused: {plain}")
        for way in ways if ending == "solved" else []:
            options, ranks, tolerance = WAYS[way]
            options = f"{problem} {options}".strip()
            own_ending, found = solve_on_ranks(options, ranks) if ranks > 1 else solve(options, solver)
            if wrong := "; ".join(differences(found, plain, tolerance)) if own_ending == "solved" else found:
                faults.append(f"seed {seed}, {way}: {options}\n    {wrong}")
    return ending, faults


def main(first, count, *ways):
    tally, solver = Counter(), aureole.Solver()
    for seed in range(int(first), int(first) + int(count)):
        ending, faults = check(seed, ways or ["default", list(WAYS)[1 + seed % 5]], solver)
        tally.update({ending: 1, "faults": len(faults)})
        for fault in faults:
            print(fault, flush=True)
    print(dict(tally))
    return tally["faults"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
