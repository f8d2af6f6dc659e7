import functools
import json
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("AUREOLE_BUILD", ROOT / "build"))
DATA = ROOT / "tests" / "data"
AUREOLE, ADDA = str(BUILD / "aureole"), str(BUILD / "compat" / "adda")

needs_mpi = pytest.mark.skipif(not (BUILD / "lib" / "libaureole_mpi.so").exists(), reason="built without MPI")


@functools.cache
def has_opencl():
    return subprocess.run([AUREOLE, "-gpu", "list"], capture_output=True, text=True).stdout.startswith("0:")


needs_opencl = pytest.mark.skipif(not has_opencl(), reason="no OpenCL device")


def pytest_sessionfinish(session):
    """CI has every optional part, so there a skipped test means that one is missing or broken."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped", []) if reporter and os.environ.get("AUREOLE_FAIL_ON_SKIP") else []
    for report in skipped:
        reporter.write_line(f"\nSKIPPED, which is a failure here: {report.nodeid}: {report.longrepr[-1]}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def mpirun(ranks):
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def record(self):
        return json.loads((self.folder / "results.json").read_text())

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def fallbacks(self):
        """The solver's stages that took over from one that stalled. test_solvers.py checks that this finds them."""
        return re.findall(r"stalled; going on with (.*)", self.log)

    def __getitem__(self, key):
        """A cross section or efficiency of the first polarization, or of the average."""
        return next(iter(self.record["results"].values()))[key]

    def table(self, name):
        return np.loadtxt(self.folder / name, skiprows=1, ndmin=2)


@pytest.fixture
def run(tmp_path):
    """Runs the program in a scratch folder, each time with a new result folder unless the arguments name one."""
    count = 0

    def start(arguments, *, program=AUREOLE, ranks=None, status=0, **options):
        nonlocal count
        count += 1
        words = shlex.split(arguments)
        if "-dir" not in words:
            words += ["-dir", f"out{count}"]
        command = [*(mpirun(ranks) if ranks else []), program, *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, **options)
        assert status is None or done.returncode == status, done.stderr
        return Run(done.returncode, done.stdout, done.stderr, tmp_path / words[words.index("-dir") + 1])

    return start
