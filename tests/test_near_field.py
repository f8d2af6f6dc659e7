"""Near fields, any polarization, and forces in beams."""

import mie
import numpy as np
import pytest
from conftest import needs_mpi

from aureole import load


def near_field(result, polarization):
    return load(result.folder).table(f"NearField-{polarization}").values


def fields(table):
    values = table[:, 4:16:2] + 1j * table[:, 5:16:2]
    return values[:, :3], values[:, 3:]


def worst_error(actual, exact):
    """Relative to the local field, or to the incident one where that is larger."""
    return np.max(np.linalg.norm(actual - exact, axis=1) / np.maximum(1, np.linalg.norm(exact, axis=1)))


@pytest.mark.parametrize("m, x, most", [(1.5, 3, 0.01), ((0.424 + 2.472j) / 1.333, 0.61, 0.05), (0.1 + 4j, 0.5, 0.05)])
def test_outside_a_sphere_the_field_is_mies(run, tmp_path, m, x, most):
    random = np.random.default_rng(0)
    directions = random.normal(size=(400, 3))
    radii = x * np.concatenate([np.full(200, 1 + 2 / 16), random.uniform(1 + 2 / 16, 2, 190), np.full(10, 300)])
    points = directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
    np.savetxt(tmp_path / "points", points)
    sphere = f"-eq_rad {x} -m {m.real} {m.imag} -grid 32 -scheme accurate -sym no"
    table = run(f"{sphere} -near_field points points").table("NearField-X")
    for actual, exact in zip(fields(table), mie.near_field(m, x, points), strict=True):
        assert worst_error(actual, exact) < most


def test_inside_a_small_metal_sphere_the_field_is_uniform(run):
    result = run("-eq_rad 0.01 -m 0.318 1.854 -grid 32 -near_field plane x 0.001 0.015 61")
    table = near_field(result, "Y")
    deep = np.linalg.norm(table[:, :3], axis=1) < 0.008
    exact = np.array([0, 3 / ((0.318 + 1.854j) ** 2 + 2), 0])
    assert set(table[deep, -1]) == {1} and set(table[:, -1]) == {0, 1, 2}
    assert worst_error(fields(table)[0][deep], np.tile(exact, (deep.sum(), 1))) < 0.05
    assert "DIMENSIONS 1 61 61" in (result.folder / "NearField-Y.vtk").read_text()


def test_a_map_is_an_array_of_its_own_shape(run, tmp_path):
    grid = np.load(run("-grid 6 -near_field box -3 3 5 0 1 2 -1 9 4").folder / "NearField-Y.npy")
    assert grid.shape == (4, 2, 5) and tuple(grid[3, 0, 1][["x", "y", "z"]]) == (-1.5, 0, 9)
    (tmp_path / "point").write_text("z x y\n2.3333333333 -1.5 1")
    electric, magnetic = fields(run("-grid 6 -near_field points point").table("NearField-Y"))
    assert grid["E"][1, 1, 1] == pytest.approx(electric[0], abs=1e-5)
    assert grid["H"][1, 1, 1] == pytest.approx(magnetic[0], abs=1e-5)


OVER = "-shape ellipsoid 0.8 1 -grid 16 -size 3 -m 1.6 0.05"
LIGHTS = ["-prop 0.5 0.3 -1", "-prop 1 0.2 0.7", "-beam dipole -beam_center 2 0.5 0 -prop 1 1 1"]


@pytest.mark.parametrize("light", LIGHTS)
def test_a_substrate_like_the_medium_changes_no_field(run, light):
    common = f"{OVER} {light} -near_field box -9 40 8 -2 1 2 -30 4 18"
    over, free = near_field(run(f"{common} -surf 1.6 1 0"), "X"), near_field(run(common), "X")
    assert np.all((over[:, -1] == 3) == (over[:, 2] < -1.6))
    for actual, exact in zip(fields(over), fields(free), strict=True):
        assert worst_error(actual, exact) < 0.01


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("m", [1.7, 0.3 + 2.5j])
def test_fields_meet_the_conditions_at_the_substrates_surface(run, light, m):
    result = run(f"{OVER} {light} -surf 2 {m.real} {m.imag} -near_field box -8 25 12 -1 2 3 -2.000001 -1.999999 2")
    for polarization in "XY":
        below, above = np.load(result.folder / f"NearField-{polarization}.npy")
        assert worst_error(below["E"].reshape(-1, 3) * [1, 1, m * m], above["E"].reshape(-1, 3)) < 0.01
        assert worst_error(below["H"].reshape(-1, 3), above["H"].reshape(-1, 3)) < 0.01


