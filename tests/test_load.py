import importlib.util
import json
import math
import pickle
import re
import shutil
import sys

import numpy as np
import pytest
from conftest import ADDA, DATA
from test_averaging import needs_hdf5

from aureole import Table, load
from aureole.result_files import FormatError

ADDA_RUN = DATA / "adda-run"
RELEASED = DATA / "released" / "423a34d"


@pytest.fixture
def folder(tmp_path):
    """A copy of ADDA's run to spoil."""
    return shutil.copytree(ADDA_RUN, tmp_path / "copy")


def edit(path, change):
    path.write_text(change(path.read_text()))


def assert_same(got, want, rtol):
    if isinstance(want, dict):
        assert got.keys() == want.keys()
        for key in want:
            assert_same(got[key], want[key], rtol)
    else:
        assert np.shape(got) == np.shape(want)
        np.testing.assert_allclose(got, want, rtol=rtol, atol=1e-12)


def test_a_run_of_adda_reads_like_ours(run):
    theirs = load(ADDA_RUN)
    ours = load(run(" ".join(theirs.record["command"][1:]), program=ADDA).folder)
    assert theirs.converged and theirs.record["program"] == "ADDA v.1.5.0-alpha3"
    for sections in ours.cross_sections.values():
        del sections["convergence"]
    assert_same(theirs.cross_sections, ours.cross_sections, 1e-6)
    for key, value in theirs.record["inputs"].items():
        if key in ("shape", "shape_arguments", "beam"):
            assert value == ours.record["inputs"][key]
        elif key not in ("polarizability", "interaction", "solver"):
            assert_same(value, ours.record["inputs"][key], 1e-5)
    assert len(theirs.record["inputs"]) == 16
    assert theirs.record["convergence"]["iterations"] == sum(len(r) - 1 for r in theirs.residuals.values())
    assert theirs.record["convergence"]["residual"] < 1e-10 < theirs.record["seconds"]["total"]
    assert (theirs.voxels == ours.voxels).all()
    np.testing.assert_allclose(theirs.mueller(), ours.mueller(), atol=1e-9)


def test_the_accessors_obey_the_physics():
    result = load(ADDA_RUN)
    s1, s2, s3, s4 = result.amplitudes().T
    assert result["Cext"] == pytest.approx(2 * math.pi * (s1[0] + s2[0]).real)  # the optical theorem, with k = 1
    np.testing.assert_allclose(result.mueller()[:, 2, 3], (s2 * s1.conj() + s4 * s3.conj()).imag, atol=1e-10)
    positions, vectors = result.field("IntField-Y")
    np.testing.assert_allclose(np.sum(abs(vectors) ** 2, axis=1), result.tables["IntField-Y"]["|E|^2"], rtol=1e-8)
    side = result.record["inputs"]["voxel_sides"][0]
    np.testing.assert_allclose(positions, (result.voxels[:, :3] - 1.5) * side, rtol=1e-5)
    assert list(result.theta()[:3]) == [0, 30, 60] and result["Cpr"].shape == (3,)
    assert repr(result).startswith(f"<Result done; Qext={result['Qext']:.6g}")


def assert_part_of(part, whole, lacks, rtol=1e-8):
    """`lacks` matches all that the part may lack."""
    assert part.swept == whole.swept
    assert [name for name in whole if name not in part and not re.match(lacks, name)] == []
    for name in part.keys() & whole.keys():
        got, want = part.variables[name], whole.variables[name]
        assert (got.axes, got.units or "1") == (want.axes, want.units or "1") or name in whole.swept, name
        loose = 1e-3 if name.startswith("RMSE") else 1e-6 if re.match("[EH]2?(_|$)", name) else rtol
        np.testing.assert_allclose(
            got.values, want.values, loose, 0.006 if "degree" in want.units else 1e-12, err_msg=name
        )


BY_PRODUCTS = r"Cext\.a|Crecoil|Csca_whole|Cbk_c|CD_term|quadrature|products|residual|iterations|status|average_error"


