"""Means over sizes, shapes and realizations, and stored tables that are merged, weighed and mixed."""

import mie
import numpy as np
import pytest
from conftest import needs_mpi
from scipy import stats

import aureole
from aureole import combine, solve, vary

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

INDEX = 1.45 + 0.02j


def mie_means(distribution, wavelength):
    """Over a distribution of SciPy's."""
    radii = np.geomspace(max(distribution.ppf(1e-9), 1e-4), distribution.isf(1e-9), 300)
    sizes, areas = 2 * np.pi * radii / wavelength, np.pi * radii**2
    extinction, absorption = np.transpose([mie.efficiencies(INDEX, x) for x in sizes]) * areas
    s11 = np.array([mie.backscattered_s11(INDEX, x) for x in sizes])

    def mean(values):
        return np.trapezoid(values * distribution.pdf(radii) * radii, np.log(radii))

    return {
        "Cext": mean(extinction),
        "Cabs": mean(absorption),
        "Qext": mean(extinction) / mean(areas),
        "MAC": mean(absorption) / mean(2 * areas * radii * 4 / 3),
        "lidar_ratio": mean(extinction) / mean(s11) * (2 * np.pi / wavelength) ** 2,
    }


@pytest.mark.parametrize(
    "form, distribution, wavelength",
    [
        (("lognormal", 0.06, 1.4), stats.lognorm(np.log(1.4), scale=0.06), 0.55),
        (("gamma", 0.1, 0.1), stats.gamma(8, scale=0.01), 10),  # where the largest sizes matter most
        (("power", 3.5, 0.02, 0.25), stats.truncpareto(2.5, 12.5, scale=0.02), 0.55),
    ],
)
def test_spheres_follow_mie_theory_within_their_errors(form, distribution, wavelength):
    result = solve(size_dist=form, m=INDEX, wavelength=wavelength, density=2)
    for name, exact in mie_means(distribution, wavelength).items():
        assert result[name] == pytest.approx(exact, rel=0.03 if name == "lidar_ratio" else 0.01), name
        assert abs(result[name] - exact) <= result[f"{name}_error"] <= 0.05 * exact, name


def test_listed_sizes_give_their_weighted_mean_at_each_point_of_a_sweep(run, tmp_path):
    (tmp_path / "sizes.csv").write_text("number,diameter\n3,1\n0,1.5\n1,2\n")
    options = "-shape box 0.5 2 -m @n 0.1 -sweep n list 1.3 1.6 -lambda 4 5 6 -grid 4 -eps 8 -ntheta 4 -asym"
    mean = aureole.load(run(f"{options} -size_dist table sizes.csv").folder)
    each = aureole.load(run(f"{options} -eq_rad 0.5 1").folder)
    for name in ("Cabs_X", "Csca", "mueller"):
        assert mean[name] == pytest.approx(0.75 * each[name][:, 0] + 0.25 * each[name][:, 1], rel=1e-6, abs=1e-9)
    scattered = np.tensordot(each["Csca"][..., None] * each["g"], [0.75, 0.25], (1, 0))
    assert mean["g"] == pytest.approx(scattered / mean["Csca"][..., None], rel=1e-6, abs=1e-9)
    assert mean["r_eff"] == pytest.approx((0.75 / 8 + 0.25) / (0.75 / 4 + 0.25))


@pytest.mark.parametrize("body", [{"shape": ("fractal", 5, 1.8, 1.3)}, {"granul": (0.1, 0.6), "m": [1.3, 2 + 0.1j]}])
def test_realizations_give_their_mean_and_scatter(body):
    options = {"eq_rad": 1, "grid": 8, "eps": 8, "m": INDEX} | body
    each = [solve(**options, seed=seed)["Cabs_X"] for seed in (4, 5, 6)]
    mean = solve(**options, seed=4, realizations=3)
    assert mean["Cabs_X"] == pytest.approx(np.mean(each), rel=1e-6)
    assert mean["Cabs_scatter_X"] == pytest.approx(np.std(each, ddof=1), rel=1e-3)


def test_a_mixture_has_the_mean_and_the_scatter_of_its_shapes():
    options = {"eq_rad": 1, "grid": 6, "eps": 8, "m": INDEX, "density": 2, "ntheta": 4}
    box, balls = (
        solve(shape=("box", 0.5, 2), **options),
        solve(shape=("fractal", 4, 1.8, 1.3), realizations=2, **options),
    )
    mean = solve(mixture=[(1, "box", 0.5, 2), (3, "fractal", 4, 1.8, 1.3)], realizations=2, **options)
    stored = combine(box, balls, shares=(1, 3))
    half_plane = {"mueller": balls["mueller"][:5]}  # the box's symmetry leaves it no more
    for name in ("Cext", "MAC", "mueller"):
        expected = 0.25 * box[name] + 0.75 * half_plane.get(name, balls[name])
        assert mean[name] == pytest.approx(expected, rel=1e-6, abs=1e-9)
        assert stored[name] == pytest.approx(mean[name], rel=1e-6, abs=1e-9)
    between = 0.25 * 0.75 * (box["Cext"] - balls["Cext"]) ** 2
    assert mean["Cext_scatter"] ** 2 == pytest.approx(between + 0.75 * balls["Cext_scatter"] ** 2, rel=1e-4)


