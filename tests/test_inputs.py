"""Hosts and sweeps."""

import csv
import signal
import subprocess

import mie
import numpy as np
import pytest
from conftest import AUREOLE, ROOT, needs_mpi, needs_opencl

METAL = ROOT / "examples" / "drude_metal.txt"


def spectrum(result):
    with open(result.folder / "spectrum.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:4] == ["lambda", "Cext", "Cabs", "Csca"] and all(row["status"] == "ok" for row in rows)
    return {key: np.array([float(row[key]) for row in rows]) for key in rows[0] if key != "status"}


def test_a_host_scales_the_wavelength_and_the_indices(run):
    common = "-shape coated 0.5 -grid 8 -size 0.3 -eps 9"
    relative = run(f"{common} -lambda 0.4 -m 1.2 0.02 1.6 0 -surf 0.2 1.2 0")
    assert run(f"{common} -lambda 0.5 -mhost 1.25 -m_file 1.5 0.025 2 0 -surf 0.2 1.5 0")["Cext"] == pytest.approx(
        relative["Cext"]
    )


def test_a_metal_spheres_spectrum_follows_mie_theory(run):
    table = np.loadtxt(METAL, skiprows=2)[:4]
    rows = spectrum(run(f"-eq_rad 0.06 -m_file {METAL} -mhost 1.333 -lambda_range 0.56 0.62 4"))
    exact = [mie.efficiencies((n + 1j * k) / 1.333, 2 * np.pi * 1.333 * 60 / nm)[0] for nm, n, k in table]
    assert rows["Cext"] / (np.pi * 0.06**2) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_a_sweep_equals_single_runs_and_reuses_its_solutions(run, ranks):
    common = "-shape ellipsoid 0.7 1.3 -grid 10 -m 1.5 0.01 -prop 1 2 3"
    rows = spectrum(run(f"{common} -eq_rad 0.2 0.25 -lambda_range 0.5 0.6 12", ranks=ranks))
    single = run(f"{common} -eq_rad 0.25 -lambda 0.6")
    assert rows["eq_rad"][[0, -1]] == pytest.approx([0.2, 0.25])
    assert rows["Cext_Y"][-1] == pytest.approx(single["Cext"], rel=3e-5)
    assert rows["Cabs_X"][-1] == pytest.approx(single.record["results"]["X"]["Cabs"], rel=3e-5)
    assert np.median(rows["iterations_Y"]) < 0.6 * rows["iterations_Y"][0]
    chained = spectrum(run(f"{common} -eq_rad 0.25 -lambda_range 0.5 0.6 12 -threads 1"))
    assert np.mean(chained["iterations_Y"]) < single["convergence"]["iterations"] / 2


@pytest.mark.parametrize("points", [5, 20])
def test_threads_that_outnumber_or_share_a_sweeps_points_give_the_same_rows(run, points):
    common = f"-shape egg 0.7 0.2 -grid 14 -size 0.5 -m 1.6 0.05 -prop 1 2 3 -lambda_range 0.5 0.9 {points}"
    one, many = (spectrum(run(f"{common} -threads {count}")) for count in (1, 7))
    for name in ("Cext_X", "Cabs_Y"):
        assert many[name] == pytest.approx(one[name], rel=3e-5)


@needs_mpi
@needs_opencl
def test_ranks_on_different_back_ends_share_a_sweep(run):
    common = "-grid 8 -size 0.3 -lambda_range 0.5 0.9 8"
    mixed = run(f"{common} -threads 2 -dir both : -n 1 {AUREOLE} {common} -backend opencl -dir both", ranks=1)
    assert spectrum(mixed)["Cext_Y"] == pytest.approx(spectrum(run(common))["Cext_Y"], rel=3e-5)


def test_an_unconverged_point_is_marked_and_the_rest_go_on(run):
    rows = (run("-grid 8 -size 0.01 8 -maxiter 9 -iter qmr", status=3).folder / "spectrum.csv").read_text().split()
    assert [row.split(",")[13] for row in rows] == ["status", "ok", "unconverged"]


def test_a_stopped_sweep_resumes(run, tmp_path):
    arguments = "-grid 20 -size 1 -m 1.7 0 -prop 1 2 3 -sym no -lambda_range 0.5 2 40 -dir out"
    with subprocess.Popen([AUREOLE, *arguments.split()], cwd=tmp_path, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None and not (tmp_path / "out" / "spectrum.csv").exists():
            pass
        job.send_signal(signal.SIGTERM)
    assert job.returncode == 128 + signal.SIGTERM
    assert spectrum(run(arguments))["Cext"] == pytest.approx(spectrum(run(arguments))["Cext"], rel=1e-4)
    assert not list((tmp_path / "chpoint").iterdir())
