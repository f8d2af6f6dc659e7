"""The accurate scheme against exact and published results."""

import mie
import numpy as np
import pytest
from conftest import ADDA, needs_mpi, needs_opencl


def percent_errors(result):
    exact = result.record["mie"]
    return [abs(100 * (result[key] / exact[key] - 1)) for key in ("Qext", "Qabs")]


@pytest.mark.parametrize("m, x", [(1.5 + 0.01j, 3), (0.16 + 5.083j, 0.115), (10 + 10j, 0.1), (1.33 + 1e-8j, 60)])
def test_our_mie_theory_is_scipys(run, m, x):
    exact = run(f"-shape onion 0.7 0.2 -m {f'{m.real} {m.imag} ' * 3} -eq_rad {x} -grid 4 -mie -prognosis").record[
        "mie"
    ]
    assert [exact["Qext"], exact["Qabs"]] == pytest.approx(mie.efficiencies(m, x), rel=1e-7)


def test_mie_theory_of_a_small_coated_sphere_is_electrostatic(run):
    shell, core, share, x = (1.5 + 0.02j) ** 2, (0.3 + 3j) ** 2, 0.6**3, 1e-3
    top = (shell - 1) * (core + 2 * shell) + share * (core - shell) * (1 + 2 * shell)
    bottom = (shell + 2) * (core + 2 * shell) + share * (2 * shell - 2) * (core - shell)
    result = run(f"-shape coated 0.6 -m 1.5 0.02 0.3 3 -eq_rad {x} -grid 4 -mie -prognosis")
    assert result.record["mie"]["Qabs"] == pytest.approx(4 * x * (top / bottom).imag, rel=1e-4)


@pytest.mark.parametrize(
    "sphere, most",
    [
        ("-m 1.5 0.01 -eq_rad 3", 0.15),
        ("-m 1.75 0.6 -eq_rad 1", 0.15),
        ("-m 3.5 0.01 -eq_rad 1", 0.65),
        ("-m 8.6 1.7 -eq_rad 0.3", 3.6),
        ("-m 0.43 2.455 -eq_rad 0.457", 1.1),
        ("-m 0.16 5.083 -eq_rad 0.115", 4),
        ("-m 0.1 4 -eq_rad 0.125", 2),
        ("-m 0.1 4 -eq_rad 1", 5),
        ("-m 0.00625 4 -eq_rad 0.5", 5),
        ("-m 0.25 7 -eq_rad 0.3", 6),
        ("-shape coated 0.7 -m 0.1 4 1.45 0 -eq_rad 0.3", 8),
        ("-m 10 10 -eq_rad 0.1", 0.78),
        ("-shape coated 0.6 -m 1.5 0.01 3.5 0.05 -eq_rad 1.2", 5),  # ADDA: 40
        ("-shape coated 0.6 -m 1.46 0 0.43 2.455 -eq_rad 0.5", 4),
        ("-shape coated 0.95 -m 2.5 0.1 1.33 0 -eq_rad 1.5", 6),  # ADDA: 63
    ],
)
def test_spheres_on_a_coarse_grid(run, sphere, most):
    assert max(percent_errors(run(f"{sphere} -grid 16 -scheme accurate -mie"))) < most


@pytest.mark.parametrize(
    "sphere, most",
    [
        ("-m 0.03 1.51 -eq_rad 0.42", 1),  # silver in water; plain laminates are 7% off
        ("-m 0.03 1.51 -eq_rad 0.42 -rect_dip 1 1.3 0.8", 2.5),
        ("-m 0.06 1.65 -eq_rad 0.29", 1),
        ("-shape coated 0.56 -m 1.18 0 0.19 2.31 -eq_rad 0.23", 1),
    ],
)
def test_plasmon_peaks_on_a_coarse_grid(run, sphere, most):
    assert max(percent_errors(run(f"{sphere} -grid 20 -mie"))) < most


@pytest.mark.parametrize("voxels", ["1 1 2 -grid 24", "2 1.3 1 -grid 14", "4 4 1 -grid 14"])
@pytest.mark.parametrize(
    "sphere, most",
    [("-m 1.5 0.01 -eq_rad 4", 0.4), ("-m 3.5 0.02 -eq_rad 0.9", 1.1), ("-m 0.43 2.455 -eq_rad 0.457", 4.5)],
)
def test_spheres_of_rectangular_voxels(run, voxels, sphere, most):
    assert max(percent_errors(run(f"{sphere} -rect_dip {voxels} -prop 1 0 1 -scheme accurate -mie"))) < most


