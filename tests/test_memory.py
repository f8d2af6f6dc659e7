"""The estimate of memory, and runs under a limit."""

import resource

import numpy as np
import pytest


@pytest.mark.parametrize(
    "problem",
    [
        "-shape line -grid 30000 -size 200",
        "-shape box 1 0.004 -grid 250 -size 20 -m 1.3 0.01",
        "-shape box 1 10000 -grid 2 -size 0.01 -m 1.3 0.01 -scheme classic",
        "-grid 32 -size 4 -near_field box -4 4 40 -4 4 40 -4 4 40",
        "-grid 8 -size 1 -prop 1 2 3 -near_field box -1 1 60 -1 1 60 -1 1 60",
        "-shape box 1 0.02 -grid 160 -size 20 -m 1.3 0.01 -scheme classic -fft library",
        "-grid 56 -scheme classic -store_int_field",
        "-grid 56 -scheme classic -iter qmr -torque",
        "-grid 16 -size 4 -image hologram 0.8 1 1024",
        "-grid 32 -size 4 -surf 2 1.5 0 -near_field plane z -3 12 200",
    ],
)
def test_the_estimate_is_close_to_the_peak(run, problem):
    memory = run(f"{problem} -threads 1 -backend cpu -maxiter 2", status=None).record["memory"]
    assert memory["estimate_mb"] == pytest.approx(memory["peak_mb"], rel=0.25)


def test_under_a_limit_a_near_field_is_made_in_tiles(run):
    problem = "-grid 16 -size 2 -threads 1 -near_field box -5 5 50 -5 5 50 -5 5 50"
    limit = 100 * 2**20
    whole, tiled = run(problem), run(problem, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    assert whole.record["memory"]["peak_mb"] > 130
    found, expected = (np.load(each.folder / "NearField-Y.npy") for each in (tiled, whole))
    assert (found["place"] == expected["place"]).all()
    assert max(abs(found[name] - expected[name]).max() for name in "EH") < 2e-4
