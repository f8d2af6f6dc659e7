"""Full permittivity tensors, against the static limit, a dense solve, energy and reciprocity."""

import h5py
import numpy as np
import pytest
from conftest import needs_mpi, needs_opencl
from scipy.spatial.transform import Rotation
from scipy.special import elliprd

import aureole

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

GENERAL = np.array(
    [[3 + 0.5j, 0.6 + 0.5j, -0.4 + 0.2j], [0.3 - 0.4j, 2.2 + 0.6j, 0.5 - 0.3j], [-0.2 - 0.3j, 0.7 + 0.4j, 4 + 0.4j]]
)
GYROTROPIC = np.array([[3, 1j, 0], [-1j, 3, 0], [0, 0, 2.5]])
MAGNETIC_METAL = np.array([[-11 + 1.5j, 0.3 + 1j, 0], [-0.3 - 1j, -11 + 1.5j, 0], [0, 0, -10 + 1.5j]])
SINGULAR = np.array([[2.5 + 0.2j, 1.5 + 0.2j, 0], [1.5 + 0.2j, 2.5 + 0.2j, 0], [0, 0, 1]])  # 1 along two axes
DEFECTIVE = np.array([[3 + 1j, 1, 0], [0, 3 + 1j, 0], [0, 0, 3 + 1j]])


def words(eps):
    return "-eps_tensor " + " ".join(map(str, np.asarray(eps, dtype=complex).ravel().view(float)))


@pytest.mark.parametrize("eps", [GENERAL, MAGNETIC_METAL, SINGULAR, DEFECTIVE])
def test_a_small_ellipsoid_has_the_static_absorption_in_circular_light(eps):
    axes, k = np.array([1, 0.8, 1.2]) / 2, 2 * np.pi / 1000
    depolarization = np.diag([axes.prod() / 3 * elliprd(*np.roll(axes, -i - 1) ** 2) for i in range(3)])
    excess = eps - np.eye(3)
    alpha = 4 * np.pi / 3 * axes.prod() * excess @ np.linalg.inv(np.eye(3) + depolarization @ excess)
    e = np.array([1, 1j, 0]) / np.sqrt(2)
    result = aureole.solve(
        shape=("ellipsoid", 0.8, 1.2), size=1, wavelength=1000, eps_tensor=eps, polarization=(1, 1j), grid=24
    )
    assert result["Cabs_P"] == pytest.approx(k * (e.conj() @ alpha @ e).imag, rel=0.015)


@pytest.mark.parametrize("method", [None, "bicgstab", "cgnr"])
def test_a_tensor_for_each_voxel_matches_a_dense_solve(method):
    rng = np.random.default_rng(1)
    turns = Rotation.random(24, rng).as_matrix()
    eps = turns @ GENERAL @ turns.transpose(0, 2, 1)
    result = aureole.solve(eps_tensor=eps.reshape(4, 3, 2, 3, 3), size=2, pol="rrc", eps=9, iter=method)
    side = 0.5
    r = side * np.argwhere(np.ones((4, 3, 2)))
    apart = r[:, None] - r
    distance = np.linalg.norm(apart, axis=2)[..., None, None] + np.eye(24)[..., None, None]
    dyad = apart[..., :, None] * apart[..., None, :] / distance**2
    green = np.eye(3) - dyad + (3 * dyad - np.eye(3)) * (1 - 1j * distance) / distance**2
    matrix = -green * np.exp(1j * distance) / distance
    excess = eps - np.eye(3)
    own = 4 * np.pi / side**3 * (np.linalg.inv(excess) + np.eye(3) / 3)
    matrix[range(24), range(24)] = own - 2j / 3 * np.eye(3)
    light = np.exp(1j * r[:, 2:]) * [0, 1, 0]
    dipoles = np.linalg.solve(matrix.transpose(0, 2, 1, 3).reshape(72, 72), light.ravel()).reshape(24, 3)
    assert result["Cext_Y"] == pytest.approx(4 * np.pi * np.vdot(light, dipoles).imag, rel=1e-7)
    absorbed = -4 * np.pi * np.einsum("na,nab,nb", dipoles.conj(), own, dipoles).imag
    assert result["Cabs_Y"] == pytest.approx(absorbed, rel=1e-7)


@pytest.mark.parametrize("shape", ["sphere", ("box", 0.7, 0.55), ("coated", 0.6)])
@pytest.mark.parametrize("m", [2.5 + 0.1j, 0.3 + 6.6j])  # only isotropic metals nearer to a plasmon get a correction
def test_a_nearly_isotropic_tensor_gives_the_scalar_result(shape, m):
    media = [1.5, m] if shape[0] == "coated" else [m]
    tensors = [each**2 * np.eye(3) + 1e-7 * GYROTROPIC for each in media]
    common = dict(shape=shape, size=1.5, grid=10, eps=8)
    scalar, tensor = aureole.solve(m=media, **common), aureole.solve(eps_tensor=tensors, **common)
    for name in ("Cext_Y", "Cabs_X"):
        assert tensor[name] == pytest.approx(scalar[name], rel=1e-5)