def test_rectangular_voxels_conserve_energy_and_clear_a_substrate(run):
    common = "-shape ellipsoid 1.2 0.4 -size 3 -m 1.6 0.1 -scheme accurate"
    free = run(f"{common} -grid 10 -rect_dip 3 2 1 -prop 1 2 3 -Csca -eps 9")
    assert free["Csca"] + free["Cabs"] == pytest.approx(free["Cext"], rel=1e-6)
    common += " -surf 0.72 1.5 0 -prop 1 0 -2"
    assert run(f"{common} -grid 14 -rect_dip 2 2 1")["Cabs"] == pytest.approx(
        run(f"{common} -grid 30")["Cabs"], rel=0.01
    )


def test_the_angular_pattern_follows_mie_theory(run):
    result = run("-eq_rad 4 -m 1.5 0 -grid 32 -scheme accurate")
    assert result.table("mueller")[-1, 1] == pytest.approx(mie.backscattered_s11(1.5, 4), rel=0.02)


@pytest.mark.parametrize("index, published", [("3.1622776602 0", 2.5112), ("100 0", 3.6442)])
def test_static_polarizability_of_a_cube(run, index, published):
    """Per volume, for permittivities 10 and nearly infinite, as known from boundary-element calculations."""
    result = run(f"-shape box -size 1e-4 -boundary smooth -grid 16 -m {index} -scat_matr ampl -eps 8")
    assert -4 * np.pi * result.table("ampl")[0, 2] / 1e-12 == pytest.approx(published, rel=1e-3)


def test_two_spheres_in_line_follow_the_converged_result(run):
    common = "-shape bisphere 1.25 -size 1 -m 3 0.1 -prop 1 0 0"
    converged = run(f"{common} -grid 16 -refine 0.003").record["results"]["X"]["Cabs"]
    ours, classic = (
        run(f"{common} -grid 16 -scheme {name}").record["results"]["X"]["Cabs"] for name in ("auto", "classic")
    )
    assert abs(ours / converged - 1) < min(0.015, abs(classic / converged - 1) / 3)


def test_a_metal_spheroid_at_resonance(run):
    eps, eccentricity = -8.2 + 0.7j, np.sqrt(8 / 9)
    depolarization = (1 / eccentricity**2 - 1) * (np.arctanh(eccentricity) / eccentricity - 1)
    exact = np.pi / 2 * 1e-6 * ((eps - 1) / (1 + depolarization * (eps - 1))).imag
    result = run(f"-shape ellipsoid 3 1 -size 0.01 -grid 12 -m {np.sqrt(eps).real} {np.sqrt(eps).imag}")
    assert result["Cabs"] == pytest.approx(exact, rel=0.03)
    assert result["convergence"]["iterations"] < 400


def test_gold_in_the_infrared(run):
    common = "-size 0.03 -lambda 0.82 -m 0.16 5.083"
    assert run(common)["Qabs"] == pytest.approx(0.004335, rel=0.03)
    refined = run(f"{common} -refine 0.03")
    assert abs(refined["Qabs"] - 0.004335) < refined["errors"]["Qabs"] < 0.03 * refined["Qabs"]
    assert refined.table("mueller_error").shape == refined.table("mueller").shape


def test_a_metal_without_loss_absorbs_nothing(run):
    result = run("-m 0 4.5 -eq_rad 0.3 -grid 14")
    assert abs(result["Cabs"]) < 1e-4 * result["Cext"] and "negative" not in result.stderr


def test_a_metals_spectrum_follows_mie_theory(run, tmp_path):
    wavelengths = np.linspace(0.5, 1.5, 41)
    indices = np.sqrt(1 - 30 * wavelengths**2 / (1 + 0.05j * wavelengths) + 2)
    np.savetxt(
        tmp_path / "metal", np.column_stack([wavelengths, indices.real, indices.imag]), header="wavelength (um) n k"
    )
    result = run("-m_file metal um -eq_rad 0.04 -grid 18 -lambda_range 0.5 1 21")
    rows = np.loadtxt(result.folder / "spectrum.csv", delimiter=",", skiprows=1, usecols=(0, 2))
    exact = [
        mie.efficiencies(m, 0.08 * np.pi / at)[1] * np.pi * 0.04**2 for at, m in zip(rows[:, 0], indices, strict=False)
    ]
    assert rows[:, 1] == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize("eps", [-6.7 + 0.4j, -8.7 + 0.4j, -12 + 9j])
