"""Partly oriented particles, against a T-matrix code, against single orientations, and in the other jobs."""

import itertools

import numpy as np
import pytest
from conftest import DATA, needs_mpi, needs_opencl
from scipy.spatial.transform import Rotation

import aureole
from aureole import solve

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

SPHEROIDS = np.genfromtxt(DATA / "spheroids.tsv", delimiter="\t", names=True, dtype=None, encoding="utf-8")
MATRICES = ("extinction_matrix", "absorption_vector", "scattering_vector", "backscatter_matrix", "phase_matrix")

# A handed body of two materials, without any symmetry.
CELLS = np.zeros((4, 3, 3), int)
CELLS[:, 0, 0] = CELLS[0, :, 0] = CELLS[1, 1, 0] = 1
CELLS[3, 0, :] = CELLS[3, 1, 2] = 2
HOOK = {"shape": CELLS, "m": [1.7 + 0.1j, 2 + 0.5j], "size": 1.2, "scheme": "classic", "pol": "rrc", "eps": 9}
PLATE = "-shape prism 6 0.4 -grid 8 -size 2 -m 1.78 0.01 -orient horizontal 15 -elevation 0 40 -ntheta 3 -torque"


def assert_alike(ours, theirs, tolerance):
    assert np.abs(np.asarray(ours) - theirs).max() <= tolerance * np.abs(theirs).max()


def assert_radar_agrees(ours, exact):
    for key in ("sigma_hh", "sigma_vv"):
        assert 10 * np.log10(ours[key] / exact[key]) == pytest.approx(0, abs=0.1)
    assert ours["ZDR"] == pytest.approx(exact["ZDR"], abs=0.1)
    if exact["LDR"][0] > -120:
        assert ours["LDR"] == pytest.approx(exact["LDR"], abs=0.1)
    else:
        assert np.all(ours["LDR"] < -50)
    assert ours["rho_hv"] == pytest.approx(exact["rho_hv"], abs=1e-3)
    assert ours["delta_hv"] == pytest.approx(exact["delta_hv"], abs=0.5)
    for matrix, row in zip(ours["phase_matrix"][:, 2, 1], exact, strict=True):
        assert_alike(matrix.ravel(), [row[f"Z{i}{j}"] for i in "1234" for j in "1234"], 0.01)


def run_spheroid(run, name, options=""):
    exact = SPHEROIDS[SPHEROIDS["name"] == name]
    done = run(f"{exact['options'][0]} -elevation 0 30 70 -ntheta 3 -threads 1 {options}")
    return aureole.load(done.folder), exact


@pytest.mark.parametrize("name", [name for name in dict.fromkeys(SPHEROIDS["name"]) if name != "drop-c-band"])
def test_spheroids_agree_with_the_t_matrix_method(run, name):
    ours, exact = run_spheroid(run, name)
    assert not ours.warnings
    assert_radar_agrees(ours, exact)
    for key in ("Cext_h", "Cext_v", "Cabs_h", "Cabs_v"):
        assert not np.any(abs(ours[key] / exact[key] - 1) > 0.01), key
    # A difference between polarizations is held to 1% of itself, or of a twentieth of Cext.
    scale = max(abs(exact["KDP"][0]), np.degrees(ours["Cext"] / 20))
    assert ours["KDP"] == pytest.approx(exact["KDP"], abs=0.01 * scale)


def test_a_resonant_drop_agrees_and_warns_of_its_kdp(run):
    ours, exact = run_spheroid(run, "drop-c-band", "-refine 0.01 0.1")
    assert_radar_agrees(ours, exact)
    assert np.all(abs(ours["KDP"] - exact["KDP"]) < ours["KDP_error"])
    assert "Ccirc" in ours.warnings[0]


def test_a_phase_keeps_its_error_where_it_passes_180_degrees():
    grain = {"shape": ("ellipsoid", 1, 0.5), "eq_rad": 0.2, "wavelength": 0.55, "m": 1.7 + 0.03j}
    ours = solve(**grain, orient="spin", elevation_range=(21, 22, 101), scat_matr="none")
    assert np.ptp(ours["delta_hv"]) > 359 and np.all(ours["delta_hv_error"] < 3)


