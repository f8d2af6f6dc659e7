"""Faults that one command line cannot show."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from conftest import AUREOLE, DATA, mpirun, needs_mpi, needs_opencl

SLOW = "-shape egg 0.7 0.3 -grid 26 -m 1.9 0.001 -prop 1 2 3 -eps 8 -sym no"
AVERAGE = "-shape egg 0.7 0.3 -grid 10 -m 1.5 0.01 -orient avg -eps 8 -sym no"
SMALL = "-grid 8 -m 1.5 0.1 -eps 9"


def start(tmp_path, arguments, ranks=None):
    """Returns once the run has begun to solve."""
    command = [*(mpirun(ranks) if ranks else []), AUREOLE, *arguments.split(), "-verbose", "-so_buf", "line"]
    job = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, start_new_session=True)
    assert any(line.startswith(("RE_002", "ORIENTATION", "INFO: solving")) for line in job.stdout)
    return job


def only_checkpoint(tmp_path):
    (path,) = (tmp_path / "chpoint").glob("*.chp")
    return path


@pytest.mark.parametrize("problem", [SLOW, f"{SLOW} -iter bicgstab", AVERAGE, f"{AVERAGE} -pol cldr"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_saves_and_the_same_command_goes_on(run, tmp_path, problem, number):
    with start(tmp_path, f"{problem} -dir out") as job:
        job.send_signal(number)
        job.communicate()
    assert job.returncode == 128 + number
    assert only_checkpoint(tmp_path) and not list((tmp_path / "out").glob("mueller"))
    resumed = run(f"{problem} -dir out")
    assert not list((tmp_path / "chpoint").iterdir())
    assert "avg" in problem or "x_0 = an earlier solution" in resumed.log
    assert resumed["Cext"] == pytest.approx(run(problem)["Cext"], rel=1e-6)


def test_a_timed_checkpoint_stops_the_run(run):
    stopped = run(f"{SLOW} -chpoint 0.001")
    assert stopped.record["status"] == "stopped" and not (stopped.folder / "CrossSec-Y").exists()
    assert run(f"{SLOW} -chp_load")["Cext"] == pytest.approx(run(SLOW)["Cext"], rel=1e-6)


@pytest.mark.parametrize(
    "options, ranks",
    [
        ("-iter csym", None),
        pytest.param("", 3, marks=needs_mpi),
        pytest.param("-backend opencl", None, marks=needs_opencl),
    ],
)
def test_a_last_checkpoint_serves_any_solver_and_back_end(run, options, ranks):
    first = run(f"{SMALL} -prop 1 2 3 -chp_type always")
    again = run(f"{SMALL} -prop 1 2 3 -chp_load {options}", ranks=ranks)
    assert again.record["convergence"]["iterations"] == 0
    assert again["Cext"] == pytest.approx(first["Cext"], rel=1e-12)


def test_a_checkpoint_holds_both_solves_of_a_metal(run):
    common = "-grid 8 -size 1 -m 0.1 4 -prop 1 2 3"
    first, again = run(f"{common} -chp_type always"), run(f"{common} -chp_load")
    assert again.record["convergence"]["iterations"] == 0
    assert again["Cabs"] == pytest.approx(first["Cabs"], rel=1e-12)


def test_a_stored_checkpoint_of_version_1_loads(run, tmp_path):
    shutil.copytree(DATA / "checkpoint-v1", tmp_path / "chpoint")
    assert run("-grid 4 -m 1.5 0.1 -scheme classic -chp_load").record["convergence"]["iterations"] == 0


@pytest.mark.parametrize("other", ["-grid 8 -m 1.5 0.2", "-grid 8 -m 1.5 0.1 -size 3", "-grid 8 -m 1.5 0.1 -pol rrc"])
def test_another_problems_checkpoint_is_refused(run, other):
    run(f"{SMALL} -chp_type always")
    assert "no checkpoint of this problem" in run(f"{other} -chp_load", status=1).stderr


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-900], lambda data: data[:3000] + bytes(64) + data[3064:], lambda data: b""]
)
def test_a_damaged_checkpoint_is_refused(run, tmp_path, damage):
    run(f"{SMALL} -chp_type always")
    path = only_checkpoint(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    assert path.name in run(f"{SMALL} -chp_load", status=1).stderr


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_kills_at_random_moments_lose_nothing(run, tmp_path, ranks):
    """AUREOLE_KILLS sets how many; a few keep the suite quick."""
    problem = f"{SLOW} -store_int_field"
    whole, moments = run(problem), random.Random(1)
    for _ in range(int(os.environ.get("AUREOLE_KILLS", 4))):
        shutil.rmtree(tmp_path / "chpoint", ignore_errors=True)
        with start(tmp_path, f"{problem} -chpoint 0.02 -chp_type regular -dir out", ranks) as job:
            time.sleep(moments.uniform(0, 1.5 * whole.record["seconds"]["total"]))
            subprocess.run(["pkill", "-KILL", "-s", str(job.pid), "-x", "aureole"])
            job.communicate()
        for path in (tmp_path / "out").glob("[CIm]*"):
            assert path.read_text().count("\n") == (whole.folder / path.name).read_text().count("\n")
        assert run(f"{problem} -dir out")["Cext"] == pytest.approx(whole["Cext"], rel=1e-6)


def test_results_that_cannot_be_saved_are_still_printed(run):
    result = run(SMALL, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)))
    assert "Qabs" in result.stdout and "cannot write" in result.stderr and "mueller" in result.stderr
    assert sorted(path.name for path in result.folder.iterdir()) == ["CrossSec-Y", "log", "results.json"]
    assert result.record["status"] == "failed"


def test_a_full_standard_output_is_an_error(tmp_path):
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([AUREOLE, "-grid", "4"], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE).returncode == 1
        )


def test_an_unwritable_working_folder_is_named_at_once(tmp_path):
    (tmp_path / "ExpCount").mkdir()
    done = subprocess.run([AUREOLE, "-grid", "4"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "-dir" in done.stderr


def test_a_reused_folder_never_mixes_runs_or_loses_other_files(run, tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("notes.txt", "ampl"):
        (tmp_path / "out" / name).write_text("not ours")
    run("-grid 6 -prop 1 2 3 -dir out")
    names = sorted(path.name for path in run("-grid 4 -dir out").folder.iterdir())
    assert names == ["CrossSec-Y", "earlier1", "log", "mueller", "notes.txt", "results.json"]
    assert (tmp_path / "out" / "earlier1" / "ampl").read_text() == "not ours"


def test_a_refused_run_leaves_earlier_results_alone(run):
    before = (run("-grid 4 -dir out").folder / "CrossSec-Y").read_text()
    assert (run("-grid 4 -shape coated 0.5 -dir out", status=1).folder / "CrossSec-Y").read_text() == before


def test_concurrent_runs_get_folders_of_their_own(tmp_path):
    (tmp_path / "ExpCount.lck").touch()
    jobs = [subprocess.Popen([AUREOLE, "-grid", "6"], cwd=tmp_path, stdout=subprocess.DEVNULL) for _ in range(20)]
    assert [job.wait() for job in jobs] == [0] * 20
    assert len(list(tmp_path.glob("run0*/CrossSec-Y"))) == 20


@pytest.mark.parametrize("options", ["", "-iter qmr", "-opt mem", "-shape box 0.6 1.5 -prop 1 2 3 -iter bicgstab"])
def test_the_prognosis_is_close_to_the_peak(run, options):
    memory = run(f"-grid 80 -m 1.2 0 -size 10 -threads 2 -backend cpu {options}").record["memory"]
    assert memory["estimate_mb"] == pytest.approx(memory["peak_mb"], rel=0.1)
