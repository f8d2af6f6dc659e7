"""Turned, standing, coated, composed and random bodies, and masks with a surface."""

import mie
import numpy as np
import pytest
from conftest import ROOT, needs_mpi

import aureole
from aureole import Box, Capsule, Cylinder, Ellipsoid, Implicit, Polygon, Prism, Shape, Sphere, solve, vary

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

# Johnson and Christy, by the wavelength in um.
GOLD = {0.5: 0.97 + 1.87j, 0.55: 0.43 + 2.455j, 0.58: 0.29 + 2.86j, 0.62: 0.21 + 3.27j, 0.7: 0.13 + 4.06j}
METAL = {"m": 0.5 + 2.5j, "wavelength": 0.55, "size": 0.06}
SECTIONS = ("Cext_X", "Cext_Y", "Cabs_X", "Cabs_Y")
OCTAHEDRON = ROOT / "examples" / "octahedron.obj"


def sections(**options):
    result = solve(**options)
    return np.array([result[name] for name in SECTIONS])


def ball(cells, radius, centre=(0, 0, 0)):
    places = np.indices((cells,) * 3) - (cells - 1) / 2 - np.reshape(centre, (3, 1, 1, 1))
    return (places**2).sum(axis=0) <= radius**2


def lopsided_cells():
    return np.random.default_rng(1).integers(0, 3, (5, 4, 3))


@pytest.mark.parametrize(
    "body",
    [
        {"shape": ("egg", 0.8, 0.3), "m": 1.5 + 0.05j, "size": 3},
        {"shape": ("box", 0.5, 2), "m": [1.5 + 0.05j, 1.7, 1.3 + 0.1j], "anisotr": True, "size": 2},
        {"shape": ("mesh", OCTAHEDRON), "m": 1.6 + 0.1j, "eq_rad": 1.5},
        {"shape": ("fractal", 4, 1.8, 1.3), "m": [1.31 + 0.01j, 1.4], "eq_rad": 1.2, "coat": 0.6},
    ],
)
def test_rotate_agrees_with_orient_within_their_errors(body):
    turned, oriented = (solve(**body, **{option: (20, 50, 70)}) for option in ("rotate", "orient"))
    for name in SECTIONS:
        assert abs(turned[name] - oriented[name]) <= turned[f"{name}_error"] + oriented[f"{name}_error"]


def test_a_quarter_turn_of_voxels_is_exact():
    body = {"shape": lopsided_cells(), "m": [1.5 + 0.1j, 1.2], "size": 2, "eps": 9}
    assert sections(**body, rotate=(90, 90, 180)) == pytest.approx(sections(**body, orient=(90, 90, 180)), rel=1e-7)


def test_voxels_at_any_angle_are_the_blocks_that_they_were():
    body = {"shape": lopsided_cells(), "m": [1.3 + 0.1j, 1.2], "size": 2, "jagged": 4}
    assert sections(**body, rotate=(20, 50, 70)) == pytest.approx(sections(**body, orient=(20, 50, 70)), rel=0.02)


def test_turning_keeps_a_size_that_follows_from_the_grid():
    radii = [solve(shape=("capsule", 1), grid=7, rotate=angles).record for angles in (None, (10, 70, 0))]
    assert radii[1]["inputs"]["equivalent_radius"] == pytest.approx(radii[0]["inputs"]["equivalent_radius"], rel=1e-3)


def test_a_substrate_lies_under_the_lowest_point():
    light = {"wavelength": 0.6, "m": 2 + 0.1j, "size": 0.1, "prop": (0.6, 0, -0.8)}
    lowest = 0.05 + 0.075 * np.cos(np.radians(60))
    body = {"shape": ("capsule", 1.5), "rotate": (0, 60, 0), **light}
    assert sections(**body, substrate=(1.5, 0.01)) == pytest.approx(
        sections(**body, surf=(lowest + 0.01, 1.5)), rel=0.005
    )
    touching = solve(**body, substrate=1.5 + 0.2j, grid=7).record["inputs"]
    assert touching["substrate"]["height"] == pytest.approx(lowest, rel=1e-3)
    assert touching["substrate"]["refractive_index"] == [1.5, 0.2]
    # No voxel reaches under the surface.
    assert touching["box"][2] * touching["voxel_sides"][2] == pytest.approx(2 * touching["substrate"]["height"])