def test_the_second_solve_sets_in_without_a_step(run, eps):
    left, right = (run(f"-grid 12 -size 0.5 -m {m.real} {m.imag}") for m in np.sqrt(eps + np.array([-1e-3, 1e-3])))
    assert left["Cabs"] == pytest.approx(right["Cabs"], rel=2e-3)


@pytest.mark.parametrize("m", ["0.1 4.1", "0.6 5"])
def test_a_metal_box_whose_faces_cut_the_voxels(run, m):
    common = f"-shape box 1.35 0.55 -eq_rad 0.35 -m {m} -prop 1 0 1"
    cut, whole = run(f"{common} -grid 21"), run(f"{common} -grid 40 -boundary staircase")
    assert cut["Cabs"] == pytest.approx(whole["Cabs"], rel=0.12)
    assert cut["convergence"]["iterations"] < 1500


def test_the_stored_fields_of_a_blend_give_its_absorption(run):
    result = run("-shape ellipsoid 1.2 0.9 -grid 10 -size 1 -m 0.1 4 -store_int_field -store_dip_pol -eps 9")
    field, dipoles = (result.table(f"{name}-Y")[:, 4:].copy().view(complex) for name in ("IntField", "DipPol"))
    assert 4 * np.pi * np.vdot(field, dipoles).imag == pytest.approx(result["Cabs"], rel=1e-5)


