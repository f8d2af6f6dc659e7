"""Ways that save work must give what the plain ways give."""

import csv

import numpy as np
import pytest
from conftest import BUILD, DATA, needs_mpi

HOOK = f"-shape read {DATA / 'reference' / 'inputs' / 'hook.geom'} -size 4 -pol fcd -int fcd"


def assert_same_average(actual, exact, within):
    for key in ("Cext", "Cabs", "Csca"):
        assert actual[key] == pytest.approx(exact[key], rel=within, abs=1e-12)
    mueller = exact.table("mueller")[:, 1:]
    assert np.abs((actual.table("mueller")[:, 1:] - mueller) / mueller[:, :1]).max() < 2 * within


@pytest.mark.skipif(not (BUILD / "lib" / "libaureole_hdf5.so").exists(), reason="built without HDF5")
@pytest.mark.parametrize(
    "particle",
    [
        f"{HOOK} -m 1.5 0",
        f"{HOOK} -m 2.1 0.05",
        f"{HOOK} -m 1.4 1e-5",
        "-shape prism 5 0.8 -grid 7 -size 3 -m 1.55 0.01",
        "-shape coated 0.5 0 0 0.2 -grid 8 -size 0.5 -m 1.5 0 1.8 0.6",
    ],
)
def test_rough_solves_and_reciprocity_give_an_average_to_its_tolerance(run, particle):
    common = f"{particle} -orient avg -ntheta 12 -asym"
    rough, plain = run(common), run(f"{common} -eps 8 -store_tmatrix")
    assert_same_average(rough, plain, 1e-5)
    assert rough["convergence"]["residual"] <= 1e-5


@pytest.mark.parametrize("m, ranks", [("1.8 0.05", None), pytest.param("1.5 0", 2, marks=needs_mpi)])
def test_waves_follow_a_polarizability_that_depends_on_the_direction(run, tmp_path, m, ranks):
    section = "{}:\nmin=0\nmax={}\nJmin=2\nJmax=4\neps=0\nequiv={}\nperiodic={}\n"
    rows = [("alpha", 360, "true", "true"), ("beta", 180, "false", "false"), ("gamma", 360, "true", "true")]
    (tmp_path / "rule").write_text("".join(section.format(*row) for row in rows))
    common = f"{HOOK.split(' -pol')[0]} -m {m} -pol ldr -orient avg rule -ntheta 12 -asym"
    by_waves, solved = run(common, ranks=ranks), run(f"{common} -iter qmr -eps 8")
    assert "spherical waves" in by_waves.log and "each orientation" not in by_waves.log
    assert "spherical waves" not in solved.log
    assert_same_average(by_waves, solved, 1e-5)


@needs_mpi
def test_groups_of_ranks_share_the_rough_solves(run):
    common = "-shape egg 0.7 0.3 -grid 8 -size 3 -m 1.6 0.05 -orient avg -ntheta 12 -asym"
    assert_same_average(run(common, ranks=2), run(common), 1e-5)


@pytest.mark.parametrize("plane", ["", "-scat_plane"])
def test_a_series_over_turns_equals_the_turns_one_by_one(run, tmp_path, plane):
    """Eight turns are too few for this particle, so the series must also err as they do."""
    section = "{}:\nmin={}\nmax={}\nJmin=1\nJmax=3\neps=0\nequiv=true\nperiodic=true\n"
    (tmp_path / "rule").write_text(
        "".join(section.format(*row) for row in [("alpha", 10, 370), ("beta", 50, 50), ("gamma", 70, 70)])
    )
    common = f"{HOOK} -m 1.5 0.01 -ntheta 12 -eps 10 -asym {plane}"
    turns = [run(f"{common} -orient {10 + 45 * turn} 50 70").table("mueller")[:13] for turn in range(8)]
    mean = run(f"{common} -orient avg rule").table("mueller")[:13]
    assert mean == pytest.approx(np.mean(turns, axis=0), abs=1e-8 * mean[0, 1])


@pytest.mark.parametrize("light", ["", "-prop 1 0 0", "-prop 1 0 2"])
def test_a_named_solver_keeps_its_iterates_within_a_class(run, light):
    common = f"-shape ellipsoid 0.8 1.3 -grid 11 -m 1.4 0.1 -scheme classic -iter bicgstab {light}"
    confined, whole = run(common), run(f"{common} -sym no")
    assert confined["Cext"] == pytest.approx(whole["Cext"], rel=1e-10)
    assert confined["convergence"]["iterations"] == whole["convergence"]["iterations"]


def spectrum(result):
    return list(csv.DictReader((result.folder / "spectrum.csv").read_text().splitlines()))


@pytest.mark.parametrize(
    "sweep, last",
    [("-m 3.5 0.02 -lambda_range 0.6 0.8 65", "-m 3.5 0.02 -lambda {lambda}"), (None, "-lambda 0.6 -m {n} 0.02")],
)
def test_most_points_of_a_dense_sweep_need_no_iteration(run, sweep, last):
    body = "-shape cylinder 0.5 -size 0.25 -grid 10 -threads 1"
    rows = spectrum(run(f"{body} {sweep or '-lambda 0.6 -m @n 0.02 -sweep n 1.5 3 65'}"))
    interpolated = [row for row in rows if row["iterations_Y"] == "0"]
    assert len(interpolated) > 0.6 * len(rows) and {row["status"] for row in rows} == {"ok"}
    for row in interpolated[::16]:
        alone = run(f"{body} {last.format(**row)} -eps 9")
        assert float(row["Cext_Y"]) == pytest.approx(alone["Cext"], rel=3e-5)


def test_a_series_of_outgoing_waves_gives_the_plain_sum(run, tmp_path):
    random = np.random.default_rng(1)
    directions = random.normal(size=(600, 3))
    points = directions * (random.uniform(14, 400, 600) / np.linalg.norm(directions, axis=1))[:, None]
    np.savetxt(tmp_path / "many", points)
    np.savetxt(tmp_path / "few", points[:3])
    common = "-shape egg 0.7 0.3 -grid 20 -size 7 -m 1.3 0.01 -prop 1 2 3 -scheme classic -near_field points"
    many, few = (run(f"{common} {name}").table("NearField-Y") for name in ("many", "few"))
    assert many[:3] == pytest.approx(few, abs=1e-6)
