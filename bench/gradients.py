"""What a gradient costs: beside the value alone, and beside torchGDM.

    PYTHONPATH=build/python python bench/gradients.py [--peer]

Times are of the processor, on one thread. `--peer` needs `pip install torchgdm`, 6 GB and many minutes.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from runs import print_row

import aureole

CELLS, STEP, WAVELENGTH, INDEX, INCIDENCE = (15, 20, 10), 0.02, 0.6, 2 + 0.1j, 30  # um and degrees


def least_time(work: Callable[[], Any], repeats: int = 3) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def cost_cases() -> dict[str, tuple[dict[str, Any], str, str]]:
    """The keywords, the result and the input. Only the sphere has a symmetry that spares the adjoint solve."""
    rough = 1.5 + np.random.default_rng(1).random((30, 30, 30)) + 0.02j
    cells = {"m": rough, "size": 0.6, "wavelength": 0.6, "scheme": "accurate"}
    oblique = {"wavelength": 0.6, "prop": (1, 2, 3)}
    rod = oblique | {"shape": ("capsule", 2.1), "size": 0.025, "m": "Au", "mhost": 1.33, "grid": 16}
    grain = oblique | {"shape": ("ellipsoid", 0.81, 1.33), "size": 0.6, "m": 2.5 + 0.01j, "grid": 24}
    return {
        "27,000 cells": (cells, "Cext", "m"),
        "27,000 cells, a field": (cells | {"near_field": ("points", [[0, 0, 0.4]])}, "E2", "m"),
        "a sphere": ({"size": 0.6, "wavelength": 0.6, "m": 2.5 + 0.01j, "grid": 32}, "Cext", "materials"),
        "a grain": (grain, "Cabs", "materials"),
        "a grain's size": (grain, "Cabs", "size"),
        "a grain's two axes": (grain, "Cabs", "shape"),
        "a gold rod's length": (rod, "Cext", "shape"),
    }


def print_costs() -> None:
    print_row(["case", "value, s", "with gradient=", "with .gradient()", "products"], header=True)
    for name, (keywords, quantity, wrt) in cost_cases().items():

        def solve(keywords: dict[str, Any] = keywords, **more: Any) -> aureole.Result:
            return aureole.solve(**keywords, **more, threads=1, backend="cpu", scat_matr="none")

        alone = least_time(solve)
        at_once = least_time(lambda asked=(quantity, "wrt", wrt): solve(gradient=asked))  # type: ignore[misc]
        after = least_time(lambda asked=(quantity, wrt): solve().gradient(*asked))  # type: ignore[misc]
        both = solve(gradient=(quantity, "wrt", wrt))
        products = 1 + both["products_adjoint"] / both["products"]
        print_row([name, f"{alone:.3f}", *(f"{ratio:.2f}x" for ratio in (at_once / alone, after / alone, products))])


def by_aureole() -> tuple[float, float]:
    """Cext for s light, and its derivative by n. It also solves for p light, and has the gradient by every cell."""
    light = {"wavelength": WAVELENGTH, "prop": (np.sin(np.radians(INCIDENCE)), 0, np.cos(np.radians(INCIDENCE)))}
    keywords: dict[str, Any] = light | {"m": np.full(CELLS, INDEX), "size": STEP * CELLS[0], "threads": 1}
    result = aureole.solve(**keywords, backend="cpu")
    return result["Cext_Y"], result.gradient("Cext_Y", wrt="m").sum().real


def by_torchgdm() -> tuple[float, float]:
    """The same, by the one index of all cells, which costs it least."""
    import torch
    import torchgdm  # type: ignore[import-not-found]

    torch.set_num_threads(1)
    index = torch.tensor(INDEX, requires_grad=True)
    positions = torch.cartesian_prod(*(1000 * STEP * (torch.arange(count) - (count - 1) / 2) for count in CELLS))
    body = torchgdm.struct3d.StructDiscretized3D(positions, torchgdm.materials.MatConstant(index**2), step=1000 * STEP)
    light = torchgdm.env.freespace_3d.PlaneWave(e0p=0.0, e0s=1.0, inc_angle=np.radians(INCIDENCE))
    simulation = torchgdm.Simulation(
        [body], torchgdm.env.EnvHomogeneous3D(), [light], [1000 * WAVELENGTH], copy_structures=False
    )
    simulation.run(verbose=0, progress_bar=False)
    extinction = 1e-6 * simulation.get_crosssections(1000 * WAVELENGTH)["ecs"].sum()
    extinction.backward()
    return extinction.item(), index.grad.real.item()


def print_race() -> None:
    print_row(["3000 cells", "s", "Cext", "dCext/dn"], header=True)
    for name, program, repeats in (("aureole", by_aureole, 3), ("torchGDM", by_torchgdm, 1)):
        found: list[float] = []
        seconds = least_time(lambda program=program, found=found: found.extend(program()), repeats)  # type: ignore[misc]
        print_row([name, f"{seconds:.3f}", *(f"{number:.4f}" for number in found[:2])])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", action="store_true", help="time torchGDM too")
    warnings.simplefilter("ignore", aureole.RunWarning)
    if parser.parse_args().peer:
        import torchgdm  # noqa: F401  # its import is not timed

        print_race()
    else:
        print_costs()
