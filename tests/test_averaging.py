import mie
import numpy as np
import pytest
from conftest import ADDA, BUILD, DATA, needs_mpi

HOOK = f"-shape read {DATA / 'reference' / 'inputs' / 'hook.geom'} -size 2.7 -m 1.45 0.03 -ntheta 30"
needs_hdf5 = pytest.mark.skipif(not (BUILD / "lib" / "libaureole_hdf5.so").exists(), reason="built without HDF5")


@pytest.fixture
def fine_rule(tmp_path):
    section = "{0}:\nmin=0\nmax={1}\nJmin=2\nJmax={2}\neps=0\nequiv={3}\nperiodic={3}\n"
    rows = [("alpha", 360, 4, "true"), ("beta", 180, 5, "false"), ("gamma", 360, 4, "true")]
    (tmp_path / "fine").write_text("".join(section.format(*row) for row in rows))


def t_matrix(result):
    import h5py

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
    common = "-shape box 1 1.5 -grid 6 -size 3 -m 1.4 0.01 -orient avg -pol ldr -ntheta 6"
    reduced, whole = run(common), run(f"{common} -sym no")
    assert reduced.table("mueller") == pytest.approx(whole.table("mueller"), abs=2e-3 * whole.table("mueller")[0, 1])
    assert reduced["convergence"]["iterations"] < whole["convergence"]["iterations"]
    assert reduced.record["average_error"] < 1e-3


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
def test_the_t_matrix_is_reciprocal_and_gives_the_average(run, fine_rule):
    result = run(f"{HOOK} -pol rrc -orient avg fine -store_tmatrix -derived -eps 7")
    t, _, orders, _ = t_matrix(result)
    assert -2 * np.pi * np.trace(t).real == pytest.approx(result["Cext"], rel=1e-5)
    assert 2 * np.pi * np.sum(abs(t) ** 2) == pytest.approx(result["Cext"] - result["Cabs"], rel=1e-5)
    opposite, signs = np.arange(len(t)) - 4 * orders, (-1.0) ** orders
    assert t == pytest.approx(np.outer(signs, signs) * t[opposite][:, opposite].T, abs=1e-6)
    assert -4 * np.pi * (np.trace(t[::2, 1::2]) + np.trace(t[1::2, ::2])).real == pytest.approx(result["CD"], rel=1e-3)


@needs_mpi
@pytest.mark.parametrize("options", ["", "-pol ldr"])
def test_groups_of_ranks_share_an_average(run, options):
    common = f"{HOOK} -orient avg -eps 8 {options}"
    assert run(common, ranks=3).table("mueller") == pytest.approx(run(common).table("mueller"), abs=1e-7)
