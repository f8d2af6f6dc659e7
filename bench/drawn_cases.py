"""Race aureole against ADDA on cases drawn at random, which no rule of the solver was fitted to.

The kinds take turns, so a larger count gives the same cases and more. Both programs solve ADDA's equations.
"""

import argparse
import itertools
import os
import random
import resource
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from runs import AUREOLE, Run, median_run, on_addas_equations, peer_run, print_row, run

GOAL = 6.0
SHORTEST_PEER_SECONDS = 0.05  # below this both programs only start and stop
AGREEMENT = 1e-3


class Drawer:
    """Draws the parts of a command line. `scale` multiplies every grid, and files go into `folder`."""

    def __init__(self, seed: int, scale: float, folder: Path) -> None:
        self.random, self.scale, self.folder = random.Random(seed), scale, folder

    def number(self, low: float, high: float) -> str:
        return f"{self.random.uniform(low, high):.3g}"

    def cells(self, low: int, high: int) -> int:
        return max(4, round(self.scale * self.random.randint(low, high)))

    def body(self, low: int = 24, high: int = 44) -> str:
        shapes = [
            f"ellipsoid {self.number(0.6, 1)} {self.number(0.7, 1.5)}",
            f"cylinder {self.number(0.5, 1.5)}",
            f"box {self.number(0.6, 1)} {self.number(0.6, 1.2)}",
            f"prism {self.random.choice([3, 5, 6, 7])} {self.number(0.5, 1.3)}",
            f"egg {self.number(0.6, 0.9)} {self.number(0.1, 0.3)}",
        ]
        return f"-shape {self.random.choice(shapes)} -grid {self.cells(low, high)}"

    def grain(self, low: int = 26, high: int = 40) -> str:
        """Overlapping balls, as a list of voxels with no symmetry."""
        side = self.cells(low, high)
        balls = [
            ([side * self.random.uniform(0.3, 0.7) for _ in range(3)], side * self.random.uniform(0.15, 0.3))
            for _ in range(9)
        ]
        voxels = [
            cell
            for cell in itertools.product(range(side), repeat=3)
            if any(sum((a - b) ** 2 for a, b in zip(cell, centre, strict=True)) < r * r for centre, r in balls)
        ]
        path = self.folder / f"grain{self.random.getrandbits(24):06x}.geom"
        path.write_text("".join(f"{x} {y} {z}\n" for x, y, z in voxels))
        return f"-shape read {path}"

    def index(self, highest: float = 1.7) -> str:
        return f"{self.number(1.15, highest)} {self.random.choice(['0', '0.002', '0.02', '0.1'])}"

    def turn(self) -> str:
        return f"-orient {self.number(0, 360)} {self.number(10, 170)} {self.number(0, 360)}"

    def solver(self) -> str:
        return f"-iter {self.random.choice(['qmr', 'qmr2', 'bicg', 'bicgstab', 'bcgs2'])}"


KINDS: dict[str, Callable[[Drawer], str]] = {
    "body": lambda d: f"{d.body()} -m {d.index()} {d.turn()}",
    "grain": lambda d: f"{d.grain()} -m {d.index(1.9)} {d.turn()}",
    "named-solver": lambda d: f"{d.body()} -m {d.index(1.5)} {d.solver()}",
    "named-solver-grain": lambda d: f"{d.grain()} -m {d.index(1.5)} {d.turn()} {d.solver()}",
    "plate": lambda d: f"-shape prism 6 {d.number(0.03, 0.15)} -grid {d.cells(60, 100)} -m {d.index(1.4)} {d.turn()}",
    "column": lambda d: f"-shape cylinder {d.number(4, 10)} -grid {d.cells(12, 20)} -m {d.index(1.4)} {d.turn()}",
    "metal": lambda d: (
        f"{d.body(14, 22)} -size {d.number(0.3, 0.9)} -m {d.number(0.2, 0.6)} {d.number(2, 3.3)} -prop 1 0 0"
    ),
    "dense": lambda d: f"{d.body(16, 26)} -m {d.number(2.2, 3.6)} {d.number(0.01, 0.2)} -pol fcd -int fcd",
    "coated": lambda d: f"-shape coated {d.number(0.3, 0.8)} -grid {d.cells(28, 44)} -m {d.index(1.4)} {d.index(2)}",
    "anisotropic": lambda d: f"{d.body()} -anisotr -m {d.index()} {d.index()} {d.index()} -pol fcd -int fcd",
    "substrate": lambda d: (
        f"-grid {d.cells(24, 40)} -size 6 -m {d.index()} -surf {d.number(3.05, 4)} {d.index(2)} "
        f"-prop {d.number(0, 1)} {d.number(0, 1)} -1"
    ),
    "beam": lambda d: f"{d.body()} -m {d.index()} -beam barton5 {d.number(6, 12)} -beam_center {d.number(0, 2)} 1 0",
    "far-field": lambda d: f"{d.grain()} -m {d.index(1.4)} {d.turn()} -asym -store_scat_grid",
    "force": lambda d: f"{d.body(16, 24)} -m {d.index(1.5)} -Cpr",
    "integrated": lambda d: f"{d.body(20, 32)} -m {d.index()} -int igt -pol igt_so",
    "stored-fields": lambda d: f"{d.body(32, 48)} -m {d.index(1.3)} -store_int_field -store_dip_pol",
    "average": lambda d: f"{d.grain(12, 16)} -m {d.index()} -orient avg",
    "average-fcd": lambda d: f"{d.body(10, 14)} -m {d.index()} -orient avg -pol fcd -int fcd",
}


def on_one_core(program: list[str], arguments: str) -> Run:
    """A run whose time is that of the processor, which other work on the machine disturbs less."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    result = run(program, arguments)
    result.seconds = used() - before
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adda", type=os.path.abspath, help="path of ADDA's sequential program")
    parser.add_argument("adda_mpi", type=os.path.abspath, nargs="?", help="path of its MPI program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--kind", action="append", choices=KINDS, help="repeatable; all by default")
    parser.add_argument("--scale", type=float, default=1, help="of every grid")
    parser.add_argument("--one-core", action="store_true", help="compare processor time on one thread")
    options = parser.parse_args()

    print_row(["Kind", "ADDA, s", "aureole, s", "Ratio", "Verdict", "Options"], header=True)
    ratios, failed = [], 0
    with tempfile.TemporaryDirectory() as folder:
        drawer = Drawer(options.seed, options.scale, Path(folder))
        for kind in itertools.islice(itertools.cycle(options.kind or KINDS), options.count):
            arguments = KINDS[kind](drawer)
            if options.one_core:
                peer = on_one_core([options.adda], arguments)
                ours = on_one_core([AUREOLE, "-threads", "1"], on_addas_equations(arguments))
            else:
                peer = peer_run(options.adda, options.adda_mpi, arguments)
                ours = median_run([AUREOLE], on_addas_equations(arguments))
            ratios.append(peer.seconds / ours.seconds)
            is_slow = ratios[-1] < GOAL and peer.seconds >= SHORTEST_PEER_SECONDS
            differs = abs(ours.values["Cext"] / peer.values["Cext"] - 1) > AGREEMENT
            failed += is_slow or differs
            verdict = "wrong" if differs else "slow" if is_slow else "ok"
            print_row([kind, peer.seconds, ours.seconds, ratios[-1], verdict, arguments.replace(f"{folder}/", "")])
    print(f"\n{failed} failed; geometric mean {statistics.geometric_mean(ratios):.3g}, least {min(ratios):.3g}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
