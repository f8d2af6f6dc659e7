import h5py
import mie
import numpy as np
import pytest
from conftest import ADDA, AUREOLE, BUILD, DATA, needs_mpi

from aureole import load

HOOK = f"-shape read {DATA / 'reference' / 'inputs' / 'hook.geom'} -size 2.7 -m 1.45 0.03 -ntheta 30"
needs_hdf5 = pytest.mark.skipif(not (BUILD / "lib" / "libaureole_hdf5.so").exists(), reason="built without HDF5")


@pytest.fixture
def fine_rule(tmp_path):
    section = "{0}:\nmin=0\nmax={1}\nJmin=2\nJmax={2}\neps=0\nequiv={3}\nperiodic={3}\n"
    rows = [("alpha", 360, 4, "true"), ("beta", 180, 5, "false"), ("gamma", 360, 4, "true")]
    (tmp_path / "fine").write_text("".join(section.format(*row) for row in rows))


def t_matrix(result):
    with h5py.File(result.folder / "particle.tmat.h5") as file:
        assert file.attrs["storage_format_version"] == "v1"
        return file["tmatrix"][0], file["modes/l"][:], file["modes/m"][:], file["modes/polarization"].asstr()[:]


def test_modes_give_what_independent_solves_give(run, fine_rule):
    common = f"{HOOK} -pol rrc -orient avg fine -asym -eps 8"
    by_modes, solved = run(common), run(f"{common} -beam lminus 1e9")
    assert "spherical waves" in by_modes.log and "spherical waves" not in solved.log
    for key in ("Cext", "Cabs", "Csca", "g"):
        assert by_modes[key] == pytest.approx(solved[key], rel=1e-7)
    assert by_modes.table("mueller") == pytest.approx(solved.table("mueller"), abs=1e-7 * solved.table("mueller")[0, 1])


def test_the_automatic_average_is_the_limit_of_quadratures(run, fine_rule):
    automatic, fine = run(f"{HOOK} -orient avg -asym -derived"), run(f"{HOOK} -orient avg fine -pol ldr avgdir -asym")
    for key in ("Cext", "Cabs", "Csca", "g"):
        assert automatic[key] == pytest.approx(fine[key], rel=3e-5)
    mueller = automatic.table("mueller")
    assert mueller == pytest.approx(fine.table("mueller"), abs=1e-4 * mueller[0, 1])
    s11, s22 = mueller[-1, [1, 6]]
    assert automatic["Cbk"] == pytest.approx(4 * np.pi * s11, rel=1e-6)
    assert automatic["depolarization"] == pytest.approx((s11 - s22) / (s11 + s22), rel=1e-4)
    assert automatic["albedo"] == pytest.approx(automatic["Csca"] / automatic["Cext"], rel=1e-4)


def test_symmetry_shortens_an_average_without_changing_it(run):
    common = "-shape box 1 1.5 -grid 6 -size 3 -m 1.4 0.01 -orient avg -pol cldr -ntheta 6"
    reduced, whole = run(common), run(f"{common} -sym no")
    assert reduced.table("mueller") == pytest.approx(whole.table("mueller"), abs=2e-3 * whole.table("mueller")[0, 1])
    assert reduced["convergence"]["iterations"] < whole["convergence"]["iterations"]
    assert reduced.record["average_error"] < 1e-3


@needs_hdf5
@pytest.mark.parametrize("shape", ["box 1 1.5", "prism 6 0.8", "prism 3 1", "egg 0.7 0.3", "ellipsoid 0.7 1.3"])
def test_symmetry_shortens_an_exact_average_too(run, shape):
    common = f"-shape {shape} -grid 8 -size 4 -m 1.4 0.01 -orient avg -ntheta 6 -asym -eps 7 -store_tmatrix"
    reduced, whole = run(common), run(f"{common} -sym no")
    assert "spherical waves" in reduced.log
    assert reduced.table("mueller") == pytest.approx(whole.table("mueller"), abs=1e-6 * whole.table("mueller")[0, 1])
    assert [reduced["Cext"], *reduced["g"]] == pytest.approx([whole["Cext"], *whole["g"]], rel=1e-6)


def test_under_addas_name_the_stock_rule_is_built_in(run):
    assert run("-grid 4 -shape ellipsoid 2 3 -orient avg", program=ADDA)["Qext"] == pytest.approx(0.76638, abs=1e-5)
    assert "above its tolerance" in run("-grid 8 -shape box -size 8 -m 1.3 0 -orient avg", program=ADDA).stderr


def test_mass_absorption_of_a_small_sphere(run):
    result = run("-eq_rad 0.002 -lambda 0.55 -m 1.95 0.79 -density 1.8 -orient avg")
    eps = (1.95 + 0.79j) ** 2
    assert result["MAC"] == pytest.approx(6 * np.pi / 0.55 / 1.8 * ((eps - 1) / (eps + 2)).imag, rel=0.01)


@needs_hdf5
def test_a_spheres_t_matrix_holds_mies_coefficients(run):
    t, degrees, _, kinds = t_matrix(run("-eq_rad 1.5 -m 1.6 0.05 -grid 20 -scheme accurate -store_tmatrix 4"))
    _, a, b = mie.coefficients(1.6 + 0.05j, 1.5)
    assert t == pytest.approx(np.diag(np.where(kinds == "electric", -a[degrees - 1], -b[degrees - 1])), abs=2e-3)


