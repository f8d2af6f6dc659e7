"""Films, buried particles, and forces over a substrate."""

import csv

import numpy as np
import pytest
from conftest import DATA, needs_mpi, needs_opencl

import aureole

BODY = {"shape": ("ellipsoid", 0.8, 0.7), "size": 0.2, "grid": 8, "wavelength": 0.6, "m": 2.2 + 0.1j, "eps": 8}
FILMS = "-surf -0.21 1.45 0 -layers 0.1 1.2 0.05 0.24 1.7 0 0.03 0.2 3.4"
BURIED = f"-shape ellipsoid 0.8 0.7 -size 0.2 -grid 10 -lambda 0.6 -m 2.6 0.1 -prop 0.5 0.2 0.6 -eps 8 {FILMS}"

with open(DATA / "layers.tsv") as file:
    EXACT = list(csv.DictReader(file, delimiter="\t"))


def solve(**options):
    return aureole.solve(**{**BODY, "threads": 1, "scat_matr": "none", **options})


def random_stack(seed, clear):
    """Keywords for a particle over the stack, within a film, or in the substrate. A clear stack cannot guide."""
    random = np.random.default_rng(seed)
    thicknesses = random.uniform(0.2, 0.3, 3)
    indices = (random.uniform(1.05, 1.6 if clear else 2.4, 3) + 0j).tolist()
    if not clear:
        thicknesses[0], indices[0] = 0.03, [0.2 + 3.4j, 2 + 0.3j][seed % 2]
    height = [0.1, -thicknesses[0] - thicknesses[1] / 2, -thicknesses.sum() - 0.1][seed % 3]
    return {"surf": (height, 1.65), "layers": list(zip(thicknesses, indices, strict=True))}, random


@pytest.mark.parametrize("case", EXACT, ids=lambda case: case["id"])
def test_spheres_over_stacks_agree_with_a_t_matrix_code(run, case):
    polarization, name = case["quantity"].split(".")
    value = run(case["args"] + " -scat_matr none").record["quantities"][f"{name}_{polarization}"]
    assert value == pytest.approx(float(case["exact"]), rel=float(case["tolerance"]) / 2)


def test_a_film_of_the_index_on_either_side_changes_nothing():
    points = [[0.1, 0.05, 0.2], [0.1, 0.05, -0.14], [0, 0.1, -0.3]]
    light = {"prop": (0.7, 0.2, 0.6), "collect": ("down", 0.5, 1.4), "near_field": ("points", points), "Cpr": True}
    plain = solve(surf=(0.12, 1.5), **light)
    for other in (
        solve(surf=(0.12, 1.5), layers=[(0.1, 1.5)], **light),
        solve(surf=(0.11, 1.5), layers=[(0.01, 1)], **light),
    ):
        for name in ("Cext_X", "Cabs_Y", "Ccollect_X", "Cpr_X"):
            assert other[name] == pytest.approx(plain[name], rel=2e-6)
        assert np.abs(other["E_X"] - plain["E_X"]).max() < 2e-4


def test_a_particle_buried_under_its_own_index_is_in_a_host():
    free = solve(mhost=1.4, prop=(0.6, 0, -0.8))
    buried = solve(mhost=1.4, prop=(0.6, 0, -0.8), surf=(-0.2, 1.4), layers=[(0.4, 1.4)])
    assert buried["Cext_X"] == pytest.approx(free["Cext_X"], rel=1e-6)


