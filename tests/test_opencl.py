"""Many solves on one OpenCL device or several, and the programs that fill the cache of kernels."""

import os
import re
import subprocess

import numpy as np
import pytest
from conftest import AUREOLE, BUILD, needs_opencl

pytestmark = needs_opencl

JOBS = {
    "sweep": "-shape ellipsoid 1 1.5 -grid 8 -size 1 -m 1.5 0.1 -lambda_range 2 3 8",
    "orientations": "-shape ellipsoid 0.7 1.5 -grid 8 -size 1 -m 1.5 0.1 -scheme classic -orient avg",
    "blocks of waves": "-shape prism 3 1 -grid 16 -size 3 -m 2.2 0 -scheme classic -pol fcd -orient avg -eps 3",
}


def extinction(result):
    spectrum = result.folder / "spectrum.csv"
    return np.genfromtxt(spectrum, delimiter=",", names=True)["Cext"] if spectrum.exists() else result["Cext"]


@pytest.mark.parametrize("job", JOBS)
def test_two_devices_share_a_job(run, job):
    two_devices = os.environ | {"POCL_DEVICES": "pthread pthread"}
    listed = subprocess.run([AUREOLE, "-gpu", "list"], capture_output=True, text=True, env=two_devices).stdout
    shared = run(f"{JOBS[job]} -backend opencl -threads 4", env=two_devices)
    if "(GPU" not in listed:
        assert "and 1 more" in shared.record["backend"]["description"]
    tolerance = 1e-3 if "-eps 3" in JOBS[job] else 1e-5
    assert extinction(shared) == pytest.approx(extinction(run(f"{JOBS[job]} -backend cpu")), rel=tolerance)


def test_a_compiler_process_puts_a_program_into_the_cache(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "POCL_CACHE_DIR": str(tmp_path / "driver")}
    good, bad = tmp_path / "good.cl", tmp_path / "bad.cl"
    good.write_text("__kernel void clear(__global int* x) { *x = 0; }")
    bad.write_text("not OpenCL")
    command = [BUILD / "lib" / "aureole_compiler", "0", good, bad]
    subprocess.run(command, env=environment, capture_output=True, check=True)  # this waits for its output to close
    (binary,) = (tmp_path / "aureole").glob("*.bin")
    assert b"void clear" in binary.read_bytes()
    assert not good.exists()
    assert bad.exists()


def test_prepare_wants_whole_boxes(run):
    assert re.search(r"-gpu.*nz", run("-gpu prepare 8 8", status=1).stderr)
