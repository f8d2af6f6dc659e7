"""An electron beside and through a particle, against the series for a sphere and the loss in the bulk."""

from math import factorial

import numpy as np
import pytest
from scipy.special import kv

import aureole

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

ALPHA, HBAR_C, REST = 1 / 137.035999, 0.19732698, 510.99895  # in eV um and in keV


def speed(kev):
    return np.sqrt(1 - 1 / (1 + kev / REST) ** 2)


@pytest.mark.parametrize("host", [1, 1.4])
def test_a_slow_electron_beside_a_small_sphere_loses_what_the_static_series_gives(host):
    m, radius, distance, kev, wavelength = 2 + 1j, 0.004, 0.006, 0.5, 1
    eps, q = m**2 / host**2, 2 * np.pi / wavelength / speed(kev)
    series = sum(
        (2 - (order == 0)) * (q * radius) ** (2 * n) * kv(order, q * distance) ** 2
        / (factorial(n - order) * factorial(n + order)) * (n * (eps - 1) / (n * eps + n + 1)).imag
        for n in range(1, 25) for order in range(n + 1)
    )  # fmt: skip
    exact = 4 * ALPHA * radius * series / (np.pi * HBAR_C * speed(kev) ** 2 * host**2)
    result = aureole.solve(eq_rad=radius, m=m, mhost=host, wavelength=wavelength, beam=("electron", kev, 0, distance))
    assert result["EELS"] == pytest.approx(exact, rel=0.01)


def test_the_light_from_a_silicon_sphere_is_that_of_the_retarded_series():
    result = aureole.solve(size=0.16, m=3.9 + 0.02j, wavelength=0.65, beam=("electron", 200, 0.06, 0.08))
    assert result["CL"] == pytest.approx(0.0029983, rel=0.02)


@pytest.mark.parametrize("grid", [12, 20])
def test_a_longer_path_adds_the_loss_of_the_bulk(grid):
    m, kev, mrad = 1.5 + 0.8j, 0.1, 50
    common = dict(size=0.024, grid=grid, m=m, wavelength=1, beam=("electron", kev, 0.0003, 0.0007, mrad))
    short, long = (aureole.solve(shape=("box", 1, height), **common)["EELS"] for height in (1, 2))
    widest = 1e-3 * mrad * speed(kev) * 1e3 * (kev + REST) / HBAR_C
    logarithm = np.log(1 + (widest * speed(kev) / (2 * np.pi)) ** 2)
    exact = ALPHA * 0.024 * (-1 / m**2).imag * logarithm / (np.pi * speed(kev) ** 2 * HBAR_C)
    assert long - short == pytest.approx(exact, rel=0.04)


def test_a_map_has_its_single_places_and_follows_the_sphere_not_the_grid():
    common = dict(size=0.1, grid=16, m=2 + 0.5j, wavelength=0.5)
    places = 0.02 * np.array([[np.cos(angle), np.sin(angle), 0] for angle in (0, 0.3, 0.7)])
    scan = aureole.solve(beam=("electron", 100), scan=("points", places), **common)
    single = aureole.solve(beam=("electron", 100, *places[1, :2]), by_domain=True, **common)
    slanted = aureole.solve(beam=("electron", 100, 0, 0.02), prop=(1, 0, 2), **common)
    for name in ("EELS", "CL"):
        assert scan[f"scan_{name}"][1] == pytest.approx(single[name], rel=1e-3)
        assert [*scan[f"scan_{name}"], slanted[name]] == pytest.approx([single[name]] * 4, rel=0.02)
    assert single["Cabs_1"] == pytest.approx(single["Cabs"])


def test_an_average_over_a_sphere_changes_nothing():
    common = dict(size=0.1, grid=8, m=2 + 0.5j, wavelength=0.5, beam=("electron", 100, 0.09, 0))
    listed = aureole.solve(orient=("list", [(0, 0, 0), (20, 50, 70)]), **common)
    assert listed["EELS"] == pytest.approx(aureole.solve(**common)["EELS"], rel=0.02)


@pytest.mark.parametrize(
    ("options", "message"), [("-substrate 1.5", "substrate"), ("-mhost 1.5", "outruns"), ("-ntheta 9", "polarization")]
)
def test_what_an_electron_cannot_go_with(run, options, message):
    assert message in run(f"-size 0.1 -lambda 0.5 -m 2 0 -beam electron 300 0.1 0 {options}", status=1).stderr
