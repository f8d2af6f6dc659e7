"""Means over size distributions and random realizations."""

import mie
import numpy as np
import pytest
from conftest import needs_mpi
from scipy import stats

import aureole
from aureole import solve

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
        ("-size_dist gamma @r 0.1 -sweep r list 1 2", "cannot take a variable"),
    ],
)
def test_refusals(run, words, message):
    assert message in run(words, status=1).stderr
