"""Random orientation from a sample of directions, against the exact mean that the T-matrix gives on the same grid."""

import re

import numpy as np
import pytest
from conftest import needs_mpi

EGG = "-shape egg 0.7 0.3 -eq_rad 6.5 -m 1.2 0.02 -orient avg -ntheta 18 -asym -threads 1"


def scalars(result):
    return next(iter(result.record["results"].values()))


def exact_on_last_grid(run, common, result):
    halo = 4
    cells = int(re.findall(r"^Grid (\d+)x", result.log, re.MULTILINE)[-1]) - halo
    exact = run(f"{common} -grid {cells} -eps 3.3")
    assert "spherical waves" in exact.log
    return exact


def test_a_sampled_mean_lies_within_its_errors_and_has_the_symmetries_of_an_exact_one(run):
    common = f"{EGG} -rotate 20 50 30"
    sampled = run(f"{common} -refine 0.05")
    assert "directions of the beam" in sampled.log and "corrected a coarser grid's mean" in sampled.log
    assert "spherical waves" not in sampled.log and not sampled.stderr
    exact = exact_on_last_grid(run, EGG, sampled)
    for key in ("Cext", "Cabs"):
        assert abs(sampled[key] - exact[key]) < scalars(sampled)["errors"][key] < 0.03 * exact[key]
    matrices = sampled.table("mueller")[:, 1:].reshape(-1, 4, 4)
    truth = exact.table("mueller")[:, 1:].reshape(-1, 4, 4)
    assert np.mean(np.abs(matrices - truth) / truth[:, :1, :1]) < 0.01
    signs = np.outer([1, 1, -1, 1], [1, 1, -1, 1])
    assert matrices == pytest.approx(signs * matrices.transpose(0, 2, 1), abs=1e-9 * truth[0, 0, 0])


@pytest.mark.parametrize("absorption", [0.02, 2e-4])
def test_a_few_directions_take_an_exact_mean_to_a_finer_grid(run, absorption):
    common = f"-shape ellipsoid 0.8 1.2 -eq_rad 4.5 -m 1.25 {absorption} -orient avg -ntheta 18 -threads 1"
    corrected = run(f"{common} -sym no")
    assert corrected.log.count("spherical waves") == 1 and "corrected a coarser grid's mean" in corrected.log
    exact = exact_on_last_grid(run, common, corrected)
    for key in ("Cext", "Cabs"):
        assert corrected[key] == pytest.approx(exact[key], rel=1e-3)
    assert np.mean(np.abs(corrected.table("mueller")[:, 1] / exact.table("mueller")[:, 1] - 1)) < 0.005


@needs_mpi
def test_ranks_and_checkpoints_leave_a_sampled_mean_as_it_is(run):
    common = f"{EGG} -sym no -refine 0.05"
    whole = run(common, ranks=2)
    assert "directions of the beam" in whole.log
    assert run(f"{common} -chpoint 0.001").record["status"] == "stopped"
    resumed = run(f"{common} -chp_load")
    assert resumed.table("mueller") == pytest.approx(whole.table("mueller"), abs=2e-3 * whole.table("mueller")[0, 1])
