"""The band-limited interaction and the filtered boundary, which the accurate scheme takes for dielectrics."""

import mie
import numpy as np
import pytest
from conftest import ADDA, ROOT, needs_mpi, needs_opencl

ACCURATE = "-scheme accurate -ntheta 90"


def pattern_error(result, exact):
    """The mean relative error of S11 over the sphere of directions."""
    angles, found = result.table("mueller")[:91, :2].T
    return np.average(abs(found / exact - 1), weights=np.sin(np.radians(angles)))


def sphere_errors(run, m, x, voxels_per_wavelength):
    result = run(f"{ACCURATE} -m {m.real} {m.imag} -eq_rad {x} -dpl {voxels_per_wavelength * m.real} -prop 2 1 4")
    assert "band-limited" in result.log and result.stderr == ""
    extinction, absorption = mie.efficiencies(m, x)
    exact = mie.pattern(m, x, np.arange(0, 181, 2))
    return abs(result["Qext"] / extinction - 1), abs(result["Qabs"] / absorption - 1), pattern_error(result, exact)


@pytest.mark.parametrize("m, x", [(1.05 + 0.001j, 16), (1.31 + 0.002j, 12), (1.55 + 0.01j, 10), (1.8 + 0.1j, 8)])
def test_five_voxels_to_a_wavelength_suffice(run, m, x):
    assert np.all(np.less(sphere_errors(run, m, x, 5), [0.003, 0.01, 0.03]))


@pytest.mark.parametrize("m, x", [(1.1 + 0.001j, 9), (2 + 0.05j, 5)])
def test_the_pattern_converges_faster_than_the_square_of_the_voxel(run, m, x):
    assert sphere_errors(run, m, x, 10)[2] < sphere_errors(run, m, x, 5)[2] / 4


def test_silicon_has_its_resonances_in_place_and_is_quickly_solved(run):
    """The filter's overshoot would take its laminates through a pole."""
    for x in (0.78, 0.83, 1.17):
        result = run(f"-m 3.7 0.01 -eq_rad {x} -grid 16")
        assert [result["Qext"], result["Qabs"]] == pytest.approx(mie.efficiencies(3.7 + 0.01j, x), rel=0.04)
        assert result["convergence"]["iterations"] < 35


def test_the_angular_step_follows_the_size_and_not_the_grid(run):
    def steps(options, **keywords):
        return len(run(f"-m 1.01 0 {options}", **keywords).table("mueller")) - 1

    assert steps("-size 2 -grid 6") == steps("-size 2 -grid 48") == 180
    assert steps("-size 300 -grid 6") == 720
    assert steps("-size 300 -grid 6", program=ADDA) == 90


def test_two_materials_follow_layered_mie_theory(run):
    result = run(f"{ACCURATE} -shape coated 0.62 -m 1.2 0.002 1.5 0.02 -eq_rad 10 -dpl 7.5 -mie")
    assert [result["Qext"], result["Qabs"]] == pytest.approx(
        [result.record["mie"]["Qext"], result.record["mie"]["Qabs"]], rel=0.004
    )


def test_a_faint_box_has_the_form_factor_of_its_true_sides(run):
    """Rayleigh-Gans theory. The faces along y and z cut the voxels, and those along x lie between them."""
    sides, contrast = 14 * np.array([1, 0.83, 1.27]), 1.00001**2 - 1
    result = run(f"{ACCURATE} -shape box 0.83 1.27 -size 14 -m 1.00001 0 -dpl 6")
    theta = np.radians(np.arange(0, 181, 2))
    form = np.sinc(sides[1] * np.sin(theta) / (2 * np.pi)) * np.sinc(sides[2] * (1 - np.cos(theta)) / (2 * np.pi))
    exact = abs(contrast * sides.prod() / (4 * np.pi) * form) * np.sqrt((1 + np.cos(theta) ** 2) / 2)
    assert np.sqrt(result.table("mueller")[:91, 1]) == pytest.approx(exact, rel=0.02, abs=2e-3 * exact[0])


@pytest.mark.parametrize(
    "shape",
    [
        "bicoated 1.1 0.5",
        "biellipsoid 0.9 0.7 0.8 1.1 0.6",
        "box",
        "box 0.37 0.05",
        "capsule 0.7",
        "chebyshev 0.2 5",
        "cylinder 1",
        "egg 0.6 0.3",
        "plate 0.3",
        "prism 5 0.61",
        "rbc 0.35 0.18 0.65",
        "spherebox 0.7",
        "superellipsoid 1 0.8 0.4 2.5",
        f"mesh {ROOT}/examples/octahedron.obj",
        f"spheres {ROOT}/examples/aggregate.txt",
    ],
)
def test_the_filter_keeps_the_volume(run, shape):
    """A faint and tiny body absorbs in proportion to it."""
    domains = 2 if shape.split()[0] in ("bicoated", "biellipsoid", "spherebox") else 1
    common = f"-shape {shape} -size 0.01 -no_vol_cor -scat_matr none -m {'1 1e-5 ' * domains}"
    filtered, smooth = run(f"{common} -grid 20 -boundary filtered"), run(f"{common} -grid 24 -boundary smooth")
    assert filtered["Cabs"] == pytest.approx(smooth["Cabs"], rel=0.006)