@pytest.mark.parametrize(
    "options",
    [
        "-shape box 1 2 -asym -derived -Cpr -torque -polarization 1 0 0 1 -scat_matr both -yz -store_scat_grid "
        "-phi_integr 3 -store_int_field -store_dip_pol -store_force -near_field box -2 2 3 0 1 2 3 6 4",
        "-shape box 1 2 -orient avg -asym -eps 3",
        "-shape box 1 2 -sweep t list 30 0 -incidence @t -size 1 2 -lambda 5 4 6 -asym -scat_matr both -ntheta 2",
        "-size 1 -lambda 5 6 -store_tmatrix 2",
        "-size 1 -lambda 5 6 -refine 0.5 -asym -ntheta 2",
    ],
)
def test_the_text_files_give_the_mapping_of_results_nc(run, options):
    folder = run(f"-grid 4 -m 1.5 0.1 -scheme classic -netcdf {options}").folder
    whole = load(folder)
    assert_part_of(load(folder / "results.nc"), whole, "$^", 0)
    (folder / "results.nc").unlink()
    part = load(folder)
    assert_part_of(part, whole, f"{BY_PRODUCTS}|eq_rad_error" if whole.swept else "quadrature")
    assert [name for name in part if name not in whole and not name.startswith("iterations")] == []


def test_a_record_without_quantities_gives_the_same_means_over_polarizations(run):
    folder = run("-grid 4 -shape box 1.5 2 -prop 1 2 3 -m 1.5 0.1 -scheme classic -asym -density 2 -Cpr").folder
    whole = load(folder)
    edit(folder / "results.json", lambda text: text.replace('"quantities"', '"other"'))
    assert whole["g_X"][2] != pytest.approx(whole["g_Y"][2], rel=1e-3)
    assert_part_of(load(folder), whole, BY_PRODUCTS)


def test_an_unfinished_sweep_has_nan_for_the_points_to_come(run):
    done = run("-grid 4 -sweep n list 1.4 1.2 -m @n 0 -size 1 -lambda 5 4 -netcdf no")
    whole = load(done.folder)
    (done.folder / "results.json").write_text(
        json.dumps({key: done.record[key] for key in ("format_version", "command", "files")})
    )
    edit(done.folder / "spectrum.csv", lambda text: text[: text.rindex("\n", 0, -1) + 1])
    result = load(done.folder)
    assert result.swept == ("n", "wavelength") and list(result["n"]) == [1.4, 1.2]
    assert list(result["Cext"].ravel()[:3]) == list(whole["Cext"].ravel()[:3]) and np.isnan(result["Cext"][1, 1])


def test_a_released_run_opens_whole():
    result = load(RELEASED / "single")
    assert result.converged and result["Qext"] == result["Qext_X"] == result.cross_sections["Y"]["Qext"]
    assert (result["Qext"], result["g"][2], result["albedo"]) == pytest.approx(
        (0.6863924555, 0.4880157447, 0.9469548533)
    )
    assert result["mueller"].shape == (7, 4, 4) and result["Cbk"] == pytest.approx(
        4 * math.pi * result.mueller()[-1, 0, 0]
    )
    stored = np.load(RELEASED / "single" / "NearField-Y.npy")
    assert result["E_Y"].shape == (5, 1, 5, 3) and (result["E_Y"] == stored["E"]).all()
    assert (result["H_Y"] == stored["H"]).all() and (result["place"] == stored["place"]).all()
    assert list(result["z"]) == [-3, -1.5, 0, 1.5, 3] and len(result.residuals["Y"]) == 7
    assert len(result.voxels) == 280 and set(result.voxels[:, 3]) == {1, 2}


def test_a_released_average_opens_with_its_t_matrix():
    result = load(RELEASED / "average")
    assert result.converged and result.t_matrix.shape == (16, 16) and list(result["theta"]) == list(range(0, 181, 30))
    assert -2 * math.pi * result.t_matrix.trace().real == pytest.approx(result["Cext"], rel=1e-3)