@needs_hdf5
@pytest.mark.parametrize(
    "body, shape, sizes",
    [
        ("sphere", "sphere", {"radius": 1}),
        ("box 0.5 1.5", "rectangular_cuboid", {"lengthx": 2, "lengthy": 1, "lengthz": 3}),
        ("prism 6 1", None, {"size_along_x": 2}),
        ("coated 0.5 -m 1.5 0 1.2 0", None, {"size_along_x": 2}),
    ],
)
def test_the_t_matrix_file_has_a_mesh_and_only_the_shapes_of_its_format(run, body, shape, sizes):
    result = run(f"-shape {body} -grid 4 -size 2 -store_tmatrix 1")
    with h5py.File(result.folder / "particle.tmat.h5") as file:
        geometries = [group["geometry"] for name, group in file.items() if name.startswith("scatterer")]
        mesh = file["computation/mesh"][...]
        assert len(np.unique(mesh[:, :3], axis=0)) == result.record["inputs"]["voxels"]
        assert set(mesh[:, 3]) == set(range(1, len(geometries) + 1))
        for geometry in geometries:
            assert geometry.attrs.get("shape") == shape
            assert {name: size[()] for name, size in geometry.items()} == pytest.approx(sizes)


@needs_hdf5
def test_the_t_matrix_is_reciprocal_and_gives_the_average(run, fine_rule):
    result = run(f"{HOOK} -pol rrc -orient avg fine -store_tmatrix -derived -eps 7")
    t, _, orders, _ = t_matrix(result)
    assert -2 * np.pi * np.trace(t).real == pytest.approx(result["Cext"], rel=1e-5)
    assert 2 * np.pi * np.sum(abs(t) ** 2) == pytest.approx(result["Cext"] - result["Cabs"], rel=1e-5)
    opposite, signs = np.arange(len(t)) - 4 * orders, (-1.0) ** orders
    assert t == pytest.approx(np.outer(signs, signs) * t[opposite][:, opposite].T, abs=1e-6)
    assert -4 * np.pi * (np.trace(t[::2, 1::2]) + np.trace(t[1::2, ::2])).real == pytest.approx(result["CD"], rel=1e-3)


@needs_mpi
@pytest.mark.parametrize("options", ["", "-pol cldr"])
def test_groups_of_ranks_share_an_average(run, options):
    common = f"{HOOK} -orient avg -eps 8 {options}"
    assert run(common, ranks=3).table("mueller") == pytest.approx(run(common).table("mueller"), abs=1e-7)


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
@pytest.mark.parametrize(
    "options", ["ellipsoid 0.9 1.1", "coated 0.6 0.1 0.1 0.1", "coated 0.6 0.1 0.1 0.1 -beam lminus 9"]
)
def test_blocks_save_products_and_change_no_result(run, options, ranks):
    common = f"-shape {options} -grid 16 -size 4.4 -m 2.4 0.01 1.5 0 -pol rrc -orient avg -ntheta 6"
    together, alone = run(common, ranks=ranks), run(f"{common} -opt mem")
    assert together["Cabs"] == pytest.approx(alone["Cabs"], rel=5e-5)
    assert together.table("mueller") == pytest.approx(alone.table("mueller"), abs=5e-5 * alone.table("mueller")[0, 1])
    assert together["convergence"]["products"] < 0.9 * alone["convergence"]["products"]


@needs_mpi
def test_ranks_with_unequal_threads_agree_on_the_blocks(run):
    common = "-shape ellipsoid 0.9 1.1 -grid 16 -size 4.4 -m 2.4 0.01 -pol rrc -orient avg -ntheta 6"
    unequal = run(f"{common} -threads 1 -dir uneven : -n 1 {AUREOLE} {common} -threads 24 -dir uneven", ranks=1)
    assert unequal.record["backend"]["ranks"] == 2
    assert unequal["Cext"] == pytest.approx(run(common)["Cext"], rel=5e-5)


@needs_hdf5
def test_mirror_planes_leave_the_t_matrix_as_it_is(run):
    common = "-shape prism 6 0.7 -grid 10 -size 3 -m 1.5 0.02 -store_tmatrix 5 -eps 8"
    assert t_matrix(run(common))[0] == pytest.approx(t_matrix(run(f"{common} -sym no"))[0], abs=1e-7)


@pytest.mark.parametrize("options, copies", [("", 1), ("-pol rrc", 100), ("-beam lminus 3 0.4 0 0", 1)])
def test_a_list_gives_each_orientation_and_their_weighted_mean(run, tmp_path, options, copies):
    (tmp_path / "list").write_text("Tilts\r\nBeta,Alpha,Gamma,Weight\r\n" + "50,20,70,1\r\n110,-35,10,3\r\n" * copies)
    result = run(f"{HOOK} {options} -eps 8 -orient list list")
    singles = [load(run(f"{HOOK} {options} -eps 8 -orient {angles}").folder) for angles in ("20 50 70", "-35 110 10")]
    assert ("spherical waves" in result.log) == (copies > 1)
    rows = load(result.folder).table("orientations")
    for key in ("Cext", "Cabs"):
        assert result[key] == pytest.approx(0.25 * singles[0][key] + 0.75 * singles[1][key], rel=1e-7)
        for side in "YX":
            assert rows[f"{key}_{side}"][:2] == pytest.approx([one.cross_sections[side][key] for one in singles])
    mean = 0.25 * singles[0].mueller()[:31] + 0.75 * singles[1].mueller()[:31]
    assert load(result.folder).mueller() == pytest.approx(mean, abs=1e-7 * mean.max())


@pytest.mark.parametrize(
    "text, cause", [("0 0 0\n1 2\n", "line 2"), ("0 0 0 -1", "negative"), ("0 0 0 0", "add up to 0"), ("#", "no rows")]
)
def test_a_bad_list_is_refused(run, tmp_path, text, cause):
    (tmp_path / "list").write_text(text)
    assert cause in run("-orient list list", status=1).stderr
