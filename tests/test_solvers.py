import re

import pytest

from aureole import load

METHODS = ["bcgs2", "bicg", "bicgstab", "cgnr", "cocr", "csym", "qmr", "qmr2"]
PARTICLE = "-shape coated 0.5 0.1 0 0.1 -grid 12 -m 1.5 0.01 2 0.1 -pol ldr -prop 1 2 3 -eps 9"


@pytest.mark.parametrize("options", ["", *(f"-iter {method}" for method in METHODS)])
def test_a_cube_one_wavelength_thick_is_solved(run, options):
    """Here b^T b = 0, on which the complex symmetric methods break down."""
    result = run(f"-shape box -size 1 -lambda 1 -grid 16 -scheme classic {options}")
    assert result["Qext"] == pytest.approx(4.08044, abs=5e-5)
    assert ("breakdown" in result.log) == (options[6:] in ("bicg", "qmr", "qmr2"))


@pytest.mark.parametrize(
    "method, third",
    {
        "qmr": 4.863109609e-2,
        "bicg": 5.1566455933e-2,
        "bicgstab": 1.7692623714e-3,
        "cgnr": 8.089902221e-2,
        "csym": 0.19752926239,
    }.items(),
)
def test_iterates_are_those_of_adda(run, method, third):
    stdout = run(f"-grid 8 -m 1.5 0.1 -scheme classic -iter {method}").log
    assert float(re.search(r"RE_003 = (\S+)", stdout)[1]) == pytest.approx(third, rel=1e-8)


@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize("method", ["bcgs2", "bicg", "bicgstab", "cocr", "qmr"])
def test_any_precision_and_preconditioner_give_the_same_result(run, method, precision):
    plain = run(f"{PARTICLE} -iter {method}")
    result = run(f"{PARTICLE} -iter {method} -precision {precision} -precond circulant -opt mem")
    assert result["Cext"] == pytest.approx(plain["Cext"], rel=1e-8)
    assert result["convergence"]["residual"] <= 1e-9
    assert result["convergence"]["iterations"] < plain["convergence"]["iterations"]


def test_a_metal_core_in_glass_has_a_preconditioner_for_each(run):
    common = "-shape coated 0.6 -grid 16 -size 0.1 -lambda 0.6 -m 1.5 0 0.2 3 -pol ldr"
    plain, default = run(f"{common} -iter qmr"), run(common)
    assert default["Cext"] == pytest.approx(plain["Cext"], rel=1e-4)
    assert default["convergence"]["iterations"] < plain["convergence"]["iterations"] / 2


def test_the_iteration_limit_marks_the_results(run):
    assert run("-grid 8 -iter qmr -maxiter 10").stderr.count("converge") == 0
    result = run("-grid 8 -iter qmr -maxiter 9", status=3)
    assert "did not converge" in result.stderr
    assert "NOT CONVERGED" in (result.folder / "CrossSec-Y").read_text()
    assert result.record["status"] == "unconverged"


@pytest.mark.parametrize("options", ["", "-iter qmr"])
def test_a_tolerance_below_rounding_is_not_claimed(run, options):
    result = run(f"-grid 8 -eps 20 {options}", status=3)
    assert 1e-18 < result["convergence"]["residual"] < 1e-14


def test_threads_do_not_change_a_bit(run):
    one, three = (run(f"-grid 30 -m 1.4 0.01 -threads {count}") for count in (1, 3))
    assert one.record["results"] == three.record["results"]


@pytest.mark.parametrize("particle", ["-size 0.002 -m 1.5 0", "-size 0.002 -m 3 1e-7", "-size 0.05 -m 1.00001 0"])
@pytest.mark.parametrize("job", ["", "-orient avg", "-iter bicgstab -precision mixed"])
def test_weak_extinction_keeps_its_digits(run, particle, job):
    """Cext is then the small imaginary part of a nearly real sum, while Csca and Cabs are sums of squares."""
    result = run(f"-shape ellipsoid 1 1.5 -grid 8 -lambda 0.5 {particle} -Csca {job}")
    assert result["Cext"] == pytest.approx(result["Csca"] + result["Cabs"], rel=5e-5, abs=0)


@pytest.mark.parametrize("beam", ["focus 0.7 azimuthal", "besselCS 3 30"])
@pytest.mark.parametrize("grid, within", [("-grid 8", 5e-5), ("", 3e-3)])
def test_weak_extinction_on_the_dark_axis_of_a_beam_keeps_its_digits(run, beam, grid, within):
    result = run(f"-size 0.1 -m 1.5 0 -beam {beam} {grid} -Csca")
    assert result["Cext"] == pytest.approx(result["Csca"], rel=within, abs=0)