def test_a_released_sweep_opens_whole_and_can_be_saved(tmp_path):
    result = load(RELEASED / "sweep")
    assert (
        result.converged and result.swept == ("wavelength",) and result["lambda"] == pytest.approx(np.linspace(2, 3, 4))
    )
    assert list(result["Cext"]) == [0.6982397462, 0.4692536361, 0.3247183826, 0.2259725059]
    assert all(
        np.array_equal(result[name], result.table("spectrum")[name]) for name in result.table("spectrum").columns
    )
    assert result["Qext"] == pytest.approx(result["Cext"] / (math.pi / 4))
    result.save(tmp_path / "sweep.nc")
    assert_part_of(load(tmp_path / "sweep.nc"), result, "$^", 0)


def test_a_released_sweep_over_sizes_and_wavelengths_has_two_axes(tmp_path):
    rows = [f"{w},{r * w},0,0,{r},ok" for r in (2, 1) for w in (3, 4, 5)]
    (tmp_path / "spectrum.csv").write_text("\n".join(["lambda,Cext,Cabs,Csca,eq_rad,status", *rows]))
    result = load(tmp_path)
    assert result.swept == ("eq_rad", "wavelength") and result["Cext"].tolist() == [[6, 8, 10], [3, 4, 5]]
    assert result["Qext"][0, 1] == pytest.approx(8 / (4 * math.pi))


def test_a_wrong_name_is_answered_with_the_right_ones():
    result = load(ADDA_RUN)
    with pytest.raises(KeyError, match="no Qabbs; did you mean Qabs. The run has Cext, Qext"):
        result["Qabbs"]
    with pytest.raises(KeyError, match="no g; ask for it with asym=True"):
        result["g"]
    with pytest.raises(KeyError, match="no table DipPol-Y; the run has IntField-Y, ampl"):
        result.field("DipPol-Y")
    with pytest.raises(KeyError, match="no column S11; the table has theta, s11"):
        result.tables["mueller"]["S11"]
    with pytest.raises(ValueError, match="do not fit 2 columns"):
        Table(("a", "b"), np.zeros((4, 3)))


@pytest.mark.parametrize(
    "options",
    [
        "-grid 6 -m 1.5 0.1 -asym -Cpr -density 2 -torque -polarization 1 0 0 1",
        "-grid 4 -beam dipole 0 0 5 -surf 4 2 0 -prop 0 0 -1",
        "-grid 4 -m 1.5 0.1 -orient avg -derived",
        "-grid 8 -size 1 -m 1.3 0.1 -refine 0.2 -mie",
    ],
)
def test_the_text_gives_the_same_cross_sections_as_the_record(run, options):
    folder = run(options).folder
    from_record = load(folder).cross_sections
    (folder / "results.json").unlink()
    for sections in from_record.values():
        del sections["convergence"]
    assert_same(load(folder).cross_sections, from_record, 1e-9)


def test_every_format_of_geometry_gives_the_same_voxels(run):
    common = "-shape biellipsoid 1.4 0.7 0.6 1 1 -m 1.5 0 1.2 0 -grid 6 -scheme classic"
    common += " -prognosis -save_geom mine -sg_format"
    first, *others = (load(run(f"{common} {name}").folder) for name in ("text", "ddscat6", "ddscat7", "vtk"))
    assert len(first.voxels) == first.record["inputs"]["voxels"] and set(first.voxels[:, 3]) == {1, 2}
    assert all((other.voxels == first.voxels).all() for other in others)
    assert first.status == "prognosis" and not first.converged and not first.cross_sections
    assert set(load(run("-grid 4 -save_geom").folder).voxels[:, 3]) == {1}


def test_a_sweep_keeps_its_unconverged_points(run):
    result = load(run("-grid 6 -size 2 -lambda 2 20 -maxiter 7", status=3).folder)
    assert list(result["lambda"]) == [2, 20] and list(result["status"]) == [1, 0]
    assert result["Cext"][1] == pytest.approx(run("-grid 6 -size 2 -lambda 20")["Cext"], rel=1e-4)
    assert result.status == "unconverged" and result.warnings


