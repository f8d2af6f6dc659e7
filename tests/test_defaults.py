"""With a size but no grid, a run works to a tolerance and states its errors."""

import json
import re
import signal
import subprocess

import mie
import numpy as np
import pytest
from conftest import ADDA, AUREOLE, ROOT, needs_mpi

GOLD = "-lambda 0.525 -m 0.5919 2.136 -mhost 1.333"


def exact_rows(name):
    rows = [line.split("\t") for line in (ROOT / "bench/cases/exact-classes.tsv").read_text().splitlines()]
    return [row for row in rows if row[0] == name]


def grids(result):
    return [tuple(map(int, box)) for box in re.findall(r"^Grid (\d+)x(\d+)x(\d+):", result.log, re.MULTILINE)]


@pytest.mark.parametrize(
    "particle",
    [
        "-eq_rad 0.02 -lambda 0.55 -m 1.75 0.44",
        "-eq_rad 9 -m 1.33 0.004",
        "-eq_rad 0.075 -lambda 0.605 -m 3.929 0.01919",
        "-shape coated 0.92 -eq_rad 3 -m 1.46 0.01 1 0",
        f"-eq_rad 0.02 {GOLD}",
        "-eq_rad 0.025 -lambda 0.25 -m 0.1846 2.929",
        "-eq_rad 0.2 -lambda 3 -m 1.111 20.66",
    ],
)
def test_spheres_are_within_one_percent_and_near_their_stated_error(run, particle):
    result = run(f"{particle} -mie")
    assert result.record["warnings"] == []
    for name, exact in result.record["mie"].items():
        assert result["errors"][name] <= 0.01 * exact
        assert abs(result[name] - exact) <= min(0.01 * exact, 1.5 * result["errors"][name])


def test_the_pattern_and_backscatter_are_held_to_three_percent(run):
    result = run("-eq_rad 8 -m 1.5 0 -derived")
    assert result.table("mueller")[-1, 1] == pytest.approx(mie.backscattered_s11(1.5, 8), rel=0.03)
    assert result["errors"]["Qbk"] < 0.03 * result["Qbk"]
    assert result["albedo"] == 1


def test_a_decay_rate_beside_gold(run):
    """The exact rates are from the Mie series for a dipole beside a sphere."""
    exact = {row[3]: float(row[4]) for row in exact_rows("au40-radial-30nm")}
    result = run(exact_rows("au40-radial-30nm")[0][2])
    for name in ("total", "radiative"):
        assert result["decay"][name] == pytest.approx(exact[f"Y.decay.{name}"], rel=0.03)
        assert 0 < result["errors"]["decay"][name] < 0.03 * result["decay"][name]


@pytest.mark.parametrize(
    "extra, program",
    [("-refine off", AUREOLE), ("-grid 8", AUREOLE), ("-dpl 20", AUREOLE), ("-scheme classic", AUREOLE), ("", ADDA)],
)
def test_a_given_grid_or_addas_numbers_take_one_solve(run, extra, program):
    result = run(f"-eq_rad 1 {extra}", program=program)
    assert grids(result) == [] and "errors" not in result.record["results"]["Y"]


def test_the_grid_does_not_depend_on_which_axis_is_x(run):
    def first_side(shape):
        log = run(f"-shape ellipsoid {shape} -eq_rad 0.5 -m 1.5 0.1").log
        return float(re.search(r"voxels of side (\S+),", log)[1])

    assert first_side("1 4") == pytest.approx(first_side("0.25 0.25"), rel=0.25)


def test_the_first_grid_resolves_monomers_and_shells(run, tmp_path):
    np.savetxt(tmp_path / "chain", [[i, i, i, 0.866] for i in range(8)])
    assert grids(run("-shape spheres chain -lambda 30 -m 1.95 0.79"))[0][0] >= 2.5 * 8.73 / 1.73
    assert grids(run("-shape coated 0.92 -eq_rad 1 -m 1.5 0.1 1.2 0"))[0][0] >= 0.8 / 0.04


@pytest.mark.parametrize(
    "problem, feature",
    [
        (f"-shape bisphere 1.03 -size 0.06 {GOLD}", "the narrowest gap"),
        ("-shape coated 0.97 -size 1 -m 1.5 0.1 1.2 0", "the mean chord of domain 1"),
        ("-size 1 -beam dipole 0 0 0.55", "the way from the source to the surface"),
    ],
)
def test_a_given_grid_is_told_what_it_cannot_resolve(run, problem, feature):
    advice = re.search(rf"{feature} is only .* -grid (\d+) would", run(f"{problem} -grid 8").stderr)
    assert feature not in run(f"{problem} -grid {advice[1]} -prognosis").stderr


