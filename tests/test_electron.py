"""An electron beside and through a particle, against the series for a sphere and the loss in the bulk."""

import re
import runpy
import sys
from math import factorial

import numpy as np
import pytest
from conftest import ROOT, needs_mpi, needs_opencl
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


BODY = "-size 0.1 -m 2 0.5 -lambda 0.5 -beam electron 100 -threads 1"
SPHERE = f"{BODY} -grid 10"
MAP = "-scan plane z 0 0.07 24"


def scan_of(result):
    return np.genfromtxt(result.folder / "scan.csv", delimiter=",", names=True)


def assert_has_its_places(run, tmp_path, problem, table, rel):
    """A few places are solved for one by one."""
    some = table[np.random.default_rng(0).choice(len(table), 10, replace=False)]
    np.savetxt(tmp_path / "places", np.c_[some["x"], some["y"], some["z"]])
    single = run(f"{problem} -scan points places")
    assert "shared solves" not in single.log
    for name in ("EELS", "CL", "Cext"):
        assert some[name] == pytest.approx(scan_of(single)[name], rel=rel)
    assert some["Cabs"] == pytest.approx(scan_of(single)["Cabs"], abs=rel * some["Cext"].max())


@pytest.mark.parametrize(
    ("problem", "places"),
    [
        (SPHERE, MAP),
        (f"{BODY} -grid 9 -scheme classic -mhost 1.3", "-scan box -0.07 0.09 200 0 0 1 0 0 1"),
        (f"{SPHERE} -shape prism 3 0.4 -prop 1 0 0", "-scan plane x 0.01 0.07 16"),
        (f"{SPHERE} -shape egg 0.7 0.2", MAP),
        (f"{SPHERE} -shape prism 3 0.3 -orient 10 35 20", MAP),
        ("-size 0.16 -grid 10 -m 3.5 0 -lambda 0.6 -beam electron 200", "-scan plane z 0 0.1 24"),
    ],
    ids=["sphere", "line-in-a-mirror", "from-the-side", "no-mirror-across", "tilted", "clear"],
)
def test_a_map_from_shared_solves_has_its_single_places(run, tmp_path, problem, places):
    result = run(f"{problem} {places}")
    assert ("shared solves" in result.log) != ("3.5 0 " in problem)  # a clear particle loses what it emits
    assert_has_its_places(run, tmp_path, problem, scan_of(result), 0.004)


def test_a_smaller_residual_makes_a_map_more_exact(run, tmp_path):
    assert_has_its_places(run, tmp_path, f"{SPHERE} -eps 7", scan_of(run(f"{SPHERE} -eps 7 {MAP}")), 5e-5)


def test_a_metals_map_of_4096_places_takes_the_products_of_under_a_hundred(run, tmp_path):
    disc = "-size 0.1 -shape cylinder 0.3 -grid 20 -m 0.2 3.2 -lambda 0.6 -beam electron 60 -eps 3.3 -threads 1"
    whole, single = run(f"{disc} -scan plane z 0 0.07 64"), run(f"{disc} -beam_center 0.03 0.02 0")
    many, few = (int(re.search(r"matrix-vector products: (\d+)", each.log)[1]) for each in (whole, single))
    assert many < 100 * few
    assert_has_its_places(run, tmp_path, disc, scan_of(whole), 0.004)


@pytest.mark.parametrize(
    ("options", "ranks"),
    [
        ("-sym no", None),
        pytest.param("", 2, marks=needs_mpi),
        pytest.param("-backend opencl", None, marks=needs_opencl),
    ],
)
def test_a_map_is_the_same_on_every_back_end(run, options, ranks):
    common = f"{SPHERE} -eps 4 -scan plane z 0 0.07 10"
    other, usual = scan_of(run(f"{common} {options}", ranks=ranks)), scan_of(run(f"{common} -backend cpu"))
    for name in ("EELS", "CL"):
        assert other[name] == pytest.approx(usual[name], rel=0.004)


def test_a_map_at_a_sharp_resonance_has_its_single_places(run, tmp_path):
    scene = ROOT / "examples" / "silver_triangle.yaml"
    triangle = f"-shape scene {scene} -grid 28 -eps 3 -lambda 0.56 -beam electron 200 -threads 1"
    result = run(f"{triangle} -scan plane z 0 0.042 13")
    assert "shared solves" in result.log and "by itself" not in result.log
    table = scan_of(result)
    assert_has_its_places(run, tmp_path, triangle, table[table["EELS"] > 0.1 * table["EELS"].max()], 0.02)


def test_a_map_resumes_from_its_checkpoint(run):
    whole = run(f"{SPHERE} {MAP} -chp_type always")
    resumed = run(f"{SPHERE} {MAP} -chp_load")
    assert "resuming" in resumed.log
    assert scan_of(resumed)["EELS"] == pytest.approx(scan_of(whole)["EELS"], rel=1e-6)


def test_other_results_of_a_map_are_solved_for_at_each_place(run):
    table = scan_of(run(f"{SPHERE} -eps 4 -scan plane z 0 0.07 9 -multipoles 4"))
    parts = sum(table[f"Csca_{kind}{degree}"] for kind in "EM" for degree in (1, 2, 3, 4))
    assert parts == pytest.approx(table["Cext"] - table["Cabs"], rel=0.02)


def test_the_silver_triangle_has_one_plasmon_at_its_tips_and_one_between_them(tmp_path, monkeypatch, capsys):
    picture = tmp_path / "triangle.png"
    monkeypatch.setattr(
        sys, "argv", ["", "--grid", "16", "--energies", "13", "--pixels", "9", "--picture", str(picture)]
    )
    runpy.run_path(str(ROOT / "examples" / "eels_map.py"), run_name="__main__")
    tips, sides = np.array(re.findall(r"(-?[\d.]+) (?:eV|nm)", capsys.readouterr().out), float).reshape(2, 3)
    assert 2.1 < tips[0] < 2.35 and tips[0] + 0.4 < sides[0] and picture.is_file()
    centroid = 9.3  # nm along x, from which the tips are 41 nm and the sides 22.5 nm away
    at_tip, between = (x - centroid + 1j * y for _, x, y in (tips, sides))
    assert abs(at_tip) == pytest.approx(41, abs=9.2) and (at_tip / abs(at_tip)) ** 3 == pytest.approx(-1, abs=0.5)
    assert abs(between) < 22.5
