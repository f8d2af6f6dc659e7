"""Problems with random options give the same results in every way of solving them. See differential.py."""

import differential
import pytest
from conftest import needs_mpi, needs_opencl

import aureole


@pytest.mark.parametrize(
    "ways, seeds",
    [
        (["default", "tight"], range(1, 17)),
        (["default", "threads", "frugal"], range(18, 31)),
        (["library", "baseline"], range(33, 40)),
        pytest.param(["opencl"], range(40, 44), marks=needs_opencl),
        pytest.param(["mpi"], range(9, 12), marks=needs_mpi),
    ],
)
def test_every_way_agrees_with_the_plainest(ways, seeds):
    solver = aureole.Solver()
    endings, faults = zip(*(differential.check(seed, ways, solver) for seed in seeds), strict=True)
    assert sum(faults, []) == []
    assert endings.count("solved") >= len(seeds) / 2


def test_a_slightly_different_problem_is_found_out():
    plain, other = (differential.solve(f"-grid 4 -size 1 -m {m} 0.1")[1] for m in (1.5, 1.502))
    assert any(fault.startswith("mueller is off") for fault in differential.differences(other, plain, 1e-3))