def test_a_clear_gyrotropic_body_absorbs_nothing_and_obeys_onsager():
    common = dict(shape=("egg", 0.7, 0.3), size=3, grid=10, eps=8, Csca=True)
    forth = aureole.solve(eps_tensor=GYROTROPIC, prop=(1, 2, 3), polarization=(1, 1j), **common)
    back = aureole.solve(eps_tensor=GYROTROPIC.T, prop=(-1, -2, -3), polarization=(1, 1j), **common)
    assert forth["Cabs_P"] == 0
    assert forth["Csca_P"] == pytest.approx(forth["Cext_P"], rel=1e-6)
    assert back["Cext_P"] == pytest.approx(forth["Cext_P"], rel=1e-6)
    assert abs(forth["Cext_P"] / forth["Cext"] - 1) > 0.1


@pytest.mark.parametrize("eps", [GENERAL, GYROTROPIC + 0.1j * np.eye(3), np.diag([2, 2, 3 + 0.2j]), SINGULAR])
def test_symmetries_that_a_tensor_breaks_are_not_used(eps):
    quick, whole = (aureole.solve(eps_tensor=eps, size=3, grid=8, eps=8, sym=sym, ntheta=6) for sym in ("auto", "no"))
    for name in ("Cext_X", "Cext_Y", "Cabs_X"):
        assert quick[name] == pytest.approx(whole[name], rel=1e-6)


def test_a_tensor_turns_with_its_body():
    common = dict(shape=("ellipsoid", 0.7, 1.3), size=2, eps_tensor=GENERAL, polarization=(1, 1j))
    turned, oriented = aureole.solve(rotate=(20, 50, 110), **common), aureole.solve(orient=(20, 50, 110), **common)
    for name in ("Cext_X", "Cabs_Y", "Cext_P"):
        assert turned[name] == pytest.approx(oriented[name], rel=0.005)


def test_an_average_by_waves_is_that_over_orientations(tmp_path):
    common = dict(eps_tensor=GENERAL, size=1, grid=6, eps=7)
    nodes, weights = np.polynomial.legendre.leggauss(4)
    rows = [(0, np.degrees(np.arccos(c)), 45 * i, w) for c, w in zip(nodes, weights, strict=True) for i in range(8)]
    mean = aureole.solve(orient="avg", store_tmatrix=True, dir=tmp_path, **common)
    listed = aureole.solve(orient=("list", rows), **common)
    singly = sum(w / 16 * aureole.solve(orient=(a, b, g), **common)["Cabs"] for a, b, g, w in rows)
    assert [mean["Cabs"], listed["Cabs"]] == pytest.approx([singly, singly], rel=1e-4)
    with h5py.File(tmp_path / "particle.tmat.h5") as file:
        assert file["scatterer/material/relative_permittivity"][()] == pytest.approx(GENERAL)


def test_a_crystal_sphere_of_a_targ_file_has_its_own_axes(run, tmp_path):
    theta, phi = 0.7, 2.1
    (tmp_path / "a.targ").write_text(f"1 = NS\ntitle\n1 0 0\n0 1 0\nx y z a\n0 0 0 1 2 1 1 {theta} {phi} 0.3\n")
    axis = np.array([np.cos(theta), np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi)])
    eps = 1.5**2 * np.eye(3) + ((2 + 0.3j) ** 2 - 1.5**2) * np.outer(axis, axis)
    listed = run("-shape spheres a.targ -m 1.5 0 2 0.3 -grid 12 -prop 1 2 3")
    assert listed["Cabs"] == pytest.approx(run(f"-size 2 -grid 12 -prop 1 2 3 {words(eps)}")["Cabs"], rel=1e-4)


@pytest.mark.parametrize(
    ("option", "ranks"),
    [pytest.param("-backend opencl", None, marks=needs_opencl), pytest.param("", 2, marks=needs_mpi)],
)
def test_other_back_ends_agree(run, option, ranks):
    common = f"-shape coated 0.6 -size 3 -grid 8 -eps 7 -by_domain {words([GENERAL, GYROTROPIC])}"
    other, plain = run(f"{common} {option}", ranks=ranks), run(common)
    for name in ("Cext", "Cabs_1", "volume_2"):
        assert other[name] == pytest.approx(plain[name], rel=1e-5)


def test_a_file_of_tensors_and_bad_input(run, tmp_path):
    rows = "\r\n".join(",".join(map(str, row.view(float))) for row in GENERAL)
    (tmp_path / "t.csv").write_text(f"garnet\r\n{rows}\r\n")
    assert run("-eps_tensor t.csv -grid 4")["Cext"] == run(f"{words(GENERAL)} -grid 4")["Cext"]
    assert "gain" in run(f"{words([[2, 1, 0], [0, 3, 0], [0, 0, 2]])} -grid 4").stderr
    assert "gain" not in run(f"{words(GYROTROPIC)} -grid 4").stderr
    for arguments, message in [
        ("-eps_tensor 1 2 3", "18 numbers"),
        ("-eps_tensor t.csv -shape coated 0.5", "2 domains"),
        ("-eps_tensor t.csv -m 2 0", "only one of"),
        ("-eps_tensor t.csv -grid 4 -iter qmr", "needs a symmetric matrix"),
    ]:
        assert message in run(arguments, status=1).stderr