def test_burial_is_a_substrate_upside_down():
    over = solve(mhost=1.5, surf=(0.1, 1), layers=[(0.1, 2.1)], prop=(0.6, 0, 0.8), collect=("up", 0, 1.3), Cpr=True)
    under = solve(surf=(-0.2, 1.5), layers=[(0.1, 2.1)], prop=(0.6, 0, -0.8), collect=("down", 0, 1.3), Cpr=True)
    for name in ("Cext_X", "Cabs_Y", "Ccollect_X"):
        assert under[name] == pytest.approx(over[name], rel=1e-6)
    assert under["Cpr_X"] * [1, 1, -1] == pytest.approx(over["Cpr_X"], abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_energy_balances_in_clear_stacks(seed):
    stack, random = random_stack(seed, clear=True)
    direction = np.append(random.uniform(-0.4, 0.4, 2), (-1) ** (seed // 3))
    result = solve(**stack, prop=direction, Csca=True)
    for ending in ("_X", "_Y"):
        assert result["Csca" + ending] == pytest.approx(result["Cext" + ending] - result["Cabs" + ending], rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_reciprocity_in_guiding_and_absorbing_stacks(seed):
    """A dipole's light towards a direction is the field at its place of the light from there."""
    stack, random = random_stack(seed, clear=False)
    place, moment = np.append(random.uniform(0.25, 0.4, 2), 0.02), random.normal(size=3)
    moment /= np.linalg.norm(moment)
    side = "up" if seed < 3 else "down"
    emitted = solve(**stack, beam="dipole", beam_center=place, prop=moment, image=("pupil", 0.9, 3, side))
    outer, own = (1 if side == "up" else 1.65), emitted.record["inputs"]["host_index"]
    sine = emitted["NA_x"][2] / outer
    cosine = np.sqrt(1 - sine**2)
    lit = solve(**stack, prop=(-sine, 0, -cosine if side == "up" else cosine), near_field=("points", [place]))
    coupling = sum(abs(lit[name][0] @ moment) ** 2 for name in ("E_X", "E_Y"))
    expected = 3 / (8 * np.pi) * outer / own * coupling / (outer**2 * cosine)
    assert emitted["image_Y"][1, 2] == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize("light", [{"prop": (0.5, 0.2, 0.6)}, {"prop": (0.3, 0, -1), "beam": ("focus", 0.6)}])
def test_fields_are_continuous_across_every_interface(light):
    layers = [(0.1, 1.2 + 0.05j), (0.4, 1.7), (0.03, 0.2 + 3.4j)]
    faces, permittivities = np.array([0.3, 0.2, -0.2, -0.23]), np.array([1, *(m for _, m in layers), 1.45]) ** 2
    points = [[0.15, -0.1, z + side] for z in faces for side in (1e-9, -1e-9)]
    result = solve(surf=(-0.3, 1.45), layers=layers, m=3, grid=12, near_field=("points", points), **light)
    above, below = result["E_X"][::2], result["E_X"][1::2]
    scale = np.abs(above).max()
    assert np.abs(above - below)[:, :2].max() < 2e-3 * scale
    assert np.abs(permittivities[:-1] * above[:, 2] - permittivities[1:] * below[:, 2]).max() < 5e-3 * scale
    assert np.abs(result["H_X"][::2] - result["H_X"][1::2]).max() < 3e-3 * scale


def dipole_field(k, offsets, moments):
    distance = np.linalg.norm(offsets, axis=-1, keepdims=True)
    n = offsets / distance
    along = n * np.sum(n * moments, axis=-1, keepdims=True)
    near = (3 * along - moments) * (1 - 1j * k * distance) / distance**2
    return np.exp(1j * k * distance) / distance * (k**2 * (moments - along) + near)


@pytest.mark.parametrize("fft", ["fused", "library"])
def test_force_over_a_mirror_equals_the_sum_over_image_dipoles(fft):
    k, height, a = 2 * np.pi / 0.6, 0.09, np.array([0.6, 0, -0.8])
    result = solve(surf=(height, "inf"), prop=a, Cpr=True, store_dip_pol=True, scheme="classic", fft=fft)
    r, p = result["voxel_position"], result["DipPol_X"]

    def mirrored(points):
        return points * [1, 1, -1] - [0, 0, 2 * height]

    def field(points):
        wave = np.cross([0, 1, 0], a)
        incident = np.exp(1j * k * points @ a)[:, None] * wave
        reflected = np.exp(1j * k * mirrored(points) @ a)[:, None] * wave * [-1, -1, 1]
        images = dipole_field(k, points[:, None] - mirrored(r), p * [-1, -1, 1]).sum(axis=1)
        others = ~np.eye(len(r), dtype=bool)[..., None]
        return incident + reflected + images + np.sum(dipole_field(k, points[:, None] - r, p) * others, axis=1)

    force = [np.sum(p.conj() * (field(r + step) - field(r - step))).real / 4e-6 for step in 1e-6 * np.eye(3)]
    assert result["Cpr_X"] == pytest.approx(8 * np.pi * np.array(force), abs=2e-5 * np.abs(result["Cpr_X"]).max())


@pytest.mark.parametrize("height", [0.1, -0.4, -0.7])
def test_lateral_force_is_the_momentum_that_the_light_loses(height):
    stack = {"surf": (height, 1.65), "layers": [(0.25, 1.2), (0.3, 1.4)]}
    a = np.array([0.48, 0.36, 0.8])
    result = solve(**stack, prop=a, Cpr=True)
    own = result.record["inputs"]["host_index"]
    carried = 0
    for side, outer in (("up", 1), ("down", 1.65)):
        pupil = solve(**stack, prop=a, image=("pupil", outer, 150, side))
        carried += np.sum(pupil["image_X"] * pupil["NA_x"]) * (2 * outer / 150) ** 2
    expected = (result["Cext_X"] * 1.65 * a[0] - carried) / own
    assert result["Cpr_X"][0] == pytest.approx(expected, rel=0.01)


def test_a_body_that_touches_silicon_converges_as_a_free_one_does():
    """With the point dipoles' image these grids differ by 9%."""
    block = {"shape": ("box", 1, 0.5), "m": 3.5 + 0.02j, "substrate": 3.5, "wavelength": 0.9, "prop": (1, 0, -1)}
    assert solve(**block)["Cext_X"] == pytest.approx(solve(**block, grid=16)["Cext_X"], rel=0.012)


def test_films_may_be_functions_and_swept():
    result = solve(substrate=1.5, layers=[(aureole.vary("t", [0, 0.05]), lambda wavelength: 1.4 + wavelength)])
    expected = solve(substrate=1.5)["Cext"], solve(substrate=1.5, layers=[(0.05, 2)])["Cext"]
    assert result["Cext"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "how",
    [
        pytest.param({"arguments": "-fft library"}, id="fftw"),
        pytest.param({"arguments": "-backend opencl"}, marks=needs_opencl, id="opencl"),
        pytest.param({"arguments": "", "ranks": 2}, marks=needs_mpi, id="mpi"),
    ],
)
def test_every_back_end_serves_a_beam_within_a_film(run, how):
    arguments = f"{BURIED} -beam focus 0.7 -power 1 -collect up 0 0.9 -image dark 0.9 0.1 8 -threads 1 "
    expected = aureole.load(run(arguments + "-backend cpu").folder)
    found = aureole.load(run(arguments + how["arguments"], ranks=how.get("ranks")).folder)
    for name in ("Cext_X", "Ccollect_Y", "force_X", "image"):
        assert found[name] == pytest.approx(expected[name], rel=1e-5, abs=1e-7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-layers 0.1 2 0", "-layers needs -surf"),
        ("-surf 0.2 1.5 0 -layers 0.1 2", "-layers"),
        ("-surf 0.2 1.5 0 -layers 0.1 0 0", "not zero"),
        ("-surf 0.2 1.5 0 -layers 0.1 2 0 -int_surf img", "many images"),
        ("-surf -0.05 1.5 0", "crosses an interface"),
        ("-surf -0.5 1.5 0.1", "must be transparent"),
        ("-surf -0.5 inf -prop 0 0 -1", "within the mirror"),
        ("-surf -0.2 1.5 0 -beam dipole 0 0 0.3", "medium that holds the particle"),
    ],
)
def test_impossible_stacks_are_refused(run, arguments, message):
    assert message in run(f"-size 0.2 -lambda 0.6 -grid 8 -m 2 0 {arguments}", status=1).stderr