@pytest.mark.parametrize("tilt", [0, 50])
def test_a_spinning_body_gives_the_mean_of_its_orientations(tilt):
    """Single runs have their torque from the forces on the voxels, about the centre of the box."""
    spun = solve(**HOOK, orient=("spin", 0, tilt), elevation=-20, Cpr=True, torque=True, density=(1, 3))
    masses = np.array([0, 1, 3])[CELLS]
    places = np.moveaxis(np.indices(CELLS.shape), 0, -1) - (np.array(CELLS.shape) - 1) / 2
    centre = 0.3 * np.einsum("xyz,xyzi", masses, places) / masses.sum()
    zenith = np.radians(110)
    axes = np.array([[np.cos(zenith), 0, -np.sin(zenith)], [0, 1, 0], [np.sin(zenith), 0, np.cos(zenith)]])
    # An elliptical light, which has all four Stokes parameters.
    v, h = 0.6, 0.8 * np.exp(1j)
    stokes = {"X": [1, 1, 0, 0], "Y": [1, -1, 0, 0]}
    stokes["P"] = [1, abs(v) ** 2 - abs(h) ** 2, -2 * (v * np.conj(h)).real, 2 * (v * np.conj(h)).imag]

    means, orientations = {}, list(itertools.product(range(0, 360, 36) if tilt else [0], range(0, 360, 24)))
    for alpha, gamma in orientations:
        one = solve(
            **HOOK, orient=(alpha, tilt, gamma), incidence=110, polarization=(v, h), Cpr=True, torque=True, derived=True
        )
        turn = Rotation.from_euler("ZYZ", [alpha, tilt, gamma], degrees=True)
        for light in stokes:
            torque = np.array([one[f"Ctrq.{axis}_{light}"] for axis in "XYa"])
            measured = {key: one[f"{key}_{light}"] for key in ("Cext", "Cabs", "Csca", "Cpr", "Cbk", "Cbk_cross")}
            measured["Ctrq"] = torque - np.cross(axes @ turn.apply(centre), one[f"Cpr_{light}"])
            for key, value in (measured | {"CD": one["CD"]}).items():
                means[key, light] = means.get((key, light), 0) + value / len(orientations)

    for light, vector in stokes.items():
        for key, rows in {
            "Cext": spun["extinction_matrix"][0, 0],
            "Cabs": spun["absorption_vector"][0],
            "Csca": spun["scattering_vector"][0],
            "Cbk": 4 * np.pi * spun["backscatter_matrix"][0, 0],
            "Cpr": spun["pressure_matrix"][0],
            "Ctrq": spun["torque_matrix"][0],
        }.items():
            assert_alike(rows @ vector, means[key, light], 1e-5)
    for key, light in itertools.product(("Cext", "Cabs", "Csca", "Cpr", "Cbk", "Cbk_cross"), "XY"):
        assert_alike(spun[f"{key}_{light}"], means[key, light], 1e-5)
    assert spun["CD"] == pytest.approx(means["CD", "X"], rel=1e-4)
    unpolarized = (means["Ctrq", "X"] + means["Ctrq", "Y"]) / 2
    assert_alike([spun[f"Ctrq.{axis}"][0] for axis in "vhk"], unpolarized, 1e-4)
    assert_alike([spun[f"Ctrq.{axis}"] for axis in "XYa"], unpolarized, 1e-4)


def test_the_phase_matrix_has_the_scattering_and_is_reciprocal():
    ours = solve(**HOOK, orient=("spin", 20, 35), elevation_range=(90, -90, 19), ntheta=18)
    z = ours["phase_matrix"]
    # The mean over azimuths is a polynomial in the cosine of the zenith angle.
    cosines = np.cos(np.radians(ours["zenith"]))
    means = np.polynomial.legendre.legfit(cosines, z[..., 0, :].mean(2).transpose(1, 0, 2).reshape(19, -1), 18)[0]
    assert_alike(4 * np.pi * means.reshape(19, 4), ours["scattering_vector"], 1e-9)
    assert_alike(z[np.arange(19), np.arange(19)[::-1], 18], ours["backscatter_matrix"], 1e-9)
    # Z(-in, -out) = D Z(out, in)^T D, where D changes the sign of U.
    flip = np.array([1, 1, -1, 1])
    reversed_path = z[::-1, ::-1, -np.arange(36)].transpose(1, 0, 2, 4, 3)
    assert_alike(flip[:, None] * reversed_path * flip, z, 1e-7)


def test_a_wide_spread_is_random_orientation():
    random = solve(**HOOK, orient="avg", ntheta=6, derived=True)
    ours = solve(**HOOK, orient=("spin", 1e7), elevation=(90, 20), ntheta=6, derived=True)
    assert_alike(ours["phase_matrix"][0, :, 0], random["mueller"], 1e-6)
    assert_alike(ours["extinction_matrix"][1].diagonal(), random["Cext"], 1e-6)
    assert 10 ** (ours["LDR"] / 10) == pytest.approx(random["depolarization"], rel=1e-5)
    assert ours["ZDR"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("body", "upright", "tilt"),
    [
        ({"shape": ("prism", 6, 0.4)}, {"shape": ("prism", 6, 0.4)}, 0),
        ({"shape": ("prism", 6, 3)}, {"shape": ("prism", 6, 3)}, 90),
        ({"shape": ("ellipsoid", 0.5, 0.8)}, {"shape": ("ellipsoid", 0.8, 0.5)}, 0),
        ({"shape": ("ellipsoid", 1, 2), "rotate": (20, 50, 0)}, {"shape": ("ellipsoid", 1, 2)}, 90),
        ({"shape": np.ones((6, 2, 4), int)}, {"shape": np.ones((6, 4, 2), int)}, 0),
    ],
)
def test_a_horizontal_body_lies_flat(body, upright, tilt):
    common = {"eq_rad": 0.3, "m": 1.3, "elevation": (0, 50), "scat_matr": "none"}
    ours = solve(**body, **common, orient=("horizontal", 10))
    expected = solve(**upright, **common, orient=("spin", 10, tilt))
    assert np.all(ours["ZDR"] > 0.1) and np.all(ours["KDP"] > 0)
    for key in ("ZDR", "KDP", "Cext_h"):
        assert ours[key] == pytest.approx(expected[key], rel=0.01)