def test_a_thin_plate_on_a_substrate_is_refined():
    body = {"shape": ("box", 1, 0.07), "size": 0.3, "wavelength": 0.6, "m": 1.8 + 0.1j, "substrate": 1.5}
    assert sections(**body) == pytest.approx(sections(**body, grid=70), rel=0.01)


def test_an_array_stands_on_its_lowest_voxels():
    options = {"m": [1.5 + 0.1j, 1.2], "size": 2, "substrate": 1.5}
    padded = np.pad(lopsided_cells(), ((0, 0), (0, 0), (2, 1)))
    assert sections(shape=padded, **options) == pytest.approx(sections(shape=lopsided_cells(), **options), rel=1e-9)


def test_a_coated_sphere_follows_mie_theory():
    result = solve(eq_rad=0.1, coat=("thickness", 0.05), m=[1.9 + 0.7j, 1.43], wavelength=0.55, mie=True)
    reference = solve(shape=("coated", 2 / 3), size=0.3, m=[1.43, 1.9 + 0.7j], wavelength=0.55, mie=True, grid=4)
    assert result["Qabs.Mie"] == pytest.approx(reference["Qabs.Mie"], rel=1e-9)
    assert result["Qabs"] == pytest.approx(result["Qabs.Mie"], rel=0.01)


def test_each_point_of_a_sweep_has_its_own_coating():
    options = {"coat": ("thickness", 0.2), "m": [1.9 + 0.7j, 1.43], "grid": 8, "eps": 8}
    swept = solve(size=[2.0, 2.1], **options)["Cabs_Y"]
    assert swept == pytest.approx([solve(size=size, **options)["Cabs_Y"] for size in (2.0, 2.1)], rel=1e-6)


@pytest.mark.parametrize(
    "body, built_in",
    [
        (Sphere(1, at=(5, 6, 7)), {"size": 2}),
        (Sphere(1, domain=2).coated(0.25, domain=1), {"shape": ("coated", 0.8), "size": 2.5}),
        (Sphere(1.25) | Sphere(1, domain=2), {"shape": ("coated", 0.8), "size": 2.5}),
        (Sphere(1) | Sphere(1, at=(0, 0, 2.5)), {"shape": ("bisphere", 1.25), "size": 2}),
        (Cylinder(5, 2).rounded(1), {"shape": ("capsule", 1.5), "size": 2}),
        (Capsule(5, 2, axis="x").rotated(0, 90), {"shape": ("capsule", 1.5), "size": 2}),
        (Ellipsoid(1, 2, 3).rotated(90).scaled(0.5), {"shape": ("ellipsoid", 0.5, 1.5), "size": 2}),
        (Prism(6, 1, 2), {"shape": ("prism", 6, 2 / 3**0.5), "size": 3**0.5}),
        (Polygon([(0, 0), (0, 1), (2, 1), (2, 0)], 3), {"shape": ("box", 0.5, 1.5), "size": 2}),
        (Box(2, 1, 5) - Box(3, 3, 4, at=(0, 0, 2.5)), {"shape": ("box", 0.5, 1.5), "size": 2}),
        (Shape("mesh", OCTAHEDRON, size=2, axis="y"), {"shape": ("mesh", OCTAHEDRON), "size": 2}),
        (Shape("fractal", 9, 1.8, 1.3, size=3), {"shape": ("fractal", 9, 1.8, 1.3), "size": 3}),
        (Implicit(lambda x, y, z: np.sqrt(x * x + y * y + z * z) - 1, -1.2, 1.2, samples=80), {"size": 2}),
    ],
)
def test_a_scene_that_equals_a_built_in_shape_gives_its_numbers(body, built_in):
    options = {"m": [1.5 + 0.1j, 2], "grid": 12, "seed": 3}
    scene, shape = solve(shape=body, **options), solve(**built_in, **options)
    assert [scene[name] for name in SECTIONS] == pytest.approx([shape[name] for name in SECTIONS], rel=1e-3)
    if "mesh" not in built_in.get("shape", ()):  # which claims no symmetry
        assert scene["mueller"].shape == shape["mueller"].shape