@pytest.mark.parametrize("heights", ["-1 -1 1", "-2.5 -2.2 2"])
def test_a_map_along_the_substrate_has_the_fields_of_its_single_lines(run, heights):
    common = f"{OVER} {LIGHTS[0]} -surf 2 1.7 0.1 -near_field box 0.5 2.8 31"
    whole = np.load(run(f"{common} -1 2 31 {heights}").folder / "NearField-Y.npy")
    line = np.load(run(f"{common} 2 2 1 {heights}").folder / "NearField-Y.npy")
    for name in "EH":
        assert worst_error(whole[name][:, -1].reshape(-1, 3), line[name].reshape(-1, 3)) < 1e-4


def test_over_a_mirror_the_field_is_that_of_the_particle_and_its_image(run):
    points = "-pol rrc -prop 0 0 -1 -near_field box -4.3 5.3 10 0.2 0.2 1"
    over = run(f"-grid 16 -size 2 -surf 1.25 inf {points} -1.25 4 8")
    pair = run(f"-shape bisphere 1.25 -grid 16 -size 2 {points} -5.25 5.25 15")
    electric = np.load(pair.folder / "NearField-Y.npy")["E"][:, 0]
    exact = np.exp(1.25j) * (electric[7:] + electric[7::-1] * [-1, -1, 1])
    assert np.load(over.folder / "NearField-Y.npy")["E"][:, 0] == pytest.approx(exact, abs=0.01)
    assert "too many wavelengths" in run("-surf 9 2 0 -near_field box 0 1e5 2 0 0 1 0 0 1", status=1).stderr


@needs_mpi
def test_ranks_give_the_same_near_field_and_picture(run):
    common = "-grid 9 -prop 1 2 3 -eps 10 -near_field box -3 3 5 0 1 2 -1 9 4 -save_geom -sg_format vtk -timing sync"
    common += " -scheme classic"  # whose every voxel is whole, and so in the picture
    one, three = run(common), run(common, ranks=3)
    assert near_field(three, "X") == pytest.approx(near_field(one, "X"), abs=1e-6)
    picture = (one.folder / "sphere.vtk").read_text()
    assert (three.folder / "sphere.vtk").read_text() == picture
    assert picture.split("default\n")[1].count("1") == one.record["inputs"]["voxels"]


@needs_mpi
def test_ranks_share_the_substrates_waves(run):
    common = f"{OVER} {LIGHTS[0]} -surf 2 1.7 0.1 -eps 9 -near_field box -4 4 5 0 1 2 -5 3 4"
    assert near_field(run(common, ranks=3), "X") == pytest.approx(near_field(run(common), "X"), abs=1e-6)


def test_a_given_polarization_is_the_mixture_of_the_two(run):
    result = run(
        "-shape egg 0.6 0.3 -grid 7 -pol rrc -prop 1 2 3 -beam barton5 2 -polarization 3 0 0 -4"
        " -store_int_field -eps 10"
    )
    x, y, mixed = ((lambda t: t[:, 4::2] + 1j * t[:, 5::2])(result.table(f"IntField-{name}")) for name in "XYP")
    assert mixed == pytest.approx(0.6 * x - 0.8j * y, abs=1e-8)


def test_circular_light_gives_a_sphere_the_spin_that_it_absorbs(run):
    circular = run("-grid 16 -eq_rad 1 -m 1.5 0.1 -polarization 1 0 0 1 -torque -eps 9").record["results"]["P"]
    assert [circular[f"Ctrq.{axis}"] for axis in "XYa"] == pytest.approx([0, 0, circular["Cabs"]], rel=1e-4, abs=1e-8)


def test_the_force_in_a_beam(run):
    assert run("-grid 8 -beam lminus 1e6 -Cpr")["Cpr"] == pytest.approx(run("-grid 8 -Cpr")["Cpr"], rel=1e-4, abs=1e-6)
    on_axis = run("-grid 8 -beam lminus 2 -Cpr -eps 9")["Cpr"]
    assert on_axis[2] > 0 and on_axis[:2] == pytest.approx([0, 0], abs=1e-7)
    # A small clear particle is drawn to the focus by Re(alpha)/4 times the gradient of |E|^2.
    small = run("-grid 1 -size 0.01 -pol rrc -beam lminus 2 -beam_center 1 0 0 -Cpr")
    alpha = 1e-6 * 3 / (4 * np.pi) * 1.25 / 4.25 * np.pi / 6
    assert small["Cpr"][0] == pytest.approx(8 * np.pi * alpha / 4 * np.exp(-0.5), rel=1e-5)


def test_a_distant_detector_has_the_fields_of_its_single_points(run, tmp_path):
    problem = "-grid 24 -size 16 -m 1.1 0"
    plane = np.load(run(f"{problem} -near_field plane z 200 20 100").folder / "NearField-Y.npy").ravel()[::1999]
    np.savetxt(tmp_path / "points", np.column_stack([plane[axis] for axis in "xyz"]))
    electric, magnetic = fields(run(f"{problem} -near_field points points").table("NearField-Y"))
    assert worst_error(plane["E"], electric) < 1e-5 and worst_error(plane["H"], magnetic) < 1e-5