def test_a_tiny_clear_body_keeps_its_extinction():
    ours = solve(shape=("ellipsoid", 1, 0.5), eq_rad=1e-3, m=1.78, grid=10, orient=("spin", 10), elevation=30)
    assert not np.any(ours["absorption_vector"])
    assert_alike(ours["extinction_matrix"][0, 0], ours["scattering_vector"][0], 1e-3)


@pytest.mark.parametrize("imaginary_part", [2e-4, 1e-9])
def test_a_faint_absorber_keeps_its_digits(imaginary_part):
    ice = {"shape": ("prism", 6, 0.4), "eq_rad": 2, "m": complex(1.78, imaginary_part), "grid": 10}
    ours, single = solve(**ice, orient="spin", elevation=90, eps=4), solve(**ice, eps=8)
    assert ours["Cabs"] == pytest.approx(single["Cabs"], rel=2e-3, abs=0)


def test_sweeps_and_sizes_add_matrices_and_then_take_ratios():
    body = {"shape": ("ellipsoid", 1, 0.6), "m": 2.5 + 0.2j, "grid": 6, "elevation": (10, 50), "ntheta": 2}
    radii, shares = (0.3, 0.9), np.array([0.95, 0.05])
    swept = solve(**body, eq_rad=radii, orient=("horizontal", aureole.vary("spread", [5, 25])))
    single = solve(**body, eq_rad=0.9, orient=("horizontal", 25))
    cloud = solve(**body, size_dist=("list", 0.3, 95, 0.9, 5), orient=("horizontal", 25))
    for key in (*MATRICES, "KDP", "sigma_hv"):
        assert_alike(swept[key][1, 1], single[key], 1e-4)
        assert_alike(cloud[key], np.tensordot(shares, swept[key][1], 1), 1e-4)
    assert cloud["ZDR"] == pytest.approx(10 * np.log10(cloud["sigma_hh"] / cloud["sigma_vv"]))
    assert np.all(cloud["rho_hv"] < swept["rho_hv"][1].max(0))


def test_the_text_files_have_the_arrays_and_their_errors(run):
    job = "-shape ellipsoid 1 0.5 -m 1.3 0.01 -eq_rad 0.2 0.3 -orient horizontal 10 -elevation 30 0 -ntheta 2 -Cpr"
    whole, text = (aureole.load(run(f"{job} {option}").folder) for option in ("", "-netcdf no"))
    for key in ("ZDR", "KDP_error", "Cpr.k", "phase_matrix", "phase_matrix_error", "elevation", "azimuth"):
        assert text.variables[key].axes == whole.variables[key].axes
        assert text.variables[key].units == whole.variables[key].units
        assert_alike(text[key], whole[key], 1e-9)


@pytest.mark.parametrize(
    ("options", "ranks"),
    [pytest.param("-threads 1", 2, marks=needs_mpi), pytest.param("-backend opencl", None, marks=needs_opencl)],
)
def test_every_back_end_agrees(run, options, ranks):
    ours = aureole.load(run(f"{PLATE} {options}", ranks=ranks).folder)
    expected = aureole.load(run(f"{PLATE} -backend cpu -threads 3").folder)
    for key in (*MATRICES, "torque_matrix"):
        assert_alike(ours[key], expected[key], 1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-elevation 10", "-elevation needs -orient horizontal"),
        ("-orient spin -elevation 91", "-elevation"),
        ("-orient spin -elevation_range 0 120 3", "from -90 to 90"),
        ("-orient spin -elevation 5 5", "repeated"),
        ("-orient spin -sweep elevation 0 90 3", "list of its own"),
        ("-orient spin -5", "spread"),
        ("-orient spin 5 200", "tilt"),
        ("-orient horizontal 5 90", "-orient"),
        ("-orient horizontal -incidence 30", "-elevation gives"),
        ("-orient horizontal -pol ldr", "does not depend on the direction"),
        ("-orient horizontal -store_int_field", "-orient list gives them"),
        ("-orient horizontal -surf 5 1.5 0", "-orient"),
    ],
)
def test_refusals(run, options, message):
    assert message in run(f"-grid 4 {options}", status=1).stderr