def test_a_tensor_turns_with_its_body():
    crystal = {"m": [1.5 + 0.1j, 1.7, 1.3], "anisotr": True, "grid": 10, "eps": 8}
    pair = Sphere(1).rotated(90, 90) | Sphere(1, at=(0, 0, 2.5))
    apart = Sphere(1, material=(1.7, 1.3, 1.5 + 0.1j)) | Sphere(1, at=(0, 0, 2.5))
    assert sections(shape=pair, **crystal) == pytest.approx(sections(shape=apart, **crystal), rel=1e-6)


SCENE = """\
version: 1
parameters: {gap: 2.2}
bodies:
  - capsule: {length: 3, diameter: 1}
    axis: x
    material: table.txt
    coat: {thickness: 0.2, material: 1.45}
  - box: {sides: [1, 1, 1]}
    subtract: {sphere: {radius: 0.6}}
    rotate: [30, 0, 0]
    at: [0, -$gap, 0]
    material: 2 0.5
"""


@pytest.fixture
def scene_file(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "table.txt").write_text("wavelength(um) n k\n5 1.6 0.1\n7 1.8 0.3\n")
    (tmp_path / "in" / "scene.yaml").write_text(SCENE)
    return tmp_path / "in" / "scene.yaml"


def test_a_file_and_objects_give_one_scene_and_sweep_its_lengths(run, scene_file):
    rod = Capsule(3, 1, axis="x", material=lambda wavelength: 1.7 + 0.2j).coated(0.2, 1.45)
    cage = (Box(1, 1, 1, material=2 + 0.5j) - Sphere(0.6)).rotated(30).moved(0, vary("y", [-2.2, -1.7]), 0)
    objects = solve(shape=rod | cage, wavelength=6, grid=16)["Cabs_X"]
    swept = run("-shape scene in/scene.yaml gap @gap -sweep gap list 2.2 1.7 -lambda 6 -grid 16")
    assert aureole.load(swept.folder)["Cabs_X"] == pytest.approx(objects, rel=1e-4)
    assert abs(objects[0] / objects[1] - 1) > 1e-3


@needs_mpi
def test_ranks_share_a_random_scene(run, scene_file):
    scene_file.write_text(SCENE + "  - {shape: debris radius 1, at: [0, 2, 0], material: 1.3}\n")
    words = "-shape scene in/scene.yaml -lambda 6 -grid 12 -substrate 1.5 -rotate 10 20 30 -threads 1"
    assert run(words, ranks=2)["Cext"] == pytest.approx(run(words)["Cext"], rel=1e-4)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("diameter", "diamter", "line 4: capsule: the key 'diamter' is not one of"),
        ("length: 3", "length: 0.5", "line 4: capsule: the length"),
        ("radius: 0.6", "radius: 0.9", "line 9: subtract: the body is empty"),
        ("[1, 1, 1]", "[1, -1, 1]", "line 8: sides: expected a positive number"),
        ("[30, 0, 0]", "30 0 0", "line 10: rotate: expected 3 numbers"),
        ("-$gap", "$gaps", "line 11: at: '$gaps' is not among the parameters"),
        ("axis: x", "round: 0.7", "line 5: round: the body is empty"),
        ("axis: x", "axis:", "line 5: axis: the value is missing"),
        ("version: 1", "version: 2", "up to version 1"),
        ("bodies:", "bodies: [", "this is not YAML"),
        ("table.txt", "lost.txt", "lost.txt"),
        (SCENE, "bodies: &all [{join: *all}]", "nested 200 deep"),
    ],
)
def test_a_faulty_scene_is_refused_with_its_line(run, scene_file, old, new, message):
    scene_file.write_text(SCENE.replace(old, new))
    assert message in run("-shape scene in/scene.yaml -lambda 6", status=1).stderr


