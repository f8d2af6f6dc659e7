"""The expansion in generalised spherical functions, and the files for radiative transfer."""

import mie
import netCDF4
import numpy as np
import pytest
from scipy.special import eval_jacobi

import aureole
from aureole import solve

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")


def rebuilt(expansion, degrees):
    """The matrix at these angles, with Wigner's functions from Jacobi's polynomials."""
    x, n = np.cos(np.radians(degrees))[:, None], np.arange(2, len(expansion))
    d00 = eval_jacobi(np.arange(len(expansion)), 0, 0, x)
    d02 = np.sqrt((n + 1) * (n + 2) / (n * (n - 1))) * (1 - x**2) / 4 * eval_jacobi(n - 2, 2, 2, x)
    d22, d2m2 = (1 + x) ** 2 / 4 * eval_jacobi(n - 2, 0, 4, x), (1 - x) ** 2 / 4 * eval_jacobi(n - 2, 4, 0, x)
    matrix = -np.tensordot(d02, expansion[2:], 1)
    matrix[:, ::3, ::3] = np.tensordot(d00, expansion[:, ::3, ::3], 1)
    (qq, qu), (uq, uu) = expansion[2:, 1:3, 1:3].transpose(1, 2, 0)
    alike, opposite = d22 @ (qq + uu + 1j * (qu - uq)) / 2, d2m2 @ (qq - uu + 1j * (qu + uq)) / 2
    matrix[:, 1, 1], matrix[:, 1, 2] = (alike + opposite).real, (alike + opposite).imag
    matrix[:, 2, 2], matrix[:, 2, 1] = (alike - opposite).real, (opposite - alike).imag
    return matrix


def misfit(expansion, mueller, degrees):
    """The largest in any element, over S11 at its angle."""
    matrix = rebuilt(expansion, degrees)
    return np.max(abs(matrix * mueller[0, 0, 0] / matrix[0, 0, 0] - mueller) / mueller[:, :1, :1])


def test_the_expansion_gives_the_whole_matrix_between_its_angles():
    body = {"shape": ("gaussian_sphere", 0.3, 2), "eq_rad": 2, "m": 1.5 + 0.01j, "grid": 6, "orient": "avg"}
    result, other = solve(**body, expansion=True, asym=True, ntheta=40, threads=1), solve(**body, ntheta=37, threads=1)
    assert misfit(result["expansion"], other["mueller"], other["theta"]) < 1e-6
    assert abs(other["mueller"][:, 0, 3] / other["mueller"][:, 0, 0]).max() > 1e-4  # the body is chiral
    assert result["expansion"][:2, 0, 0] == pytest.approx([1, 3 * result["g"][2]], rel=1e-6)
    assert not any("-ntheta" in warning for warning in result.warnings)
    assert any("raise -ntheta" in warning for warning in solve(**body, expansion=True, ntheta=6).warnings)


@pytest.mark.parametrize(
    "job", [{"eq_rad": [0.1, 0.6]}, {"size_dist": ("gamma", 0.5, 0.02), "wavelength": [6], "grid": 4}]
)
def test_the_expansion_follows_the_matrix_of_a_job(job):
    result = solve(shape=("box", 0.5, 2), m=1.4, orient="avg", expansion=True, ntheta=24, **job)
    for expansion, mueller in zip(result["expansion"], result["mueller"], strict=True):
        assert misfit(expansion, mueller, result["theta"]) < 1e-6


def test_a_small_sphere_has_rayleighs_coefficients(run):
    rows = aureole.load(run("-eq_rad 0.001 -grid 6 -orient avg -expansion -ntheta 12").folder).table("expansion")
    expected = {"alpha1": [1, 0, 0.5], "alpha2": [0, 0, 3], "alpha4": [0, 1.5, 0], "beta1": [0, 0, 6**0.5 / 2]}
    for name, values in expected.items():
        assert rows[name][:3] == pytest.approx(values, abs=1e-5)


def test_the_exports_of_spheres_follow_mie_theory(tmp_path):
    index, radii, wavelengths = 1.45 + 0.02j, [0.12, 0.05], [0.7, 0.5]
    options = {"m": index, "density": 2, "orient": "avg", "export": ("libradtran", "radmc3d"), "ntheta": 30}
    solve(eq_rad=radii, wavelength=wavelengths, dir=tmp_path, **options)
    extinction, absorption = np.array(mie.efficiencies(index, 2 * np.pi * 0.12 / 0.5)) * 3 / (4 * 0.12 * 2)  # m^2/g

    def phase_function(degrees):
        x = 2 * np.pi * 0.12 / 0.5
        return 4 * mie.pattern(index, x, degrees) / (x**2 * np.subtract(*mie.efficiencies(index, x)))

    with netCDF4.Dataset(tmp_path / "libradtran.cdf") as file:
        assert file.version == 20110916 and file["nmom"].dtype == file["ntheta"].dtype == np.int32
        assert list(file["wavelen"][:]) == [0.5, 0.7] and list(file["reff"][:]) == pytest.approx([0.05, 0.12])
        assert file["ext"][0, 1] == pytest.approx(1e3 * extinction, rel=0.01)
        assert file["ssa"][0, 1] == pytest.approx(1 - absorption / extinction, rel=0.01)
        assert np.allclose(file["rho"][:], 2)
        theta, phase, moments = (np.asarray(file[name][0, 1]) for name in ("theta", "phase", "pmom"))
    assert theta[0, 0] == 180 and phase[0] == pytest.approx(phase_function(theta[0]), rel=0.02)
    assert np.polynomial.legendre.legval(np.cos(np.radians(theta[0])), moments.T) == pytest.approx(phase, abs=1e-8)
    assert phase[4] == pytest.approx(phase[0], rel=1e-3) and phase[5] == pytest.approx(phase[2], abs=1e-3)

    lines = (tmp_path / "dustkapscatmat_aureole_1.inp").read_text().splitlines()
    numbers = np.array(" ".join(line for line in lines if not line.startswith("#")).split(), dtype=float)
    (version, colours, angles), opacities, theta, z = np.split(numbers, [3, 11, 11 + int(numbers[2])])
    assert (version, colours, theta[0], theta[-1]) == (1, 2, 0, 180)
    assert opacities[:3] == pytest.approx([0.5, 1e4 * absorption, 1e4 * (extinction - absorption)], rel=0.01)
    z, cosines = z.reshape(2, int(angles), 6)[0], np.cos(np.radians(theta))
    assert -2 * np.pi * np.trapezoid(z[:, 0], cosines) == pytest.approx(opacities[2], rel=1e-4)
    assert np.trapezoid(z[:, 0] * cosines, cosines) / np.trapezoid(z[:, 0], cosines) == pytest.approx(
        opacities[3], abs=1e-4
    )
    assert z[::-1].T * 4 * np.pi / opacities[2] == pytest.approx(
        phase[[0, 1, 4, 2, 3, 5]] * np.array([1, 1, 1, 1, -1, 1])[:, None], abs=1e-6
    )


@pytest.mark.parametrize(
    "words, message",
    [
        ("-expansion", "random orientation"),
        ("-orient avg -expansion -scat_matr none", "-scat_matr none"),
        ("-orient avg -export radmc3d", "give -density"),
        ("-density 2 -export libradtran", "random orientation"),
        ("-export disort", "libradtran, radmc3d"),
    ],
)
def test_refusals(run, words, message):
    assert message in run(words, status=1).stderr
