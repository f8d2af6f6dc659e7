import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from conftest import AUREOLE, needs_mpi

pytestmark = needs_mpi


@pytest.mark.parametrize("arguments", ["-grid 0", "-dir blocked/out", "-grid 5 -beam dipole -beam_center 0 0 0"])
def test_an_error_on_all_or_some_ranks_ends_the_job_with_one_message(run, tmp_path, arguments):
    (tmp_path / "blocked").touch()
    assert run(arguments, ranks=3, status=1).stderr.count("ERROR: ") == 1


def test_ranks_share_the_cores_and_the_granules(run):
    common = "-grid 32 -size 8 -granul 0.2 1 -m 1.3 0 1.2 0 -seed 5 -eps 9"
    result = run(common, ranks=2)
    assert result.record["backend"]["threads"] <= max(1, len(os.sched_getaffinity(0)) // 2)
    assert "ranks: 2; threads per rank:" in result.log
    assert result["Cext"] == pytest.approx(run(common)["Cext"], rel=1e-8)


@pytest.mark.parametrize(
    ("solves", "ranks", "table"),
    [("-ntheta 6", 1, "mueller"), ("-ntheta 6 -pol ldr", 2, "mueller"), ("-lambda_range 6 7 4", 2, "spectrum.csv")],
)
def test_each_thread_of_a_rank_solves_in_arrays_of_its_own(run, solves, ranks, table):
    common = f"-shape ellipsoid 0.9 1.1 -grid 10 -size 3 -m 1.6 0.01 -iter qmr -orient avg {solves}"
    hybrid, plain = run(f"{common} -threads 4", ranks=ranks), run(f"{common} -threads 1")
    assert hybrid.record["convergence"]["products"] == pytest.approx(plain.record["convergence"]["products"], rel=0.05)
    found, expected = (
        np.loadtxt(each.folder / table, skiprows=1, usecols=1, delimiter="," if "csv" in table else None)
        for each in (hybrid, plain)
    )
    assert found == pytest.approx(expected, rel=1e-4)


def test_a_prognosis_gives_the_memory_of_a_rank(run):
    whole = run("-grid 200 -scheme classic -prognosis").record["memory"]["estimate_mb"]
    log = run("-grid 200 -scheme classic -prognosis 10 -threads 1").log
    each = float(re.search(r"single processor: (\S+) MB", log)[1])
    assert whole / 10 < each < 1.6 * whole / 10


@pytest.fixture
def two_hosts():
    """Two network namespaces of our own, joined by a virtual cable."""
    names = [f"aureole{os.getpid()}{side}" for side in "ab"]

    def ip(command):
        return subprocess.run(["ip", *command.split()], capture_output=True).returncode == 0

    try:
        if not (shutil.which("ip") and all(ip(f"netns add {name}") and ip(f"-n {name} link") for name in names)):
            pytest.skip("no right to make and enter network namespaces")
        assert ip(f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}")
        for number, name in enumerate(names, 1):
            assert ip(f"-n {name} address add 10.77.0.{number}/24 dev cable")
            assert ip(f"-n {name} link set cable up") and ip(f"-n {name} link set lo up")
        yield names
    finally:
        for name in names if shutil.which("ip") else []:
            ip(f"netns delete {name}")


def test_across_two_hosts_over_tcp(run, tmp_path, two_hosts):
    # In place of ssh: run the daemon in the second namespace, under a host name of its own.
    agent = tmp_path / "agent"
    agent.write_text(f'#!/bin/sh\nshift\nexec ip netns exec {two_hosts[1]} unshare --uts sh -c "hostname second; $*"\n')
    agent.chmod(0o755)
    launcher = f"ip netns exec {two_hosts[0]} mpirun --allow-run-as-root --bind-to none -H 10.77.0.1,10.77.0.2 -n 2"
    settings = f"--mca plm_rsh_agent {agent} --mca pml ob1 --mca btl tcp,self --mca rtc ^hwloc"
    arguments = "-grid 24 -m 1.4 0.01 -prop 1 2 3 -eps 9"
    command = f"{launcher} {settings} {AUREOLE} {arguments}".split()
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert float(re.search(r"Cext\t= (\S+)", done.stdout)[1]) == pytest.approx(run(arguments)["Cext"], rel=1e-8)
