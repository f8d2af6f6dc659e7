"""What a run resumes from, and what it does without. test_reliability.py has the signals and kills."""

import csv
import resource
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import AUREOLE, BUILD, DATA, needs_mpi

RELEASED = DATA / "released-checkpoints"
with open(RELEASED / "cases.tsv", newline="") as file:
    CASES = {row["id"]: row["args"] for row in csv.DictReader(file, delimiter="\t")}

SWEEP = "-shape ellipsoid 0.5 1 -size 4 -grid 12 -lambda_range 5 7 60 -threads 1 -netcdf no"
RULE = """alpha:\nmin=0\nmax=360\nJmin=2\nJmax=2\neps=0\nequiv=true\nperiodic=true
beta:\nmin=0\nmax={}\nJmin=1\nJmax=1\neps=0\nequiv=false\nperiodic=false
gamma:\nmin=0\nmax=0\nJmin=1\nJmax=1\neps=0\nequiv=true\nperiodic=true
"""


def numbers(result):
    """All that a run gives, by file."""
    found = {}
    for path in result.folder.iterdir():
        if path.suffix == ".csv":
            table = np.genfromtxt(path, delimiter=",", names=True)
            found |= {name: table[name] for name in table.dtype.names if name.startswith(("C", "eq_rad", "lambda"))}
        elif path.name == "mueller":
            found[path.name] = result.table(path.name)
        elif path.suffix == ".h5":
            with h5py.File(path) as file:
                found[path.name] = file["tmatrix"][...]
    for light, entries in result.record["results"].items():
        found |= {(light, key): value for key, value in entries.items() if key not in ("convergence", "CD")}
    return found


def assert_same(result, other):
    found, right = numbers(result), numbers(other)
    assert found.keys() == right.keys()
    for key, values in right.items():
        np.testing.assert_allclose(found[key], values, rtol=0, atol=2e-4 * np.max(np.abs(values)) + 1e-9, err_msg=key)


def assert_resumed(result):
    assert all("resuming from the checkpoint" in text for text in (result.stdout, result.log))
    assert result.record["resumed_from"].endswith(".chp")


def stop_midway(tmp_path, arguments):
    """Leaves a checkpoint that the same command takes up."""
    with subprocess.Popen([AUREOLE, *arguments.split(), "-dir", "cut"], cwd=tmp_path, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None and not (tmp_path / "cut" / "spectrum.csv").exists():
            pass
        job.send_signal(signal.SIGTERM)
    assert job.returncode == 128 + signal.SIGTERM
    (path,) = (tmp_path / "chpoint").iterdir()
    return path


@pytest.mark.parametrize("case", CASES)
def test_a_checkpoint_of_the_first_release_resumes(run, tmp_path, case):
    if case == "t-matrix" and not (BUILD / "lib" / "libaureole_hdf5.so").exists():
        pytest.skip("built without HDF5")
    shutil.copytree(RELEASED / case, tmp_path / "saved")
    shutil.copy(RELEASED / "list.txt", tmp_path)
    resumed = run(f"{CASES[case]} -chp_dir saved -chp_load -threads 1")
    assert_resumed(resumed)
    assert_same(resumed, run(CASES[case]))
    if case == "single":
        assert resumed.record["convergence"]["iterations"] == 0
        return
    # What the file holds is not done again, which shows with a solver that is slower than the one that made it.
    slowly = f"{CASES[case]} -threads 1 -iter cgnr"
    partly, wholly = run(f"{slowly} -chp_dir saved -chp_load"), run(slowly)
    assert partly.record["convergence"]["iterations"] < wholly.record["convergence"]["iterations"]


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
@pytest.mark.parametrize(
    "job",
    [
        "-lambda_range 5 7 30 -asym -ntheta 2",
        "-orient list list.txt -ntheta 2",
        "-orient avg -pol ldr -ntheta 2 -torque",
    ],
)
def test_a_job_that_is_stopped_again_and_again_gives_the_whole(run, tmp_path, job, ranks):
    shutil.copy(RELEASED / "list.txt", tmp_path)
    problem = f"-shape ellipsoid 0.8 1.2 -grid 4 -size 1 -m 1.7 0.01 -eps 7 -threads 1 {job}"
    assert run(f"{problem} -chpoint 1e-6", ranks=ranks).record["status"] == "stopped"
    assert run(f"{problem} -chpoint 1e-6 -chp_load").record["status"] == "stopped"
    resumed = run(f"{problem} -chp_load")
    assert_resumed(resumed)
    assert_same(resumed, run(problem))


def test_a_refinement_does_not_solve_its_finished_grids_again(run):
    whole, resumed = (run(f"-size 2 -m 1.5 0.1 {option}") for option in ("-chp_type always", "-chp_load"))
    assert resumed.log.count("here we go") == 1 < whole.log.count("here we go")
    assert [resumed["Cext"], resumed["Cabs"]] == pytest.approx([whole["Cext"], whole["Cabs"]], rel=1e-4)


def test_a_sweep_resumes_only_from_its_own_problem(run, tmp_path):
    stop_midway(tmp_path, f"{SWEEP} -sym enf")
    other = run(SWEEP)
    assert "resumed_from" not in other.record and (numbers(other)["Cext_X"] > 1.2 * numbers(other)["Cext_Y"]).all()
    resumed = run(f"{SWEEP} -sym enf")
    assert_resumed(resumed)
    assert (numbers(resumed)["Cext_X"] == numbers(resumed)["Cext_Y"]).all()


def test_an_edited_rule_of_orientations_is_another_problem(run, tmp_path):
    problem = "-shape ellipsoid 1 2 -size 3 -grid 4 -lambda 5 6 7 -orient avg rule.dat -threads 1"
    (tmp_path / "rule.dat").write_text(RULE.format(180))
    run(f"{problem} -chpoint 1e-6")
    (tmp_path / "rule.dat").write_text(RULE.format(20))
    assert "no checkpoint of this problem" in run(f"{problem} -chp_load", status=1).stderr


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: data[:-40] + bytes(40), lambda data: b"{}\n"])
def test_a_damaged_checkpoint_that_nobody_asked_for_is_passed_over(run, tmp_path, damage):
    path = stop_midway(tmp_path, SWEEP)
    path.write_bytes(damage(path.read_bytes()))
    afresh = run(SWEEP)
    assert "starts afresh" in afresh.stderr and "resumed_from" not in afresh.record
    assert len(numbers(afresh)["Cext"]) == 60


def test_a_sweep_goes_on_where_it_cannot_save(tmp_path):
    (tmp_path / "chpoint").write_text("a file in the folder's place")
    command = [AUREOLE, *SWEEP.split(), "-dir", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and not (tmp_path / "out" / "spectrum.csv").exists():
            pass
        job.send_signal(signal.SIGSTOP)  # until the first checkpoint is due
        time.sleep(1.1)
        job.send_signal(signal.SIGCONT)
        assert "goes on without checkpoints" in job.stderr.read()
    assert job.returncode == 0 and len((tmp_path / "out" / "spectrum.csv").read_text().splitlines()) == 61


def test_results_are_printed_though_the_last_checkpoint_fails(run):
    limit = (20_000, 20_000)
    problem = "-grid 16 -ntheta 4 -chp_type always"
    result = run(problem, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "Qext" in result.stdout and "cannot write" in result.stderr and (result.folder / "CrossSec-Y").exists()