def test_materials_mix_by_their_masses():
    light, heavy = (solve(eq_rad=r, m=INDEX, grid=4, density=rho) for r, rho in ((1, 1), (0.5, 4)))
    mass = 4 * np.pi / 3 * (2 * 1 + 5 * 4 / 8)
    assert combine(light, heavy, shares=(2, 5))["MAC"] == pytest.approx((2 * light["Cabs"] + 5 * heavy["Cabs"]) / mass)


def test_swept_distributions_share_their_sizes_and_store_them(tmp_path):
    form = ("gamma", vary("r", [0.1, 0.13]), 0.05)
    swept = solve(size_dist=form, m=INDEX, wavelength=[0.7, 3], density=2, dir=tmp_path)
    for name, exact in mie_means(stats.gamma(18, scale=0.0065), 0.7).items():
        assert abs(swept[name][1, 0] - exact) <= swept[f"{name}_error"][1, 0] <= 0.03 * exact, name
    sizes = aureole.load(tmp_path / "sizes.nc")
    assert sizes.swept == ("eq_rad", "wavelength") and sizes["iterations"].sum() < 0.7 * swept["iterations"].sum()
    again = combine(tmp_path / "sizes.nc", size_dist=form)
    for name in ("Cext", "g", "MAC", "lidar_ratio_error"):
        assert again[name] == pytest.approx(swept[name], rel=1e-6, abs=1e-12), name


@pytest.fixture(scope="module")
def table():
    return solve(eq_rad_range=(0.02, 0.3, 20, "log"), m=INDEX, wavelength=0.55, derived=True)


@pytest.mark.parametrize(
    "form, distribution",
    [
        (("lognormal", 0.07, 1.35), stats.lognorm(np.log(1.35), scale=0.07)),
        (("lognormal", 0.1, 1.01), stats.lognorm(np.log(1.01), scale=0.1)),  # narrower than a step
        (("power", 3, 0.03, 0.21), stats.truncpareto(2, 7, scale=0.03)),
    ],
)
def test_a_stored_table_is_weighed_within_its_errors(table, form, distribution):
    result = combine(table, size_dist=form, density=2)
    for name, exact in mie_means(distribution, 0.55).items():
        assert result[name] == pytest.approx(exact, rel=0.01), name
        assert abs(result[name] - exact) <= result.errors[name], name


def test_the_command_weighs_a_file_as_python_weighs_a_result(table, run, tmp_path):
    table.save(tmp_path / "table.nc")
    stored = aureole.load(run("-combine table.nc -size_dist gamma 0.1 0.05").folder)
    given = combine(table, size_dist=("gamma", 0.1, 0.05))
    assert stored.keys() == given.keys() and "lidar_ratio_error" in given
    for name in given:
        assert stored[name] == pytest.approx(given[name], rel=1e-9), name


def test_a_size_that_all_but_repeats_another_does_no_harm(table):
    twin = solve(eq_rad=table["eq_rad"][11] * 1.00001, m=INDEX, wavelength=0.55, derived=True, grid=6)
    one, other = (combine(*tables, size_dist=("gamma", 0.1, 0.05)) for tables in ([table], [table, twin]))
    assert other["Cext"] == pytest.approx(one["Cext"], rel=1e-6)


def test_a_table_tells_what_it_lacks(table):
    assert "leave out up to" in combine(table, size_dist=("lognormal", 0.15, 1.4)).warnings[-1]
    assert not any("leave out" in text for text in combine(table, size_dist=("gamma", 0.2, 0.2, 0.02, 0.3)).warnings)
    for options, message in [({"size_dist": ("gamma", 30, 0.01)}, "outside"), ({"expansion": True}, "no Mueller")]:
        with pytest.raises(aureole.Error, match=message):
            combine(table, **options)


TABLE = "-shape box 0.5 2 -m 1.5 0.1 -grid 4 -eps 8 -orient avg -ntheta 12 -asym -density 2 -threads 1"


def assert_same_table(one, other):
    one, other = aureole.load(one.folder), aureole.load(other.folder)
    assert one.swept == other.swept and one.status == "done"
    for name in (*one.swept, "Cext", "Qabs", "g", "MAC", "mueller"):
        assert one[name] == pytest.approx(other[name], rel=1e-5, abs=1e-8), name


