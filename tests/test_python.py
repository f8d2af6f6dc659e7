"""The Python package gives what the command gives."""

import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading

import mie
import numpy as np
import pytest
from conftest import needs_opencl

import aureole
from aureole import Index, vary
from aureole.keywords import COMBINE_ONLY, COMMAND_LINE_ONLY, OPTION_TABLE, in_keywords, option_of

ENDLESS = {"grid": 40, "m": 1.9, "dpl": 6, "iter": "cgnr", "eps": 14, "maxiter": 10**8}
TINY = {"grid": 4, "scheme": "classic", "eps": 9}
TABLE = np.array([[2, 1.4, 0.1], [4, 1.6, 0.3]])  # wavelength, n, k
pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "words, options",
    [
        (
            "-shape coated 0.5 -m 1.4 0 1.6 0.05 -grid 8 -prop 1 2 3 -asym -store_int_field -store_force -save_geom",
            dict(shape=("coated", 0.5), m=[1.4, 1.6 + 0.05j], grid=np.int64(8), prop=np.array([1, 2, 3]), asym=True)
            | dict(store_int_field=True, store_force=True, save_geom=True, Csca=False, surf=None),
        ),
        (
            "-grid 6 -surf 3 1.5 0.1 -scat_matr both -phi_integr 3 -near_field plane x 0 4 5 -save_geom",
            dict(grid=6, surf=(3, 1.5 + 0.1j), scat_matr="both", phi_integr=3, near_field=("plane", "x", 0, 4, 5)),
        ),
        ("-grid 6 -size 1 -lambda 2 3 4", dict(grid=6, size=1, wavelength=np.linspace(2, 4, 3))),
        (
            "-grid 4 -surf 3 1.52 0 -polarization 1 0 0 1 -ntheta 4 -m 1.5 @k -sweep k list 0 0.1",
            dict(grid=4, surf=(3, 1.52), polarization=(1, 1j), ntheta=4, m=Index(1.5, vary("k", [0.0, 0.1]))),
        ),
        ("-grid 4 -anisotr -m 1.2 0 1.3 0 1.4 0", dict(grid=4, anisotr=True, m=np.array([[1.2, 1.3, 1.4]]))),
        ("-shape box 1 2 -grid 4 -orient avg -derived", dict(shape=["box", 1, 2], grid=4, orient="avg", derived=True)),
    ],
)
def test_a_call_gives_the_commands_numbers(run, words, options):
    expected, result = aureole.load(run(words).folder), aureole.solve(**options)
    for key in ("results", "inputs", "convergence", "warnings"):
        assert result.record[key] == expected.record[key]
    assert result.tables.keys() == expected.tables.keys() and result.residuals.keys() == expected.residuals.keys()
    for name, table in expected.tables.items():
        assert result.tables[name].columns == table.columns
        np.testing.assert_allclose(
            result.tables[name].values, table.values, rtol=1e-3 if "integr" in name else 1e-6, atol=1e-12
        )
    for name, residuals in expected.residuals.items():
        assert result.residuals[name] == pytest.approx(residuals)
    assert np.array_equal(result.voxels, expected.voxels)
    # Over a substrate, a single run's folder has Csca only if it was asked for.
    assert all("surf" in options and name[1:4] == "sca" for name in result.keys() ^ expected.keys())
    assert result.swept == expected.swept
    for name, variable in expected.variables.items():
        assert (result.variables[name].axes, result.variables[name].units) == (variable.axes, variable.units), name
        np.testing.assert_allclose(result[name], variable.values, rtol=1e-3 if "RMSE" in name else 1e-6, atol=1e-7)


def test_nothing_is_printed_and_files_are_written_only_on_request(tmp_path, capfd):
    aureole.solve(grid=4, size=1, wavelength_range=(2, 3, 4), m=3)
    assert not list(tmp_path.iterdir())
    result = aureole.solve(grid=4, dir="-named like an option", store_dip_pol=True)
    assert capfd.readouterr() == ("", "")
    assert aureole.load("-named like an option").table("DipPol-Y").values == pytest.approx(
        result.table("DipPol-Y").values
    )


