"""The plasmons of a silver triangle as an electron sees them: two loss spectra, and a map of each resonance."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import aureole

# Places count from the centre of the triangle's box, in um. One tip points along -x, and one side faces +x.
PLACES = {"beside a tip": (-0.036, 0), "beside a side": (0.036, 0)}
OUTLINE = ((-35.8, 31.8, 31.8), (0, 39, -39))  # of the triangle before its edges are rounded, in nm
EV_TIMES_UM = 1.23984


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", type=int, default=28, help="voxels across the triangle")
    parser.add_argument("--energies", type=int, default=51, help="points of each spectrum")
    parser.add_argument("--pixels", type=int, default=64, help="places along each side of a map")
    parser.add_argument("--picture", default="silver-triangle.png")
    options = parser.parse_args()
    scene = Path(__file__).with_name("silver_triangle.yaml")
    common = {"shape": ("scene", scene), "beam": ("electron", 200), "grid": options.grid, "eps": 3}

    figure = Figure(figsize=(10, 3), layout="constrained")
    spectra, *panels = figure.subplots(1, 1 + len(PLACES))
    energies = np.linspace(2, 3, options.energies)
    losses = [
        aureole.solve(wavelength=EV_TIMES_UM / energies, beam_center=(*place, 0), **common)["EELS"]
        for place in PLACES.values()
    ]
    for panel, (name, place), loss in zip(panels, PLACES.items(), losses, strict=True):
        spectra.plot(energies, loss, label=name)
        peak = energies[np.argmax(loss - np.mean(losses, axis=0))]  # the resonance that belongs to this place
        scan = aureole.solve(wavelength=EV_TIMES_UM / peak, scan=("plane", "z", 0, 0.055, options.pixels), **common)
        x, y, (plane,) = 1000 * scan["scan_x"], 1000 * scan["scan_y"], scan["scan_EELS"]
        row, column = np.unravel_index(plane.argmax(), plane.shape)
        print(f"{name}: the peak is at {peak:.2f} eV, and is strongest at x = {x[column]:.1f} nm, y = {y[row]:.1f} nm")
        figure.colorbar(panel.pcolormesh(x, y, plane, cmap="inferno", vmin=0), label="Loss probability (1/eV)")
        panel.plot(*1000 * np.array(place), "wx")
        panel.fill(*OUTLINE, fill=False, color="white", linewidth=0.5)
        panel.set(xlabel="x (nm)", ylabel="y (nm)", title=f"{peak:.2f} eV", aspect="equal")
    spectra.set(xlabel="Energy loss (eV)", ylabel="Loss probability (1/eV)")
    spectra.legend(loc="upper right", fontsize="small", frameon=False)
    figure.savefig(options.picture, dpi=90)


if __name__ == "__main__":
    main()