@pytest.mark.parametrize(
    "words, message",
    [
        ("-shape scene in/scene.yaml -lambda 6 -m 1.5 0", "the scene names 3 of its materials"),
        ("-shape scene in/scene.yaml gaps 1", "no parameter 'gaps'"),
        ("-shape fractal 100 3 3", "denser aggregate than spheres can form"),
        ("-coat 1 -m 1.5 0 1.3 0", "-coat"),
        ("-coat 0.5", "2 domains"),
        ("-shape line -rotate 0 10 0", "no thickness"),
        ("-substrate 1.5 -surf 3 1.5 0", "only one of"),
        ("-substrate 1.5 -orient 0 90 0", "-rotate turns"),
    ],
)
def test_refusals(run, scene_file, words, message):
    assert message in run(words, status=1).stderr


def test_a_seed_fixes_a_random_shape(run):
    options = {"shape": ("gaussian_sphere", 0.2, 3, 6), "eq_rad": 1, "grid": 8, "eps": 8}
    swept = solve(**options, seed=vary("seed", [1, 2]))["Cext_Y"]
    assert swept == pytest.approx([solve(**options)["Cext_Y"], solve(**options, seed=2)["Cext_Y"]], rel=1e-6)
    assert abs(swept[0] / swept[1] - 1) > 1e-3
    soot = run("-shape fractal 27 1.8 1.3 radius 0.1 -seed 7 -grid 12")
    inputs = soot.record["inputs"]
    assert (inputs["seed"], inputs["equivalent_radius"]) == (7, pytest.approx(0.3))


@pytest.mark.parametrize(
    "cells, size",
    [
        (ball(24, 12), 0.06),
        (ball(20, 8.7, (0.3, 0.1, -0.45)), 0.06 * 20 / 17.4),
        (ball(108, 8.3 * 6, (1, 0, 2)).reshape(18, 6, 18, 6, 18, 6).mean(axis=(1, 3, 5)), 0.06 * 18 / 16.6),
    ],
    ids=["mask", "mask off centre", "fill fractions"],
)
def test_a_gold_sphere_from_an_array_follows_mie_theory(cells, size):
    table = np.array([(wavelength, m.real, m.imag) for wavelength, m in GOLD.items()])
    result = solve(shape=cells, size=size, m=table, mhost=1.333, wavelength=list(GOLD), grid=len(cells), eps=3)
    exact = np.array([mie.efficiencies(m / 1.333, np.pi * 0.06 * 1.333 / w) for w, m in GOLD.items()]) * np.pi * 0.03**2
    assert result["Cext"] == pytest.approx(exact[:, 0], rel=0.04)
    assert result["Cabs"] == pytest.approx(exact[:, 1], rel=0.04)


def test_a_metal_mask_keeps_flat_faces_and_edges():
    cells = np.zeros((12, 9, 3), bool)
    cells[:, :4] = cells[:5, :, :2] = True
    assert sections(shape=cells[:, :4], **METAL) == pytest.approx(
        sections(shape=("box", 1 / 3, 0.25), grid=12, **METAL), rel=1e-4
    )
    cells = np.repeat(cells, 2, axis=2)
    blocks = Box(12, 4, 6, at=(6, 2, 3)) | Box(5, 9, 4, at=(2.5, 4.5, 2))
    assert sections(shape=cells, **METAL) == pytest.approx(sections(shape=blocks, grid=12, **METAL), rel=1e-3)


def test_a_mask_smooths_the_borders_between_its_domains():
    options = METAL | {"m": [1.45, 0.5 + 2.5j]}
    cells = ball(20, 10).astype(int) + ball(20, 7)
    core = np.cbrt((cells == 2).sum() * 6 / np.pi) / 20
    assert sections(shape=cells, **options) == pytest.approx(
        sections(shape=("coated", core), grid=20, **options), rel=0.03
    )


@pytest.mark.parametrize("option", [{"boundary": "staircase"}, {"scheme": "classic"}, {"m": 2.5}])
def test_a_mask_stays_a_staircase_if_asked_or_dielectric(option):
    cells = ball(8, 4)
    assert solve(shape=cells, **METAL | option).record["inputs"]["voxels"] == cells.sum()


def test_fill_fractions_of_a_mixture_are_refused():
    with pytest.raises(aureole.Error, match="describe no body with a surface"):
        solve(shape=np.full((6, 6, 6), 0.6), size=1)
