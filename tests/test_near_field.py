"""Near fields, any polarization, and forces in beams."""

import mie
import numpy as np
import pytest
from conftest import needs_mpi


def fields(table):
    values = table[:, 4:16:2] + 1j * table[:, 5:16:2]
    return values[:, :3], values[:, 3:]


def worst_error(actual, exact):
    """Relative to the local field, or to the incident one where that is larger."""
    return np.max(np.linalg.norm(actual - exact, axis=1) / np.maximum(1, np.linalg.norm(exact, axis=1)))


@pytest.mark.parametrize("m, x, most", [(1.5, 3, 0.015), ((0.424 + 2.472j) / 1.333, 0.61, 0.05)])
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
    table = result.table("NearField-Y")
    deep = np.linalg.norm(table[:, :3], axis=1) < 0.008
    exact = np.array([0, 3 / ((0.318 + 1.854j) ** 2 + 2), 0])
    assert set(table[deep, -1]) == {1} and set(table[:, -1]) == {0, 1, 2}
    assert worst_error(fields(table)[0][deep], np.tile(exact, (deep.sum(), 1))) < 0.05
    assert "DIMENSIONS 1 61 61" in (result.folder / "NearField-Y.vtk").read_text()


@needs_mpi
def test_ranks_give_the_same_near_field_and_picture(run):
    common = "-grid 9 -prop 1 2 3 -eps 10 -near_field box -3 3 5 0 1 2 -1 9 4 -save_geom -sg_format vtk -timing sync"
    one, three = run(common), run(common, ranks=3)
    assert three.table("NearField-X") == pytest.approx(one.table("NearField-X"), abs=1e-8)
    picture = (one.folder / "sphere.vtk").read_text()
    assert (three.folder / "sphere.vtk").read_text() == picture
    assert picture.split("default\n")[1].count("1") == one.record["inputs"]["voxels"]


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
