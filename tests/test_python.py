"""The Python package gives what the command gives."""

import os
import signal
import threading

import mie
import numpy as np
import pytest
from conftest import needs_opencl

import aureole

ENDLESS = {"grid": 40, "m": 1.9, "dpl": 6, "iter": "cgnr", "eps": 14, "maxiter": 10**8}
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
            "-grid 6 -surf 3 1.5 0.1 -scat_matr both -phi_integr 3 -near_field plane x 0 4 5",
            dict(grid=6, surf=(3, 1.5 + 0.1j), scat_matr="both", phi_integr=3, near_field=("plane", "x", 0, 4, 5)),
        ),
        ("-grid 6 -size 1 -lambda 2 3 4", dict(grid=6, size=1, wavelength=np.linspace(2, 4, 3))),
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
        ({"gird": 8}, aureole.Error, "did you mean -grid"),
        ({"grid": 8.5}, aureole.Error, "-grid: <nx> must be a whole number"),
        ({"m": float("nan")}, aureole.Error, "-m: <real part> must be a finite number"),
        ({"grid": 100000}, aureole.Error, "MB of memory"),
        ({"shape": ("read", "absent")}, aureole.Error, "absent"),
        ({"V": True}, aureole.Error, "for the command line"),
        ({"grid": {"nx": 8}}, TypeError, "grid cannot take"),
        ({"shape": np.ones((2, 2, 2))}, TypeError, "booleans or integers"),
        ({"shape": np.zeros((2, 2, 2), bool)}, aureole.Error, "is empty"),
        ({"shape": np.ones((2, 0, 2), bool)}, aureole.Error, "from 1 to"),
        ({"shape": np.full((2, 2, 2), -1)}, aureole.Error, "negative domain"),
        ({"shape": np.full((2, 2, 2), 2)}, aureole.Error, "needs 2 refractive indices"),
        ({"m": np.full((2, 2, 2), np.nan)}, aureole.Error, "not finite"),
        ({"m": np.zeros((2, 2, 2))}, ValueError, "an empty cell has the index 1"),
        ({"m": np.full((2, 2, 2), 2), "shape": "box"}, aureole.Error, "-shape cannot be used"),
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


def test_the_callback_sees_progress_and_can_end_the_run():
    def give_up(fraction):
        if fraction > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        aureole.solve(progress=give_up, **ENDLESS)
