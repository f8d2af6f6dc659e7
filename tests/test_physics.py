"""Laws that hold whatever ADDA says. Cases are random but seeded."""

import mie
import numpy as np
import pytest

SHAPES = ["ellipsoid 0.7 1.3", "prism 5 0.8", "egg 0.6 0.3", "biellipsoid 0.8 0.6 0.7 1.3 0.9", "coated 0.4 0.1 0.2 0"]
FINE_SPHERE = (
    "theta:\nmin=0\nmax=180\nJmin=2\nJmax={}\neps=0\nequiv=false\nperiodic=false\n"
    "phi:\nmin=0\nmax=360\nJmin=2\nJmax=5\neps=0\nequiv=true\nperiodic=true\n"
)


def words(values):
    return " ".join(repr(float(value)) for value in values)


def particle(random, loss=1.0):
    shape = random.choice(SHAPES)
    domains = 2 if shape.startswith(("bi", "coated")) else 1
    indices = words(np.ravel([[random.uniform(1.1, 2), loss * random.uniform(0, 0.3)] for _ in range(domains)]))
    return f"-shape {shape} -grid {random.integers(6, 11)} -size {random.uniform(1, 3)} -m {indices} -eps 11"


def direction(theta, phi):
    theta, phi = np.radians([theta, phi])
    return np.array([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])


def amplitudes(table):
    return table[:, -8::2] + 1j * table[:, -7::2]


def test_spheres_converge_to_mie_theory(run):
    exact = mie.efficiencies(1.5 + 0.05j, 2.5)
    errors = []
    for grid in (12, 24, 48):
        result = run(f"-eq_rad 2.5 -m 1.5 0.05 -grid {grid} -pol ldr")
        errors.append(np.max(np.abs(np.array([result["Qext"], result["Qabs"]]) / exact - 1)))
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < errors[0] / 3 and errors[2] < 5e-3
    assert result.table("mueller")[-1, 1] == pytest.approx(mie.backscattered_s11(1.5 + 0.05j, 2.5), rel=0.1)


@pytest.mark.parametrize("beam", ["plane", "barton5 2", "besselCS 1 30", "dipole -beam_center 2 1 2"])
@pytest.mark.parametrize("seed", range(4))
def test_energy_is_conserved(run, seed, beam):
    random = np.random.default_rng(seed)
    result = run(f"{particle(random, loss=seed % 2)} -orient {words(random.uniform(0, 180, 3))} -beam {beam} -Csca")
    assert result["Csca"] + result["Cabs"] == pytest.approx(result["Cext"], rel=1e-7)
    assert (result["Cabs"] > 0) if seed % 2 else abs(result["Cabs"]) < 1e-13 * result["Csca"]


@pytest.mark.parametrize("seed", range(4))
def test_momentum_is_conserved(run, seed):
    random = np.random.default_rng(seed)
    result = run(f"{particle(random)} -prop {words(random.normal(size=3))} -asym -Cpr")
    expected = np.array([0, 0, result["Cext"]]) - result["Csca.g"]
    assert result["Cpr"] == pytest.approx(expected, abs=1e-4 * result["Cext"])


@pytest.mark.parametrize("seed", range(4))
def test_optical_theorem(run, seed):
    random = np.random.default_rng(seed)
    result = run(f"{particle(random)} -prop {words(random.normal(size=3))} -scat_matr ampl")
    s1, s2 = amplitudes(result.table("ampl"))[0, :2]
    assert 4 * np.pi * s2.real == pytest.approx(result.record["results"]["Y"]["Cext"], rel=1e-9)
    assert 4 * np.pi * s1.real == pytest.approx(result.record["results"]["X"]["Cext"], rel=1e-9)


