"""Recovers the length and width of a gold rod in water from its extinction spectrum."""

import numpy as np
import scipy.optimize

import aureole


def fit_rod(grid: int = 16, colours: int = 12) -> scipy.optimize.OptimizeResult:
    def rod(x: np.ndarray) -> dict:
        length, width = x / 1000  # from nm
        return dict(
            shape=("capsule", length / width - 1),
            size=width,
            m="Au",
            mhost=1.33,
            prop=(1, 0, 0),
            wavelength=np.linspace(0.5, 0.75, colours),
            grid=grid,
        )

    measured = aureole.solve(**rod(np.array([64.0, 28.0])))["Cext"]  # put your own spectrum here

    spectrum = aureole.Objective(rod, "Cext")
    return scipy.optimize.least_squares(
        lambda x: (spectrum.values(x) - measured) / measured.max(),
        x0=[50.0, 25.0],
        jac=lambda x: spectrum.jacobian(x) / measured.max(),
    )


if __name__ == "__main__":
    fit = fit_rod()
    print(f"length {fit.x[0]:.2f} nm, width {fit.x[1]:.2f} nm, after {fit.nfev} spectra and {fit.njev} gradients")
