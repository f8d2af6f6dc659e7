"""Topology optimisation: places glass in 100,000 cells so that a slab focuses green light one wavelength behind it.

Each cell has a density from 0 to 1. A blur sets the least size of a feature, and a projection that sharpens in stages
drives the cells to air or glass: Wang, Lazarov & Sigmund, Struct. Multidisc. Optim. 43, 767 (2011).
"""

import numpy as np
import scipy.ndimage
import scipy.optimize

import aureole

WAVELENGTH, CELL, GLASS = 0.55, 0.04, 1.5  # um, um, and the index


def design_lens(cells: tuple[int, int, int] = (80, 80, 16), steps: int = 8) -> tuple[np.ndarray, float]:
    """Gives the cells of glass, and the intensity that they make at the focus."""
    setting = dict(
        shape=np.ones(cells, bool),
        size=CELL * cells[0],
        wavelength=WAVELENGTH,
        near_field=("points", [[0, 0, CELL * cells[2] / 2 + WAVELENGTH]]),
        scheme="accurate",
        scat_matr="none",
        eps=3,
    )

    def blur(values: np.ndarray) -> np.ndarray:  # it is its own transpose
        return scipy.ndimage.gaussian_filter(values.reshape(cells), 1.0)

    def slab(x: np.ndarray) -> tuple:
        sharp = np.tanh(sharpness * (blur(x) - 0.5))
        scale = (GLASS - 1) / (2 * np.tanh(sharpness / 2))
        slope = scale * sharpness * (1 - sharp**2)
        return setting | {"m": (1 + GLASS) / 2 + scale * sharp}, lambda by_index: blur(slope * by_index.real)

    # The optimiser's first step is the gradient itself, so the loss is scaled to make that of the order of 1.
    weight = np.prod(cells) / 10
    darkness = aureole.Objective(slab, "E2_Y", loss=lambda e2: (-weight * np.log(e2[0]), -weight / e2))
    x = np.full(np.prod(cells), 0.5)
    for sharpness in (2, 8, 32):
        bounds, options = scipy.optimize.Bounds(0, 1), {"maxiter": steps}
        x = scipy.optimize.minimize(darkness, x, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        print(f"sharpness {sharpness}: {darkness.result['E2_Y'][0]:.1f} times the incident intensity")

    glass = blur(x) > 0.5
    return glass, aureole.solve(**setting | {"shape": glass, "m": GLASS})["E2_Y"][0]


if __name__ == "__main__":
    glass, intensity = design_lens()
    np.save("lens.npy", glass)
    print(f"{glass.sum()} cells of glass, in lens.npy, give {intensity:.1f} times the incident intensity")