def test_the_t_matrix_comes_as_an_array():
    result = aureole.solve(shape=("egg", 0.6, 0.3), grid=6, orient="avg", store_tmatrix=True)
    assert -2 * np.pi * np.trace(result.t_matrix).real == pytest.approx(result["Cext"], rel=1e-6)


def test_arrays_of_domains_and_of_indices_are_the_particle_of_a_file(tmp_path):
    domains = np.random.default_rng(1).integers(0, 3, (5, 6, 7))
    np.savetxt(tmp_path / "cells", np.column_stack([*np.nonzero(domains), domains[domains > 0]]), "%d")
    common = dict(size=2, prop=(1, 2, 3), eps=9)
    expected = aureole.solve(shape=("read", tmp_path / "cells"), m=[1.2, 1.5 + 0.1j], **common)
    for particle in (
        dict(shape=domains, m=[1.2, 1.5 + 0.1j]),
        dict(m=np.array([1, 1.2, 1.5 + 0.1j])[domains]),
        dict(shape=domains > 0, m=np.array([np.nan, 1.2, 1.5 + 0.1j])[domains]),
    ):
        assert aureole.solve(**particle, **common).mueller() == pytest.approx(expected.mueller(), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("backend", ["cpu", pytest.param("opencl", marks=needs_opencl)])
def test_an_index_for_each_voxel_follows_the_layered_sphere(backend):
    x = (np.arange(20) - 9.5) / 10
    radius = np.sqrt(x[:, None, None] ** 2 + x[:, None] ** 2 + x**2)
    noise = 1e-9 * np.random.default_rng(2).random(radius.shape)  # so that no two voxels are alike

    def index(r):
        return 1 + (0.5 + 0.05j) * (1 - r**2)

    result = aureole.solve(m=np.where(radius < 1, index(radius) + noise, 1), size=4, backend=backend)
    edges = np.linspace(1, 0, 41)
    layers = aureole.solve(
        shape=("onion", edges[1:-1]), m=index((edges[1:] + edges[:-1]) / 2), size=4, grid=2, mie=True
    )
    assert result["Cext"] == pytest.approx(4 * np.pi * layers.record["mie"]["Qext"], rel=0.01)


def test_cells_of_the_hosts_index_are_empty_and_cells_of_air_are_not():
    x = np.arange(8) - 3.5
    radius = np.sqrt(x[:, None, None] ** 2 + x[:, None] ** 2 + x**2)
    domains = (radius < 4).astype(int) + (radius < 2)
    common = dict(size=1, wavelength=2, mhost=1.335, eps=9)
    expected = aureole.solve(shape=domains, m=[1.37, 1], **common)
    for kind in (np.float64, np.float32):
        result = aureole.solve(m=np.array([1.335, 1.37, 1], dtype=kind)[domains], **common)
        assert result["Qext"] == pytest.approx(expected["Qext"], rel=1e-5)
        assert result.record["inputs"]["voxels"] == np.count_nonzero(domains)
    with pytest.warns(aureole.RunWarning, match="the particle is the whole box") as warned:
        aureole.solve(m=np.array([1, 1.37, 1.4])[domains], **common)
    assert warned[0].filename == __file__


def test_materials_are_tables_functions_files_or_numbers_in_any_mixture(tmp_path):
    np.savetxt(tmp_path / "n.txt", TABLE * [1000, 1, 1])
    common = TINY | dict(shape=("coated", 0.6), size=1, wavelength=[2, 3])
    singles = [
        aureole.solve(**common | dict(wavelength=w), m=[m, 1.2], mhost=1 + w / 10)
        for w, m in [(2, 1.4 + 0.1j), (3, 1.5 + 0.2j)]
    ]
    expected = [single["Cabs"] for single in singles]
    for shell, host in [
        (TABLE, lambda wavelength: 1 + wavelength / 10),
        ([[2, 1.4 + 0.1j], [4, 1.6 + 0.3j]], np.array([[1, 1.1], [5, 1.5]])),
        (lambda wavelength: np.interp(wavelength, [2, 4], [1.4 + 0.1j, 1.6 + 0.3j]), [[1, 1.1, 0], [5, 1.5, 0]]),
        ((tmp_path / "n.txt", "nm"), np.poly1d([0.1, 1])),
    ]:
        assert aureole.solve(**common, m=[shell, 1.2], mhost=host)["Cabs"] == pytest.approx(expected, rel=1e-6)
        swept = aureole.solve(**common, m_file=[shell, vary("core", [1.7, 1.2])], mhost=host)
        assert swept["Cabs"][1] == pytest.approx(expected, rel=1e-6) and swept["Cabs"][0, 0] != swept["Cabs"][1, 0]


def test_spheres_points_and_orientations_from_arrays_are_those_of_files():
    given = {
        "shape": ("spheres", np.array([[0, 0, 0, 1, 1], [1, 0.5, 1, 0.7, 2]])),
        "near_field": ("points", np.array([[0, 0, 4], [3, 1, 2.5]])),
        "orient": ("list", np.array([[0, 0, 0, 1], [10, 50, 30, 3]])),
    }
    for kind, rows in given.values():
        np.savetxt(kind, rows)
    common = TINY | dict(m=[1.3, 1.6 + 0.1j], grid=6)
    expected = aureole.solve(**common, **{keyword: (kind, kind) for keyword, (kind, _) in given.items()})
    result = aureole.solve(**common, **given)
    assert result["E2"].shape == (2,) and result["orientation_Cext_X"].shape == (2,)
    for name in expected:
        np.testing.assert_allclose(result[name], expected[name], rtol=1e-12, atol=1e-14)


def test_a_mesh_from_arrays_is_the_body_that_it_encloses():
    vertices = np.array([[x, y, z] for x in (0, 2) for y in (0, 2) for z in (0, 3)])
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    faces = np.concatenate([sides[:, :3], sides[:, [0, 2, 3]]])
    expected = aureole.solve(shape=("box", 1, 1.5), size=2, **TINY)["Cext"]
    for mesh in [(vertices, faces), (vertices[faces],)]:
        assert aureole.solve(shape=("mesh", *mesh), **TINY)["Cext"] == pytest.approx(expected, rel=1e-6)


def test_any_number_can_be_swept_and_gives_an_axis():
    common = TINY | dict(size=1, m=1.5 + 0.1j, beam="dipole")
    result = aureole.solve(beam_center=(0, 0, vary("h", [1, 1.5, 2])), wavelength=[3, 4], **common)
    assert result.swept == ("h", "wavelength") and result["decay_total"].shape == (3, 2)
    assert list(result["h"]) == [1, 1.5, 2] and list(result["lambda"]) == [3, 4]
    single = aureole.solve(beam_center=(0, 0, 2), wavelength=3, **common)
    assert result["decay_total"][2, 0] == pytest.approx(single["decay_total"], rel=1e-7)
    assert aureole.solve(size=1, wavelength=[3], **TINY)["Cext"].shape == (1,)
    assert aureole.solve(**TINY | dict(grid=vary("n", [4, 6])))["Qext"][1] == pytest.approx(
        aureole.solve(**TINY | dict(grid=6))["Qext"]
    )


@pytest.mark.parametrize(
    "job, shape",
    [
        ({}, ()),
        ({"orient": "avg"}, ()),
        ({"wavelength": [4, 5]}, (2,)),
        ({"wavelength": [4, 5], "size": [1, 2, 3]}, (3, 2)),
    ],
)
def test_every_job_has_the_same_keys_in_their_natural_shapes(job, shape):
    result = aureole.solve(**TINY | dict(size=1, eps=4, asym=True, ntheta=4, near_field=("plane", "z", 4, 1, 2)) | job)
    for name in ("Cext", "Cabs", "Csca", "Qext", "Qsca", "Cext_X", "Qabs_Y", "iterations", "status"):
        assert np.shape(result[name]) == shape and name in result
    assert result["g"].shape == (*shape, 3) and result["E2_Y"].shape == (*shape, 1, 2, 2)
    assert result["mueller"].shape == (*shape, 5, 4, 4) and (result.mueller() == result["mueller"]).all()
    assert list(result.theta()) == list(result["theta"]) == [0, 45, 90, 135, 180]
    assert dict(result).keys() == result.keys() and "lambda" in result and "Cpr" not in result
    if "orient" not in job:
        assert result["E_Y"].dtype == complex and result.field("NearField-Y").vectors.shape == (*shape, 4, 3)


@pytest.fixture(scope="module")
def spectrum():
    options = dict(size=1, m=1.3 + 0.1j, asym=True, scat_matr="both", ntheta=2, grid=4, refine=0.5, scheme="classic")
    return aureole.solve(wavelength=[1.9, 4], **options)


def test_a_result_becomes_xarray_and_pandas_without_a_copy(spectrum):
    data = spectrum.to_xarray()
    assert data["mueller"].dims == ("wavelength", "theta", "row", "column") and data["Cext"].units == "um^2"
    assert data["ampl"].sel(wavelength=4, theta=90, element=2) == spectrum["ampl"][1, 1, 1]
    assert np.shares_memory(data["mueller"].values, spectrum["mueller"])
    frame = spectrum.to_pandas()
    assert list(frame["wavelength"]) == [1.9, 4] and list(frame["g.z"]) == list(spectrum["g"][:, 2])
    assert list(frame["Cext_error"]) == list(spectrum.errors["Cext"]) and (frame["Cext_error"] > 0).all()
    assert list(spectrum.to_pandas("mueller")["s11"]) == list(spectrum["mueller"][..., 0, 0].ravel())
    assert len(aureole.solve(**TINY).to_pandas()) == 1


def test_a_result_survives_pickling_and_saving(spectrum):
    spectrum.save("spectrum.nc")
    unpickled = pickle.loads(pickle.dumps(spectrum))
    unpickled.save("again.nc")
    for copy in (unpickled, aureole.load("spectrum.nc"), aureole.load("again.nc")):
        assert copy.keys() == spectrum.keys() and copy.record == spectrum.record and copy.swept == ("wavelength",)
        for name, variable in spectrum.variables.items():
            assert np.array_equal(copy[name], variable.values) and copy.variables[name].axes == variable.axes
        assert (copy.amplitudes() == spectrum.amplitudes()).all()
    assert unpickled.table("spectrum").columns == spectrum.table("spectrum").columns
    with pytest.raises(aureole.Error, match="absent"):
        spectrum.save("absent/spectrum.nc")


def test_the_notebook_view_shows_numbers_with_errors_and_keeps_text_as_text():
    result = aureole.solve(size=1, grid=4, refine=0.5, scheme="classic")
    result.record["warnings"] = ["<script>"]
    page = result._repr_html_()
    assert f"{result['Cext']:.6g} ± {result['Cext_error']:.2g}" in page and "&lt;script&gt;" in page
    assert result.plot("scattering")._repr_png_().startswith(b"\x89PNG")


def test_the_optional_packages_are_imported_only_when_used():
    optional = {"xarray", "pandas", "matplotlib", "h5py"}
    script = f"import aureole, sys; aureole.solve(grid=2); print({optional} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True).stdout == b"set()\n"


@pytest.mark.parametrize("function", [aureole.solve, aureole.Solver().solve])
def test_the_keywords_are_the_options(function):
    """A new option needs a line in keywords.py's Options."""
    parameters = dict(inspect.signature(function).parameters)
    del parameters["progress"]
    assert {option_of(keyword) for keyword in parameters} == OPTION_TABLE.keys() - {*COMMAND_LINE_ONLY, *COMBINE_ONLY}
    for keyword, parameter in parameters.items():
        usage = OPTION_TABLE[option_of(keyword)][0]
        assert ("bool" in parameter.annotation) == (usage == "" or usage.startswith("[")), keyword
        assert f"\n{keyword} : " in function.__doc__


def test_messages_keep_what_only_looks_like_an_option():
    assert (
        in_keywords("-lambda: cannot open ./-m or -m.txt, '-size -1'")
        == "wavelength: cannot open ./-m or -m.txt, '-size -1'"
    )


def test_false_turns_off_what_is_on_by_default(tmp_path):
    aureole.solve(size=[1, 2], dir="out", netcdf=False, **TINY)
    assert (tmp_path / "out" / "spectrum.csv").exists() and not (tmp_path / "out" / "results.nc").exists()
    assert aureole.request.request_of({"refine": False}).options == [["refine", "off"]]


def test_a_solver_reuses_only_what_still_holds():
    solver, common = aureole.Solver(), dict(grid=8, size=3, m=1.6, eps=8)
    changes = [{}, {}, {"m": 1.3}, {"size": 3.5}, {"int": "fcd"}, {"surf": (2, 1.5, 0)}, {"surf": (2, 2, 0)}]
    changes += [{"surf": (2.5, 2, 0)}, {"shape": "box"}, {"fft": "library"}, {"threads": 2}, {"opt": "mem"}, {}]
    results = [solver.solve(**common | change) for change in changes]
    for change, result in zip(changes, results, strict=True):
        assert result.record["results"] == aureole.solve(**common | change).record["results"]
    assert results[0].record["seconds"]["tensor_transform"] > results[1].record["seconds"]["tensor_transform"] == 0


@pytest.mark.parametrize(
    "options, kind, message",
    [
        ({"gird": 8}, aureole.Error, "unknown keyword 'gird'; did you mean grid"),
        ({"wavelenght": 1}, aureole.Error, "did you mean wavelength"),
        ({"wavelength": -1}, aureole.Error, "^wavelength: <wavelength> must be positive, not '-1'"),
        ({"size": 1, "eq_rad": 1}, aureole.Error, "^size cannot be used with eq_rad"),
        ({"m": [1.4, 1.5, 1.6], "size": 1, "wavelength": [2, 3, 4]}, aureole.Error, "^m: .*not for each wavelength"),
        ({"m": TABLE, "wavelength": 5}, aureole.Error, "^material 1 of m covers 2 to 4 um, not 5: give wavelength"),
        ({"m": np.ones((3, 4))}, TypeError, "m takes rows of the wavelength and the index"),
        ({"m": lambda wavelength: 1 / 0}, ZeroDivisionError, "division"),
        ({"m": lambda wavelength: np.nan}, aureole.Error, "no finite refractive index"),
        ({"m": np.full((2, 2, 2), 2), "mhost": TABLE}, ValueError, "give shape an array"),
        ({"shape": ("spheres", np.ones((2, 3)))}, TypeError, "shape takes rows of x, y, z, the radius"),
        ({"shape": ("spheres", [[0, 0, 0, -1]])}, aureole.Error, "^shape, sphere 1: the radius must be positive"),
        ({"shape": ("spheres", [[0, 0, 0, 1, 1.5]])}, ValueError, "whole number"),
        ({"shape": ("mesh", np.eye(3), [[0, 1, 3]])}, ValueError, "from 0 to 2"),
        ({"shape": ("axisymmetric", np.ones((3, 2)))}, TypeError, r"cannot take an array of shape \(3, 2\)"),
        ({"near_field": ("points", [[0, 0, np.nan]])}, aureole.Error, "^near_field: a point is not finite"),
        ({"orient": ("list", [[0, 0, 0, 0]])}, aureole.Error, "^orient: the weights add up to 0"),
        ({"prop": (0, vary("a", [1]), vary("a", [2]))}, ValueError, "two variables are named a"),
        ({"grid": 8.5}, aureole.Error, "^grid: <nx> must be a whole number"),
        ({"m": float("nan")}, aureole.Error, "^m: <real part> must be a finite number"),
        ({"grid": 100000}, aureole.Error, "MB of memory"),
        ({"shape": ("read", "absent")}, aureole.Error, "absent"),
        ({"V": True}, aureole.Error, "for the command line"),
        ({"grid": {"nx": 8}}, TypeError, "grid cannot take"),
        ({"shape": np.ones((2, 2, 2), complex)}, TypeError, "booleans, integers or fill fractions"),
        ({"shape": np.zeros((2, 2, 2), bool)}, aureole.Error, "is empty"),
        ({"shape": np.ones((2, 0, 2), bool)}, aureole.Error, "from 1 to"),
        ({"shape": np.full((2, 2, 2), -1)}, aureole.Error, "negative domain"),
        ({"shape": np.full((2, 2, 2), 2)}, aureole.Error, "needs 2 refractive indices"),
        ({"m": np.full((2, 2, 2), np.nan)}, aureole.Error, "not finite"),
        ({"m": np.zeros((2, 2, 2))}, ValueError, "an empty cell has the host's index"),
        ({"m": np.full((2, 2, 2), 2), "shape": "box"}, aureole.Error, "shape can only be an array"),
    ],
)
def test_errors_are_exceptions(options, kind, message):
    with pytest.raises(kind, match=message):
        aureole.solve(**options)


def test_an_unconverged_run_raises_with_its_result_and_cautions_are_warnings():
    with pytest.raises(aureole.NotConvergedError, match="did not converge") as caught:
        aureole.solve(grid=8, maxiter=2)
    assert len(caught.value.result.residuals["Y"]) == 3
    with pytest.warns(aureole.RunWarning, match="voxels span a wavelength") as warned:
        aureole.solve(grid=4, m=3, size=6)
    assert warned[0].filename == __file__
    with pytest.warns(aureole.RunWarning, match="^int_surf has no effect without surf"):
        aureole.solve(grid=4, int_surf="img")


@pytest.mark.parametrize("job", [{}, {"orient": "avg"}, {"size": 40, "dpl": None, "wavelength_range": (6, 7, 8)}])
def test_ctrl_c_ends_a_run_and_leaves_the_solver_usable(job):
    """The timer can fire only if the library has let go of the interpreter."""
    solver, fractions = aureole.Solver(), []
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.35, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solver.solve(progress=fractions.append, **ENDLESS | job)
    signal.signal(signal.SIGINT, previous)
    assert fractions == sorted(fractions) and all(0 <= fraction < 1 for fraction in fractions)
    assert solver.solve(eq_rad=1, progress=fractions.append)["Qext"] == pytest.approx(
        mie.efficiencies(1.5, 1)[0], rel=0.03
    )
    assert fractions[-1] == 1


def test_ctrl_c_does_not_wait_for_a_step_that_cannot_stop():
    solver, entered, released = aureole.Solver(), threading.Event(), threading.Event()

    def stuck(wavelength):
        entered.set()
        released.wait()
        return 1.5

    def interrupt(fraction):
        if entered.is_set():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solver.solve(progress=interrupt, m=stuck, wavelength=6, size=1, **TINY)
    released.set()
    assert solver.solve(m=1.2, size=1, **TINY)["Cext"] == aureole.solve(m=1.2, size=1, **TINY)["Cext"]


def test_a_cancelled_run_stops_before_its_first_iteration():
    library = aureole._core.Solver()
    library.set_cancelled(True)
    with pytest.raises(aureole.Error, match="cancelled"):
        library.solve(aureole.request.request_of({"grid": 8, "prognosis": True}))


def test_the_callback_sees_progress_and_can_end_the_run():
    def give_up(fraction):
        if fraction > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        aureole.solve(progress=give_up, **ENDLESS)
