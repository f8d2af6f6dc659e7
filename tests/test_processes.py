"""Launchers, schedulers, signals, forks and shared folders."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import ADDA, AUREOLE, BUILD, mpirun, needs_mpi

RANK = "$OMPI_COMM_WORLD_RANK"
SLOW = "-shape egg 0.7 0.3 -grid 26 -m 1.9 0.001 -prop 1 2 3 -eps 8 -sym no"


def launch(tmp_path, script, ranks=2):
    return subprocess.run([*mpirun(ranks), "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "OMP"))}
    return inherited | {name: str(value) for name, value in variables.items()}


@needs_mpi
@pytest.mark.parametrize("program", [ADDA, f"{AUREOLE} -no_mpi -scheme classic"])
def test_separate_tasks_of_one_launcher_give_their_own_results(run, tmp_path, program):
    task = f"{program} -grid 8 -size 3 -m 1.$((3+{RANK})) 0 -dir r{RANK}"
    done = launch(tmp_path, f"{task} && {task}")
    assert done.returncode == 0, done.stderr
    for rank in range(2):
        found = json.loads((tmp_path / f"r{rank}" / "results.json").read_text())["results"]["Y"]["Qext"]
        assert found == pytest.approx(run(f"-grid 8 -size 3 -m 1.{3 + rank} 0", program=ADDA)["Qext"], rel=1e-9)


@needs_mpi
@pytest.mark.parametrize(
    "script, difference",
    [
        (f"{AUREOLE} -grid 8 -m 1.$((3+{RANK})) 0", "command lines"),
        (f"{BUILD}/compat/adda_mpi -grid 8 -dir r{RANK}", "command lines"),
        (f"mkdir r{RANK} && cd r{RANK} && {AUREOLE} -grid 8", "working folders"),
        (f"echo 0 0 0 1{RANK} > r{RANK} && {AUREOLE} -shape spheres /dev/stdin < r{RANK}", "files named /dev/stdin"),
    ],
)
def test_ranks_with_different_problems_are_refused(tmp_path, script, difference):
    done = launch(tmp_path, script)
    assert done.returncode == 1 and done.stderr.count(f"different {difference}") == 1 and "-no_mpi" in done.stderr
    assert not list(tmp_path.rglob("log"))


@needs_mpi
def test_a_single_task_may_run_the_program_twice(tmp_path):
    done = launch(tmp_path, f"{AUREOLE} -grid 4 && {AUREOLE} -grid 4", ranks=1)
    assert done.returncode == 0 and done.stdout.count("Qext") == 2


def test_tasks_that_mpi_does_not_connect_are_pointed_out(run):
    two = environment(SLURM_STEP_NUM_TASKS=2)
    assert "--mpi=pmix" in run("-grid 4", env=two).stderr
    assert run("-grid 4 -no_mpi", env=two).stderr == run("-grid 4", program=ADDA, env=two).stderr == ""
    assert run("-grid 4", env=environment(SLURM_STEP_NUM_TASKS=1, PMIX_RANK=0)).stderr == ""


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS"])
def test_a_scheduler_caps_the_threads_unless_they_are_named(run, variable):
    def threads(options, count):
        return run(f"-grid 32 -prognosis {options}", env=environment(**{variable: count})).record["backend"]["threads"]

    assert threads("", 1) == 1 and threads("-threads 3", 1) == 3
    assert threads("", 1000) == threads("", "none") <= len(os.sched_getaffinity(0))


def start(tmp_path, arguments, until):
    command = [AUREOLE, *arguments.split(), "-verbose", "-so_buf", "line"]
    job = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    assert any(line.startswith(until) for line in job.stdout)
    return job


def test_slurms_two_sigterms_leave_a_checkpoint(tmp_path):
    with start(tmp_path, SLOW, until="RE_002") as job:
        for _ in range(5):
            job.send_signal(signal.SIGTERM)
            time.sleep(0.0005)
        job.communicate()
    assert job.returncode == 128 + signal.SIGTERM and len(list(tmp_path.glob("chpoint/*.chp"))) == 1


def scattered_points(tmp_path):
    """So many, and so far apart, that their fields take minutes."""
    np.savetxt(tmp_path / "points", np.random.default_rng(0).uniform(1e4, 1e5, (100_000, 3)), fmt="%d")


def test_a_signal_ends_the_near_fields_and_keeps_the_solution(run, tmp_path):
    scattered_points(tmp_path)
    problem = "-grid 48 -m 1.1 0 -threads 1 -chp_type always"
    with start(tmp_path, f"{problem} -near_field points points -recalc_resid", until="Final") as job:
        job.send_signal(signal.SIGTERM)
        try:
            assert "the same command goes on" in job.communicate(timeout=30)[0]
        finally:
            job.kill()
    assert job.returncode == 128 + signal.SIGTERM
    assert run(problem).record["convergence"]["iterations"] == 0


def python(tmp_path, script):
    """In a process of its own, which has imported nothing yet."""
    paths = environment(PYTHONPATH=os.pathsep.join(sys.path))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=paths, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr.decode()


def test_python_can_cancel_the_near_fields(tmp_path):
    scattered_points(tmp_path)
    script = """if True:
        import aureole, pathlib, pytest
        def interrupt(fraction):
            log = pathlib.Path("out/log")
            if log.exists() and "Final" in log.read_text():
                raise KeyboardInterrupt
        with pytest.raises(KeyboardInterrupt):
            aureole.solve(grid=48, m=1.1, threads=1, near_field=("points", "points"), dir="out", recalc_resid=True,
                          progress=interrupt)
    """
    python(tmp_path, script)


def test_a_used_solver_works_in_forked_children_and_in_late_threads(tmp_path):
    script = """if True:
        import aureole, multiprocessing, pathlib, threading, time
        solver = aureole.Solver()
        def extinction(m):
            return solver.solve(grid=20, m=m, threads=2)["Cext"]
        expected = [extinction(1.2), extinction(1.3)]
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(extinction, [1.2, 1.3]) == expected
        def late():
            time.sleep(0.1)
            pathlib.Path("late").write_text(str(extinction(1.2) == expected[0]))
        threading.Thread(target=late).start()
    """
    python(tmp_path, script)
    assert (tmp_path / "late").read_text() == "True"


def test_h5py_still_works_after_a_t_matrix_is_stored(tmp_path):
    script = """if True:
        import aureole
        stored = aureole.solve(grid=4, m=1.5, orient="avg", store_tmatrix=True, dir="out").t_matrix
        assert (aureole.load("out").t_matrix == stored).all()
    """
    python(tmp_path, script)


def test_python_takes_paths_that_are_not_utf8(tmp_path):
    import aureole

    spheres, folder = (tmp_path / os.fsdecode(name) for name in (b"caf\xe9.txt", b"r\xe9sultat"))
    spheres.write_text("0 0 0 1\n")
    result = aureole.solve(shape=("spheres", spheres), grid=4, dir=folder)
    assert aureole.load(folder)["Cext"] == pytest.approx(result["Cext"])


def test_a_folder_takes_one_run_at_a_time_and_a_killed_one_leaves_no_trace(run, tmp_path):
    with start(tmp_path, f"{SLOW} -dir out", until="RE_002") as job:
        job.send_signal(signal.SIGSTOP)
        try:
            assert "another run is writing to out" in run("-grid 4 -dir out", status=1).stderr
            assert "egg" in (tmp_path / "out" / "log").read_text()
        finally:
            job.kill()
    (tmp_path / "out" / f".IntField-Y.{job.pid}.partial").touch()
    assert not list(run("-grid 4 -dir out").folder.glob(".*"))


def test_an_abandoned_attempt_at_a_checkpoint_is_removed(run, tmp_path):
    run("-grid 4 -chp_type always")
    (saved,) = (tmp_path / "chpoint").iterdir()
    abandoned, in_progress = (saved.with_name(f".{saved.name}.{process}.partial") for process in (1, 2))
    abandoned.touch(), in_progress.touch()
    os.utime(abandoned, (0, 0))
    run("-grid 4 -chp_type always")
    assert set(saved.parent.iterdir()) == {saved, in_progress}


def test_closed_streams_do_not_end_up_in_the_log(run):
    result = run("-grid 4 -so_buf no", preexec_fn=lambda: os.closerange(0, 3))
    assert "all data is saved" not in result.log and result.record["status"] == "done"