def test_parts_and_extensions_merge_into_the_whole_table(run):
    whole = run(f"{TABLE} -eq_rad 0.2 0.4 0.6 -lambda 4 5")
    for part in (1, 2):
        share = aureole.load(run(f"{TABLE} -eq_rad 0.2 0.6 -lambda 5 4 -part {part} 2 -dir p{part}").folder)
        assert np.isfinite(share["Cext"]).sum() == 2 and share.converged
    run(f"{TABLE} -eq_rad 0.4 -lambda 4 -dir a")
    assert "1 of the 6 points are in none" in run("-combine p1 p2 a -dir most").stderr
    run(f"{TABLE} -eq_rad 0.4 -lambda 5 -dir b")
    assert_same_table(run("-combine b most/results.nc"), whole)

    listed = "-size_dist list 0.2 3 0.6 1 -expansion"
    assert_same_table(run(f"-combine p1 p2 {listed} -export radmc3d"), run(f"{TABLE} -lambda 4 5 {listed}"))
    assert (
        "only one of their commands has -rotate"
        in run(f"-combine a {run(f'{TABLE} -eq_rad 0.5 -lambda 4 -rotate 0 90 0').folder}").stderr
    )
    assert "would replace" in run("-combine p1 -dir p1", status=1).stderr
    assert "solves nothing" in run("-combine p1 -grid 8", status=1).stderr
    assert "same points" in run("-combine p1 p2 -shares 1 1", status=1).stderr


# Its last size counts as dear, and so all workers solve it together.
UNEVEN = "-shape box 0.05 0.05 -m 1.5 0.1 -grid 44 -eps 6 -orient avg -ntheta 12 -asym -density 2 -size 0.6 0.8 1 1.2 5"


@needs_mpi
def test_threads_and_ranks_share_a_table_of_averages(run):
    alone = run(f"{UNEVEN} -threads 1")
    assert_same_table(run(f"{UNEVEN} -threads 2"), alone)
    assert_same_table(run(f"{UNEVEN} -threads 1", ranks=2), alone)


def test_a_table_goes_on_from_within_a_dear_point(run):
    dear = UNEVEN.replace("0.6 0.8 1 1.2 5", "4.5 5") + " -threads 2"
    assert run(f"{dear} -chpoint 0.001", status=None).record["status"] == "stopped"
    assert_same_table(run(f"{dear} -chp_load"), run(dear))


CLOUD = "-shape fractal 4 1.8 1.3 -size_dist lognormal 0.4 1.3 -realizations 2 -m 1.5 0.1 -grid 6 -threads 1"


def test_an_ensemble_goes_on_from_its_checkpoints(run):
    stopped = run(f"{CLOUD} -chpoint 0.001 -chp_dir saved", status=None)
    assert stopped.record["status"] == "stopped"
    resumed = run(f"{CLOUD} -chp_load -chp_dir saved")
    assert "resuming" in resumed.log and resumed["Cext"] == pytest.approx(run(CLOUD)["Cext"], rel=1e-4)
    assert "holds no checkpoint" in run(f"{CLOUD} -seed 2 -chp_load -chp_dir saved", status=1).stderr


@needs_mpi
def test_ranks_share_an_ensemble(run):
    assert run(CLOUD, ranks=2)["Cext"] == pytest.approx(run(CLOUD)["Cext"], rel=1e-4)


@pytest.mark.parametrize(
    "words, message",
    [
        ("-realizations 3", "needs a random shape"),
        ("-size_dist lognormal 1 1.5 -eq_rad 1", "cannot be used with -size or -eq_rad"),
        ("-size_dist lognormal 1 1.5 -store_int_field", "belong to one body"),
        ("-size_dist lognormal 1 0.4", "sigma_g"),
        ("-size_dist list 1 0", "no particles"),
        ("-size_dist lognormal 1 1.5 -eq_rad 1 2", "cannot be used with -size or -eq_rad"),
        ("-size_dist lognormal 1 1.1 5 6", "no particles between"),
        ("-mixture 1 sphere + 2 box", "needs -eq_rad, -size or -size_dist"),
        ("-mixture 1 sphere + 2 coated 0.5 -size 1", "needs 2 refractive indices"),
        ("-mixture 1 sphere -shape box -size 1", "only one of -shape and -mixture"),
        ("-part 1 2", "needs a sweep"),
        ("-part 1 3 -size 1 2", "fewer than the parts"),
        ("-shares 1 2", "needs -combine"),
        ("-combine absent", "absent"),
    ],
)
def test_refusals(run, words, message):
    assert message in run(words, status=1).stderr