def test_a_blend_in_random_orientation_is_the_mean_of_its_axes(run):
    common = "-shape ellipsoid 1 1.3 -grid 10 -size 0.02 -m 0.1 4"
    axes = run(f"{common} -prop 1 0 0").record["results"]
    expected = (2 * axes["Y"]["Cabs"] + axes["X"]["Cabs"]) / 3
    assert run(f"{common} -orient avg")["Cabs"] == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    "particle, beta_step, checked, tolerance",
    [
        ("-size 0.5 -m 0.1 4", 5, 8, 3e-3),
        # The halo has gain, and the body absorbs too little for Cext - Csca.
        ("-scheme accurate -size 1 -m 1.5 1e-7", 4, 10, 1e-3),
    ],
    ids=["metal", "filtered"],
)
def test_spherical_waves_give_the_absorption_by_direction(run, tmp_path, particle, beta_step, checked, tolerance):
    common = f"-shape ellipsoid 1 1.3 -grid 8 {particle}"
    angles = [f"0 {beta_step * i} {17 * i}" for i in range(180 // beta_step)]
    (tmp_path / "angles").write_text("\n".join(angles) + "\n")
    listed = run(f"{common} -orient list angles")
    assert "spherical waves" in listed.log
    row = np.genfromtxt(listed.folder / "orientations.csv", delimiter=",", names=True)[checked]
    assert row["Cabs_Y"] == pytest.approx(run(f"{common} -orient {angles[checked]}")["Cabs"], rel=tolerance)


@needs_opencl
def test_a_blend_on_a_device(run):
    common = "-grid 8 -size 1 -m 0.1 4 -eps 8"
    assert run(f"{common} -backend opencl")["Cabs"] == pytest.approx(run(common)["Cabs"], rel=1e-6)


@pytest.mark.parametrize("m", ["0.32 7.75", "0.45 8.9"])
def test_single_precision_does_not_stall_on_a_metal(run, m):
    assert run(f"-m {m} -eq_rad 0.12 -grid 20 -boundary smooth").fallbacks == []


@pytest.mark.parametrize("isa", ["", "-isa baseline"])
@pytest.mark.parametrize("options", ["-m 0.1 4", "-m 0.1 4 -precond none", "-shape coated 0.7 -m 0.2 3 1.5 0 -pol fcd"])
def test_rounding_keeps_a_field_symmetric(run, options, isa):
    assert run(f"-grid 8 -size 1 -eps 12 {options} {isa}").fallbacks == []


def test_the_scheme_is_accurate_at_any_contrast_and_adda_keeps_its_own(run):
    for index in (1.05, 3):
        assert "scheme accurate" in run(f"-grid 8 -m {index} 0").stdout
    as_adda = run("-grid 8 -m 3 0", program=ADDA)
    assert "Scheme: classic" in as_adda.log and "may err" in as_adda.stderr
    assert run("-grid 8 -m 3 0 -pol ldr")["Cext"] == as_adda["Cext"]
    assert run("-grid 8 -m 1.9 0").stderr == ""


@pytest.mark.parametrize(
    "arguments, warning",
    [
        ("-grid 8 -size 20", "span a wavelength"),
        ("-grid 8 -size 3 -m 0.5 5", "skin depth"),
        ("-grid 8 -pol cm", "absorption is negative"),
        ("-grid 8 -size 1 -m 0.2 3 -boundary staircase", "staircase boundary may err"),
        ("-grid 12 -size 1 -shape coated 0.6 -m 0.1 4 3.5 0", "boundary may add"),
        ("-grid 8 -lambda 25", "no size is given"),
    ],
)
def test_doubtful_results_get_a_warning(run, arguments, warning):
    assert warning in run(arguments).stderr


@pytest.mark.parametrize("light", ["-beam barton5 2 -orient 10 20 30", "-prop 1 0 1"])
def test_cut_voxels_conserve_energy(run, light):
    result = run(f"-shape coated 0.5 0.1 0 0.1 -grid 10 -size 2 -m 2.5 0.1 0.4 3 {light} -Csca -eps 10")
    assert result["Csca"] + result["Cabs"] == pytest.approx(result["Cext"], rel=1e-7)


@pytest.mark.parametrize("shape", ["sphere", "prism 6 0.7", "egg 0.6 0.3", "capsule 1"])
def test_the_smooth_boundary_keeps_the_mirror_planes(run, shape):
    common = f"-shape {shape} -grid 11 -size 1 -m 3 0.1 -eps 10 -prop 1 0 1"
    assert run(common)["Cext"] == pytest.approx(run(f"{common} -sym no")["Cext"], rel=1e-8)


@pytest.mark.parametrize("shape", ["capsule 1 -grid 10", "bisphere 1.2 -grid 13"])
def test_the_smooth_boundary_keeps_a_quarter_turn(run, shape):
    results = run(f"-shape {shape} -size 0.7 -m 0.24 6.6 -eps 9 -sym no").record["results"]
    assert results["X"]["Cabs"] == pytest.approx(results["Y"]["Cabs"], rel=1e-6)


@pytest.mark.parametrize(
    "body",
    [
        "bicoated 1.02 0.5 -grid 4 -size 0.8 -m 1.45 0 0.5 2.3",
        "coated 0.08 -grid 11 -size 1 -m 1.5 0 0.5 2.3 -prop 0 1 0",
        "coated 0.5 -grid 16 -size 0.8 -m 1.45 0 0.5 2.3 -prop 1 0 0",
        "spherebox 0.3 -grid 7 -size 1 -m 2 0.1 0.5 2.3 -prop 1 0 0",
        "onion 0.95 0.1 -grid 9 -size 2 -m 1.5 0.1 2 0 1.2 0.3 -prop 0 1 0 -boundary filtered",
    ],
)
def test_cut_voxels_keep_every_symmetry_of_the_grid(run, body):
    results = run(f"-shape {body} -eps 9 -sym no").record["results"]
    assert results["X"]["Cabs"] == pytest.approx(results["Y"]["Cabs"], rel=1e-5)


@pytest.mark.parametrize("boundary", ["smooth", "filtered", "staircase"])
def test_a_void_does_not_defeat_the_preconditioner(run, boundary):
    common = f"-shape coated 0.42 0 0 0.21 -eq_rad 2.4 -grid 16 -prop 1 0 0 -boundary {boundary}"
    common += " -precond circulant -m 2.1 0.003"
    void, faint = run(f"{common} 1 0"), run(f"{common} 1.0001 0")
    assert void["convergence"]["iterations"] < 1.3 * faint["convergence"]["iterations"] < 100
    assert void["Cabs"] == pytest.approx(faint["Cabs"], rel=1e-3)


@needs_mpi
def test_ranks_agree_on_cut_voxels(run):
    common = "-shape coated 0.6 -grid 14 -size 1 -m 1.5 0 0.3 3 -eps 10 -surf 0.6 1.5 0"
    assert run(common, ranks=3)["Cabs"] == pytest.approx(run(common)["Cabs"], rel=1e-8)


def test_refinement_extrapolates_every_angle_within_its_error(run):
    result = run("-eq_rad 2 -m 1.5 0 -refine 0.05 -ntheta 2 -scat_matr both")
    orders, a, b = mie.coefficients(1.5, 2)
    exact = abs(np.array([(2 * orders + 1) @ (a + b), ((2 * orders + 1) * (-1) ** orders) @ (a - b)]) / 2) ** 2
    mueller, error = (result.table(name)[[0, -1], 1] for name in ("mueller", "mueller_error"))
    assert np.all(abs(mueller - exact) < error) and np.all(error < 0.2 * exact)
    assert np.sum(result.table("ampl")[[0, -1], 1:3] ** 2, axis=1) == pytest.approx(exact, rel=0.05)