@pytest.mark.parametrize("job", ["", "-orient avg", "-orient avg -pol ldr"])
def test_weak_scattering_keeps_its_digits(run, job):
    common = f"-shape ellipsoid 1 1.5 -grid 8 -size 0.001 -m 1.5 0.5 {job}"
    single, sweep = run(f"{common} -lambda 0.5 -Csca -derived"), run(f"{common} -lambda 0.5 0.6")
    assert single["albedo"] == pytest.approx(single["Csca"] / single["Cext"], rel=5e-5, abs=0)
    assert load(sweep.folder)["Csca"][0] == pytest.approx(single["Csca"], rel=5e-5, abs=0)


@pytest.mark.parametrize(
    "arguments",
    [
        "-shape coated 0.5 -grid 9 -size 0.02 -m 1.674 0 1.01 0 -surf 0.032 inf -prop 0.5 0 -1 -pol rrc",
        "-shape spherebox 0.6 -grid 8 -size 0.6606 -m 0.857 0 3.942 0.0007723 -pol ldr",
        "-shape ellipsoid 0.6 1.5 -grid 9 -size 0.01 -m 0.371 3.87 -beam dipole -beam_center 0.011 0 0.01 -pol rrc",
    ],
)
def test_results_that_nearly_cancel_keep_their_digits(run, arguments):
    default, deep = run(arguments), run(f"{arguments} -iter qmr -eps 14", status=None)
    assert default["Cext"] == pytest.approx(deep["Cext"], rel=1e-4, abs=0)
    if "dipole" in arguments:
        assert default["decay"]["radiative"] == pytest.approx(deep["decay"]["radiative"], rel=1e-4)


def test_bcgs2_finishes_its_step_as_adda_does(run):
    assert run("-grid 8 -m 1.5 0.1 -scheme classic -iter bcgs2 -eps 3")["Cabs"] == pytest.approx(5.009615338, rel=1e-9)


@pytest.mark.parametrize(
    "particle",
    [
        "-shape prism 6 0.5 -grid 21 -m 1.8 0",
        "-shape egg 0.7 0.3 -grid 16 -m 2.2 0.01",
        "-shape box 0.9 0.7 -grid 15 -anisotr -m 2 0 1.7 0 1.8 0.01 -precond none",
        "-shape cylinder 1 -grid 14 -size 5 -m 1.9 0 -surf 2.6 1.5 0 -precision double",
    ],
)
def test_folding_a_symmetric_particle_saves_iterations_and_changes_nothing(run, particle):
    common = f"{particle} -prop 1 2 -3 -eps 8 -store_int_field"
    folded, whole = run(common), run(f"{common} -sym no")
    assert folded.table("IntField-X") == pytest.approx(whole.table("IntField-X"), abs=2e-5)
    assert folded["convergence"]["iterations"] < 0.85 * whole["convergence"]["iterations"]


@pytest.mark.parametrize(
    "plate",
    [
        "-shape prism 6 0.1 -grid 50 -m 1.6 0 -scheme classic",
        "-shape cylinder 0.12 -grid 41 -m 1.8 0.001 -dpl 12 -scheme accurate",
        "-shape prism 5 0.1 -grid 60 -m 1.9 0 -scheme classic -sym no",
    ],
)
def test_a_plate_is_preconditioned_exactly_across_its_layers(run, plate):
    slab, circulant = (run(f"{plate} -prop 1 2 2 -backend cpu {how}") for how in ("", "-opt mem"))
    assert slab["Cext"] == pytest.approx(circulant["Cext"], rel=1e-4)
    assert slab["convergence"]["iterations"] < 0.7 * circulant["convergence"]["iterations"]


def test_each_stage_takes_over_when_rounding_stalls_the_one_before(run):
    problem = "-grid 8 -size 8 -m 6 0 -scheme classic"
    stalled, plain = run(f"{problem} -eps 16", status=3), run(f"{problem} -eps 11")
    assert [stage.split(", ")[:2] for stage in stalled.fallbacks] == [
        ["cocr", "double precision"],
        ["qmr", "double precision"],
    ]
    assert plain.fallbacks == []
    assert stalled["Cext"] == pytest.approx(plain["Cext"], rel=1e-8)