def test_a_run_at_its_bound_says_what_error_is_left(run):
    result = run("-eq_rad 0.05 -lambda 0.4 -m 0.049 2.137 -mhost 1.33 -refine 0.01 0.02 -mie")
    assert re.search(r"error of Cabs_Y is \S+%, above its tolerance of 1%.* -refine 0.01 0.2 allows", result.stderr)
    assert abs(result["Qabs"] - result.record["mie"]["Qabs"]) < result["errors"]["Qabs"]


def test_a_tighter_tolerance_is_met(run):
    result = run("-eq_rad 2 -m 1.5 0.05 -refine 0.001 -mie")
    assert result["errors"]["Qabs"] < 0.001 * result["Qabs"]
    assert result["Qabs"] == pytest.approx(result.record["mie"]["Qabs"], rel=0.001)


def test_each_point_of_a_spectrum_has_its_own_grid_and_no_step(run):
    table = run("-eq_rad_range 0.5 6 12 -m 1.53 0.008 -mie").folder / "spectrum.csv"
    rows = np.genfromtxt(table, delimiter=",", names=True, deletechars="")
    errors = rows["Qabs"] / rows["Qabs.Mie"] - 1
    assert np.abs(errors).max() < 0.01 and np.abs(np.diff(errors)).max() < 0.01
    assert np.all(rows["Qabs_error"] < 0.01 * rows["Qabs"])


def test_a_warm_start_keeps_the_weak_extinction_of_a_small_clear_sphere(run):
    table = run("-eq_rad 0.03 -m 1.5 0 -lambda_range 0.4 0.8 41 -mie -threads 1").folder / "spectrum.csv"
    rows = np.genfromtxt(table, delimiter=",", names=True, deletechars="")
    assert rows["Qext"] == pytest.approx(rows["Qext.Mie"], rel=2e-3)


def test_a_clear_sphere_far_below_the_wavelength(run):
    result = run("-size 1e-6 -mie")
    assert result["Qext"] == pytest.approx(result.record["mie"]["Qext"], rel=2e-3)


def test_a_needle_absorbs_as_an_endless_cylinder_does(run):
    """Across a thin cylinder the inner field is 2/(m^2 + 1) of the outer."""
    eps, volume = (1.5 + 0.1j) ** 2, np.pi / 4 * 0.01**3 * 300
    result = run("-shape cylinder 300 -size 0.01 -grid 5 -m 1.5 0.1")
    assert result["Cabs"] == pytest.approx(volume * eps.imag * abs(2 / (eps + 1)) ** 2, rel=0.01)


def test_stored_fields_and_the_geometry_are_of_the_finest_grid(run):
    result = run("-eq_rad 1 -m 1.5 0.1 -boundary staircase -refine 0.05 -store_int_field -save_geom")
    assert list(grids(result)[-1]) == result.record["inputs"]["box"]
    assert len(result.table("IntField-Y")) == len(np.loadtxt(result.folder / "sphere.geom"))
    assert len(result.table("IntField-Y")) == result.record["inputs"]["voxels"]


def test_a_refinement_resumes_on_its_grid(run, tmp_path):
    problem = "-eq_rad 0.025 -lambda 0.25 -m 0.1846 2.929 -threads 1"
    command = [AUREOLE, *problem.split(), "-verbose", "-so_buf", "line", "-dir", "stopped"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as job:
        assert any(line.startswith("Grid 24x") for line in job.stdout)
        job.send_signal(signal.SIGTERM)
        job.communicate()
    assert json.loads((tmp_path / "stopped" / "results.json").read_text())["status"] == "stopped"
    resumed, whole = run(problem), run(problem)
    assert "resumed_from" in resumed.record and "resumed_from" not in whole.record
    assert resumed.log.count("here we go") <= whole.log.count("here we go") - 3
    assert resumed["Qabs"] == pytest.approx(whole["Qabs"], rel=2e-3)


@needs_mpi
def test_ranks_climb_the_same_ladder(run):
    problem = "-eq_rad 2 -m 1.5 0.1 -store_int_field"
    one, two = run(problem), run(problem, ranks=2)
    assert grids(two) == grids(one)
    assert two["Cabs"] == pytest.approx(one["Cabs"], rel=1e-3)
    assert two.table("IntField-Y") == pytest.approx(one.table("IntField-Y"), abs=0.05)