def test_the_near_field_of_almost_nothing_is_the_plane_wave(run):
    result = load(run("-grid 4 -m 1.000001 0 -near_field box 0 0 1 0 0 1 -3 3 7").folder)
    points, electric = result.field("NearField-Y")
    np.testing.assert_allclose(electric[:, 1], np.exp(1j * points[:, 2]), atol=1e-4)
    np.testing.assert_allclose(result.field("NearField-Y", "H").vectors[:, 0], -electric[:, 1], atol=1e-4)


@needs_hdf5
def test_the_t_matrix_needs_h5py_and_nothing_else_does(run, monkeypatch):
    folder = run("-grid 4 -m 1.5 0.1 -orient avg -store_tmatrix").folder
    result = load(folder)
    assert -2 * math.pi * result.t_matrix.trace().real == pytest.approx(result["Cext"], rel=1e-4)
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert importlib.util.find_spec("h5py") is None
    with pytest.warns(UserWarning, match="install h5py"):
        assert load(folder).t_matrix is None


def test_files_saved_on_windows_read_the_same(folder):
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    got, want = load(folder), load(ADDA_RUN)
    assert got.record == want.record and (got.voxels == want.voxels).all()
    assert_same(got.cross_sections | got.residuals, want.cross_sections | want.residuals, 0)
    assert (got.mueller() == want.mueller()).all()


@pytest.mark.parametrize(
    "status, change",
    [
        ("running", lambda log: log[: log.rindex("RE_003") + 12]),
        ("failed", lambda log: log[: log.index("RE_003")] + "ERROR: (iterative.c:1) QMR_CS fails\n"),
        ("unconverged", lambda log: log.replace("\n~", "WARNING: Iterations haven't converged in 9 iterations.\n~", 1)),
    ],
)
def test_the_log_of_adda_tells_how_its_run_ended(folder, status, change):
    edit(folder / "log", change)
    result = load(folder)
    assert result.status == status and not result.converged
    assert len(result.warnings) == (status != "running")
    assert all(history[-1] < history[0] for history in result.residuals.values())


def test_an_unfinished_run_gives_what_there_is(run):
    done = run("-grid 4 -prop 1 2 3")
    extinction = done["Cext"]
    record = {key: done.record[key] for key in ("format_version", "inputs")}
    (done.folder / "results.json").write_text(json.dumps(record | {"status": "running", "files": ["CrossSec-Y"]}))
    result = load(done.folder)
    assert result.status == "running" and list(result.cross_sections) == ["Y"] and not result.tables
    assert result["Cext"] == pytest.approx(extinction)


def test_cross_sections_left_by_an_earlier_run_of_adda_stay_out_of_the_mean(folder):
    shutil.copy(folder / "CrossSec-X", folder / "CrossSec")
    edit(folder / "log", lambda log: log.replace("here we go, calc X", ""))
    assert list(load(folder).cross_sections) == ["Y"]


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("mueller", lambda text: text[:-40], "mueller, line 13: 15 values where 17 are expected"),
        ("mueller", lambda text: text.replace("60.00", "\n60,00"), "mueller, line 5: cannot read '60,00' in column 1"),
        ("mueller", lambda text: text.partition("\n")[2], "mueller, line 1: expected a heading"),
        ("ampl", lambda text: text.replace(" s4.i", ""), "ampl, line 2: 9 values where 8 are expected"),
        ("CrossSec-Y", lambda text: text.replace("Cabs\t= ", "Cabs\t= x"), "CrossSec-Y, line 3: cannot read 'x"),
        ("CrossSec-Y", lambda text: "", "CrossSec-Y: there is no line for Cext"),
        ("coated.geom", lambda text: text + "1 2\n", "coated.geom, line 38: 2 values"),
        ("results.json", lambda text: '{\n"format_version": 1,\n', "results.json, line 3: Expecting"),
        ("results.nc", lambda text: "text", "results.nc: cannot read the results"),
        ("results.json", lambda text: '{"format_version": 2}', "with format_version 1"),
    ],
)
def test_damage_is_reported_with_its_file_and_line(folder, name, change, message):
    (folder / name).touch()
    edit(folder / name, change)
    with pytest.raises(FormatError, match=message) as caught:
        load(folder)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_wrong_folder_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "absent")
    with pytest.raises(ValueError, match="not a run folder"):
        load(tmp_path)