@pytest.mark.parametrize("polar", [160, 20, 65], ids=["from above", "from below", "total internal reflection"])
@pytest.mark.parametrize("seed", range(2))
def test_energy_is_conserved_over_a_substrate(run, tmp_path, seed, polar):
    (tmp_path / "alldir_params.dat").write_text(FINE_SPHERE.format(11))
    random = np.random.default_rng(seed)
    light = f"-surf 2.6 1.5 0 -prop {words(direction(polar, 40))}"
    result = run(f"{particle(random, loss=seed)} {light} -Csca -scat_matr none")
    # ADDA weights the power that enters the substrate by 1/m; the quadrature meets a cusp at the critical angle.
    assert result["Csca"] + result["Cabs"] == pytest.approx(result["Cext"], rel=2e-4)


@pytest.mark.parametrize("surface", ["1 0", "1.5 0", "0.3 3", "inf"])
@pytest.mark.parametrize("seed", range(2))
def test_reciprocity(run, tmp_path, seed, surface):
    random = np.random.default_rng(seed)
    common = f"{particle(random)} -pol rrc -surf 2.6 {surface} -store_scat_grid -scat_matr ampl"
    first, second = [(random.uniform(10, 80), random.uniform(0, 360)) for _ in range(2)]

    def scatter(source, observer):
        (tmp_path / "scat_params.dat").write_text(f"global_type=pairs\nN=1\npairs=\n{words(observer)}\n")
        return amplitudes(run(f"{common} -prop {words(-direction(*source))}").table("ampl_scatgrid"))[0]

    s1, s2, s3, s4 = scatter(first, second)
    assert scatter(second, first) == pytest.approx([s1, s2, -s4, -s3], abs=1e-8 * abs(s1))


def test_a_substrate_without_contrast_changes_nothing(run):
    common = f"{particle(np.random.default_rng(0))} -prop 0.3 0.2 -1"
    assert run(f"{common} -surf 2.6 1.000000001 0")["Cext"] == pytest.approx(run(common)["Cext"], rel=1e-7)


def test_vanishing_contrast_gives_the_born_limit(run):
    result = run("-shape ellipsoid 0.7 1.3 -grid 10 -eq_rad 2 -m 1 1e-7 -eps 12")
    assert result["Cabs"] == pytest.approx(2e-7 * 4 / 3 * np.pi * 2**3, rel=1e-5)


def test_a_void_domain_has_the_field_of_a_faint_one(run):
    common = "-shape coated 0.5 -grid 8 -size 2 -eps 12 -store_int_field -m 1.5 0.1"
    void, faint = (run(f"{common} {index} 0").table("IntField-Y") for index in ("1", "1.00001"))
    assert void == pytest.approx(faint, abs=1e-4)


def test_a_bessel_beam_is_continuous_on_its_axis(run):
    on, off = (run(f"-grid 5 -beam besselLE 1 30 -beam_center {x} 0 0 -store_beam") for x in (0, 1e-9))
    assert on.table("IncBeam-Y") == pytest.approx(off.table("IncBeam-Y"), abs=1e-8)


def test_an_average_turns_the_particle_in_an_off_axis_beam(run, tmp_path):
    rule = "{}:\nmin={}\nmax={}\nJmin=1\nJmax=1\neps=0\nequiv=true\nperiodic=true\n"
    angles = [("alpha", 0, 360), ("beta", 40, 40), ("gamma", 70, 70)]
    (tmp_path / "avg_params.dat").write_text("".join(rule.format(*row) for row in angles))
    common = "-shape egg 0.6 0.3 -grid 6 -pol rrc -beam lminus 2 -beam_center 1 0 0 -ntheta 4 -eps 10"
    singles = [run(f"{common} -orient {alpha} 40 70").table("mueller")[:5] for alpha in (0, 180)]
    assert run(f"{common} -orient avg").table("mueller") == pytest.approx(np.mean(singles, axis=0), abs=1e-8)


def test_far_apart_voxels_scatter_alone(run, tmp_path):
    (tmp_path / "one").write_text("0 0 0\n")
    (tmp_path / "two").write_text("0 0 0\n90000 70000 50000\n")
    one, two = (run(f"-shape read {name} -dpl 15 -m 1.5 0.1") for name in ("one", "two"))
    assert two["Cabs"] == pytest.approx(2 * one["Cabs"], rel=1e-5)
    assert "direct product" in two.log