def test_a_graded_sphere_may_have_layers_thinner_than_the_filter(run):
    diameters = np.linspace(1, 0, 20, endpoint=False)
    indices = " ".join(f"{np.sqrt(2.2 - d**2)} 0.01" for d in diameters)
    result = run(f"{ACCURATE} -shape onion {' '.join(map(str, diameters[1:]))} -m {indices} -eq_rad 8 -dpl 7.5 -mie")
    exact = result.record["mie"]
    assert [result["Qext"], result["Qabs"]] == pytest.approx([exact["Qext"], exact["Qabs"]], rel=0.004)


@pytest.mark.parametrize("light", ["-beam barton5 4 -orient 10 20 30", "-prop 1 0 1"])
def test_filtered_voxels_conserve_energy_and_momentum(run, light):
    result = run(f"{ACCURATE} -shape prism 5 0.8 -size 7 -m 1.5 0.05 -dpl 7.5 {light} -Csca -asym -Cpr -eps 9")
    assert result["Csca"] + result["Cabs"] == pytest.approx(result["Cext"], rel=1e-6)
    if "beam" not in light:
        assert result["Cpr"][2] == pytest.approx(result["Cext"] - result["g"][2] * result["Csca"], rel=1e-5)


@pytest.mark.parametrize("height", [5, 6.3, 9])
def test_the_halo_stays_above_a_substrate(run, height):
    common = f"{ACCURATE} -eq_rad 5 -m 1.4 0.01 -surf {height} 1.6 0 -prop 1 0 -2"
    coarse, fine = run(f"{common} -dpl 7"), run(f"{common} -dpl 20 -boundary smooth")
    assert "band-limited" in coarse.log
    assert [coarse["Cext"], coarse["Cabs"]] == pytest.approx([fine["Cext"], fine["Cabs"]], rel=0.01)


def test_an_average_and_a_sweep_follow_mie_theory(run):
    common = "-scheme accurate -m 1.4 0.01 -grid 12"
    assert run(f"{common} -eq_rad 4 -orient avg")["Qabs"] == pytest.approx(
        mie.efficiencies(1.4 + 0.01j, 4)[1], rel=3e-3
    )
    sweep = run(f"{common} -eq_rad 0.4 -lambda_range 0.5 0.7 3")
    wavelengths, extinction = np.loadtxt(sweep.folder / "spectrum.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    exact = [mie.efficiencies(1.4 + 0.01j, 0.8 * np.pi / at)[0] * np.pi * 0.16 for at in wavelengths]
    assert extinction == pytest.approx(exact, rel=3e-3)


@pytest.mark.parametrize("shape", ["prism 6 0.7 -grid 11", "coated 0.5 0.1 0 0.2 -grid 12"])
@pytest.mark.parametrize(
    "options, ranks", [pytest.param("", 3, marks=needs_mpi), pytest.param("-backend opencl", None, marks=needs_opencl)]
)
def test_back_ends_agree(run, shape, options, ranks):
    common = f"{ACCURATE} -shape {shape} -size 8 -m 1.5 0.01 1.2 0 -prop 1 0 2 -eps 9"
    assert run(f"{common} {options}", ranks=ranks)["Cext"] == pytest.approx(run(common)["Cext"], rel=1e-6)


def test_a_saved_shape_leaves_out_the_halo(run):
    result = run(f"{ACCURATE} -grid 20 -save_geom ball -prognosis")
    assert len(np.loadtxt(result.folder / "ball")) == pytest.approx(np.pi / 6 * 20**3, rel=0.015)


@pytest.mark.parametrize(
    "options, boundary",
    [
        ("-size 5 -m 1.5 0", "filtered"),
        ("-size 0.1 -m 3.5 0", "filtered"),
        ("-size 0.1 -m 7 0", "smooth"),
        ("-size 1 -m 7 0", "filtered"),
        ("-size 1 -m 12 0", "smooth"),
        ("-size 1 -shape coated 0.3 -m 1.5 0 0.2 3", "smooth"),
        ("-size 40 -m 1.1 0", "smooth"),
        ("-size 2 -beam dipole 1.3 0 0", "smooth"),
        ("-size 2 -beam dipole 5 0 0", "filtered"),
    ],
)
def test_the_filter_is_chosen_where_it_suits(run, options, boundary):
    assert f"{boundary} boundary" in run(f"{ACCURATE} -grid 12 {options} -prognosis").log


@pytest.mark.parametrize(
    "options", ["-boundary filtered -m 0.2 3", "-boundary filtered -jagged 2", "-boundary smooth -scheme classic"]
)
def test_a_boundary_that_cannot_be_had_is_refused(run, options):
    assert "-boundary" in run(f"-grid 8 {options}", status=1).stderr
