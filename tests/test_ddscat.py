"""The name ddscat: DDSCAT's results where they are right, and independent truth where they are not."""

import csv
import itertools
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import mie
import numpy as np
import pytest
from conftest import AUREOLE, BUILD, DATA, mpirun, needs_mpi, needs_opencl
from ddscat_input import sites_text, write_input
from pytest import approx

import aureole
from aureole import ddscat_files
from aureole.compare import Mismatch, compare_run

DDSCAT = str(BUILD / "compat" / "ddscat")
CORPUS = DATA / "ddscat-reference"
with open(CORPUS / "cases.tsv", newline="") as table:
    CASES = {row["id"]: float(row["rtol"]) for row in csv.DictReader(table, delimiter="\t")}

# As DDSCAT 7.3.3 makes them: the dipoles, and the sum of material * (i^2 + 10 j^2 + 100 k^2) from the box's corner.
TARGETS = [
    ("EL_IN_RCT", "3 3.31 4.5 5.46 7 7.5", 280, 1016352),
    ("SLAB_HOLE", "4 1.5 1.8 0.5", 120, 184220),
    ("RCTGLBLK2", "1.5 3 4 2.2 6 5.5", 96, 164548),
    ("MLTBLOCKS", "", 24, 11508),
    ("ONIONSHEL", "1 7.6 0.5", 208, 644688),
    ("ONIONSHEL", "0 7 0.6", 146, 191364),
    ("CYLNDRCAP", "4.5 5", 165, 103616),
    ("HEX_PRISM", "2.5 8.5 4", 141, 180082),
    ("TRNGLPRSM", "6.5 1.2 0.75 0.4", 48, 32420),
    ("DSKBLYPBC", "1.6 4 2 1.5 6 5.5 9 9 1", 168, 383456),
    ("SPHERES_N", "7.5 0 'spheres'", 74, 31508),
]
FILM = {"target": "RCTGL_PBC", "shape": "6 1 1 1 1 1", "radii": "0.025 0.025 1 LIN", "frame": "TFRAME", "row": "0 0"}


@dataclass
class Outcome:
    folder: Path
    stdout: str
    stderr: str

    @property
    def result(self):
        return aureole.load(self.folder)

    def mueller(self, name):
        """The printed elements of a file, by their names."""
        rows = [row.named() for row in ddscat_files.read_rows(self.folder / name) if "Pol." in row.names]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def start(folder, options="", status=0, ranks=None, program=DDSCAT):
    command = [*(mpirun(ranks) if ranks else []), program, *shlex.split(options)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stderr
    return Outcome(folder, done.stdout, done.stderr)


@pytest.fixture
def ddscat(tmp_path):
    """Runs a parameter file with these items changed, each time in a new folder."""
    folders = (tmp_path / f"run{i}" for i in itertools.count())

    def run(options="", status=0, ranks=None, files=None, **items):
        write_input(folder := next(folders), **items)
        for name, text in (files or {}).items():
            (folder / name).write_text(text)
        return start(folder, options, status, ranks)

    return run


def check_case(name, folder, options="", ranks=None):
    shutil.copytree(CORPUS / name, folder, dirs_exist_ok=True)
    start(folder, f"-dir out {options}", ranks=ranks)
    compare_run(folder / "expected", folder / "out", CASES[name], ignore=["mtable", "target.out"])


@pytest.mark.parametrize("name", CASES)
def test_the_corpus(name, tmp_path):
    check_case(name, tmp_path)


@needs_mpi
@pytest.mark.parametrize("name", ["sphere", "blocks-torque", "tetrahedron-average", "spectrum-tab", "grating-orders"])
def test_the_corpus_under_mpi(name, tmp_path):
    check_case(name, tmp_path, ranks=2)


@needs_opencl
def test_the_corpus_on_a_device(tmp_path):
    for name in ("file-circular-torque", "uniaxial-cylinder-average", "slab-oblique"):
        check_case(name, tmp_path / name, "-backend opencl")


def test_the_columns_are_ddscats(tmp_path):
    check_case("blocks-torque", tmp_path)

    def points(path):
        return [[i for i, letter in enumerate(line) if letter in ".=("] for line in path.read_text().splitlines()[2:]]

    for path in (tmp_path / "expected").iterdir():
        assert points(tmp_path / "out" / path.name) == points(path)


def test_a_comparison_sees_a_small_change(tmp_path):
    shutil.copytree(CORPUS / "sphere", tmp_path, dirs_exist_ok=True)
    (tmp_path / "glass.tab").write_text((tmp_path / "glass.tab").read_text().replace(" 1.52 ", " 1.521 "))
    start(tmp_path, "-ddscat ddscat.par -dir out", program=AUREOLE)
    with pytest.raises(Mismatch, match="5 of 5 files differ"):
        compare_run(tmp_path / "expected", tmp_path / "out", ignore=["mtable", "target.out"])


@pytest.mark.parametrize("target, shape, count, moment", TARGETS)
def test_targets_beyond_the_corpus(ddscat, target, shape, count, moment):
    files = {
        "blocks.par": "title\n0\n3\n2\n0 0 0\n1 0 0\n1 1 -1\n",
        "spheres": "2\n0.25 0.1 0.4\n\n\n\n0 0 0 1\n1.5 0.5 0 0.8\n",
    }
    done = ddscat(target=target, shape=shape, indices=(1.2, 1.3, 1.4), files=files, frame="TFRAME", rows=0)
    sites = done.result.voxels
    cells = sites[:, :3] - sites[:, :3].min(axis=0)
    assert (len(sites), sites[:, 3] @ (cells**2 @ [1, 10, 100])) == (count, moment)


@pytest.mark.parametrize(
    "target, shape, count, listed",
    [
        ("ANI_ELL_2", "3 4 4", 6, "FROM_FILE"),
        ("UNIAXIHEX", "3 5 4", 2, "FROM_FILE"),
        ("ONIONSHEL", "1 6 0.5", 3, "ANIFRMFIL"),
    ],
)
def test_target_out_is_a_shape_dat(ddscat, target, shape, count, listed):
    common = {"indices": [1.3 + 0.1 * i + 0.02j for i in range(count)], "theta": "40 40 1", "beta": "25 25 1"}
    made = ddscat(target=target, shape=shape, **common)
    read = ddscat(target=listed, files={"shape.dat": (made.folder / "target.out").read_text()}, **common)
    compare_run(made.folder, read.folder, 1e-5, ignore=["ddscat.par", "shape.dat"])


@pytest.mark.parametrize(
    "items",
    [
        {"without": ("nrfld", "margins", "mxiter", "ambient"), "iwrksc": "1\n0"},  # 7.0 and 7.1
        {"iwrksc": "1\n0"},
        {
            "target": "\u2019ellipsoid\u2019",
            "shape": "4.,\n\n5.D0\t6/",
            "tables": "./m0",
            "e01": "(0, 0),( 3 ,0) (0,0)",
        },
    ],
)
def test_older_and_untidy_files(ddscat, items):
    compare_run(ddscat().folder, ddscat(**items).folder, 0, ignore=["ddscat.par"])


def test_any_line_ends_and_none_at_the_end(ddscat):
    text = sites_text([(0, 0, 0, 1, 1, 1), (0, 1, 0, 1, 1, 1)])
    forms = (text, text.rstrip(), text.replace("\n", "\r"), "\ufeff" + text.replace("\n", "\r\n"))
    assert len({ddscat(target="FROM_FILE", files={"shape.dat": form}).result["Qext"] for form in forms}) == 1


def test_gamma_is_mentioned_only_near_the_opening_of_an_order(ddscat):
    array = FILM | {"shape": "2 2 2 20 20 1"}
    assert "GAMMA" in ddscat(**array | {"radii": "0.035 0.035 1 LIN"}).stderr  # the period is 0.94 wavelengths
    assert "GAMMA" not in ddscat(**array).stderr


def test_a_periodic_target_of_version_7_2_has_no_code_of_axes(ddscat):
    compare_run(ddscat(**FILM).folder, ddscat(**FILM | {"shape": "6 1 1 1 1"}).folder, 0, ignore=["ddscat.par"])


@pytest.mark.parametrize(
    "items, message",
    [
        ({"pol": "'LDR'"}, "expected the polarizability (GKDLDR, LATTDR, FLTRCD), found 'LDR'"),
        ({"target": "'GAUSS_SPH'"}, "expected the target's keyword (ANIELLIPS"),
        ({"shape": "4 5"}, "expected the length of the ellipsoid along z"),
        ({"shape": "1e5 1e5 1e5"}, "too large"),
        ({"shape": "0.1 2 2"}, "no dipoles"),
        ({"ncomp": 1, "target": "ANIELLIPS"}, "expected NCOMP to be at least 3"),
        ({"tables": "'absent'"}, "absent"),
        ({"nrfld": 3}, "expected NRFLD"),
        ({"margins": "1e4 1e4 1e4 1e4 1e4 1e4", "nrfld": 1}, "too large"),
        ({"tol": "0"}, "expected TOL"),
        ({"waves": "0.5 200 3 'LIN'"}, "m0 covers the wavelengths from 0.01 to 100, not 200"),
        ({"waves": "0 0 1 'TAB'"}, "wave.tab"),
        ({"ambient": "1,33"}, "decimal point"),
        ({"radii": "-1 1 2 'LOG'"}, "expected a positive radius"),
        ({"e01": "(1,0) (1,0) (0,0)"}, "across the beam"),
        ({"theta": "0 90 0"}, "the number of values of THETA"),
        ({"restart": "1 0 0"}, "expected IWAV"),
        ({"elements": "11 12 15 21 22 33"}, "digits from 1 to 4"),
        ({"row": "0 0 180 0"}, "expected a larger step"),
        ({"frame": "LFRAME"} | FILM | {"frame": "LFRAME"}, "expected TFRAME"),
        ({"row": ""} | FILM | {"row": "1 0"}, "does not propagate"),
    ],
)
def test_a_bad_item_is_named_by_its_line(tmp_path, items, message):
    line = write_input(tmp_path, **items)[next(iter(items))]
    stderr = start(tmp_path, status=1).stderr
    assert f"ddscat.par, line {line}: " in stderr and message in stderr
    assert not (tmp_path / "qtable").exists()


def test_other_refusals(ddscat):
    assert "but the file ends" in ddscat(rows=2, status=1).stderr
    assert "-grid cannot be used with ddscat.par" in ddscat("-grid 8", status=1).stderr
    assert "cannot read other.par" in ddscat("other.par", status=1).stderr
    damaged = {"shape.dat": sites_text([(0, 0, 0, 1, 1, 1), (1, "x", 0, 1, 1, 1)])}
    assert "shape.dat, line 9: expected a site's index" in ddscat(target="FROM_FILE", files=damaged, status=1).stderr


def test_a_solve_that_does_not_converge_gives_no_numbers(ddscat):
    done = ddscat(indices=[0.1 + 3j], shape="8 8 8", mxiter=1, tol="1e-10", status=3)
    assert "see TOL and MXITER" in done.stderr
    assert "Qext" not in done.result and not list(done.folder.glob("w*"))


def test_a_restart_keeps_numbers_and_averages_all_orientations(ddscat):
    job = {"waves": "0.5 0.7 3 LIN", "radii": "0.05 0.08 2 LIN", "theta": "0 90 3"}
    whole, rest = ddscat(**job).folder, ddscat(restart="1 1 2", **job).folder
    assert sorted(path.name for path in rest.glob("w001*.[as]*")) == ["w001r001.avg", "w001r001k002.sca"]
    compare_run(whole, rest, 1e-5, ignore=["w000*", "w001r000*", "w001r001k00[01]*", "?table*", "ddscat.par"])
    assert np.isnan(aureole.load(rest)["Qext"]).sum() == 1


@pytest.mark.parametrize("job", [{}, {"theta": "0 90 9"}, {"waves": "0.5 0.7 9 LIN"}])
def test_checkpoints(ddscat, job):
    stopped = ddscat("-chpoint 1e-6 -threads 1", **job)
    assert "stopped at the checkpoint" in stopped.stdout and len(list(stopped.folder.glob("*.avg"))) < 9
    assert "going on from the checkpoint" in start(stopped.folder, "-chp_load").stdout
    compare_run(ddscat(**job).folder, stopped.folder, 1e-5)


def test_filtered_dipoles_agree_with_mie_theory(ddscat):
    done = ddscat(pol="FLTRCD", shape="16 16 16", radii="0.3 0.3 1 LIN", tol="1e-5")
    assert done.result["Qabs"] == approx(mie.efficiencies(1.5 + 0.1j, np.pi)[1], rel=0.005)  # DDSCAT's is 5% low
    assert done.stderr.count("WARNING: FLTRCD") == 1


def test_an_onion_is_the_same_from_all_sides(ddscat):
    onion = {"target": "ONIONSHEL", "shape": "0 8 0.5", "indices": (1.2, 2 + 0.5j), "pol": "LATTDR"}
    first, second = ddscat(**onion), ddscat(theta="90 90 1", **onion)
    assert [first.result["Qext_Y"], second.result["Qext_X"], second.result["Qext_Y"]] == approx(
        [first.result["Qext_X"]] * 3, 1e-4
    )
    assert first.stderr.count("turns them backwards") == 1


def test_a_crystal_turns_as_the_guide_says(ddscat):
    """Its first axis is at THETADF from x, towards z for a PHIDF of 90 degrees."""

    def absorption(e01):
        dipole = {"shape.dat": sites_text([(0, 0, 0, 1, 2, 2, np.pi / 2, np.pi / 6, 1)])}
        return ddscat(target="ANIFRMFIL", files=dipole, indices=(2 + 1j, 1.5), radii="1e-3 1e-3 1 LIN", e01=e01).result

    along = absorption(f"(0,0) ({np.cos(np.pi / 6)},0) (0.5,0)")
    assert along["Qabs_Y"] == approx(0, abs=1e-7 * along["Qabs_X"])


@pytest.mark.parametrize("e01", ["(0,0) (1,0) (0,0)", "(0,0) (0,1) (0,0)", "(0,0) (1,0.2) (0.3,0.5)"])
def test_with_lattdr_each_turn_is_as_a_run_of_its_own(ddscat, e01):
    common = {"pol": "LATTDR", "theta": "50 50 1", "beta": "30 30 1", "e01": e01, "torque": "DOTORQ", "tol": "1e-11"}
    turns, alone = ddscat(phi="0 180 3", **common).folder, ddscat(phi="150 150 1", **common).folder
    assert (turns / "w000r000k002.sca").read_text() == (alone / "w000r000k000.sca").read_text()


def test_one_elliptical_polarization_is_the_first_of_two(ddscat):
    common = {"theta": "50 50 1", "beta": "30 30 1", "e01": "(0,0) (1,0.2) (0.3,0.5)", "torque": "DOTORQ"}
    one, two = ddscat(iorth=1, **common).result, ddscat(**common).result
    for name in ("Qext", "Qabs", "Qpha", "g", "Qtrq"):
        assert one[name] == approx(two[name + "_X"], rel=1e-3, abs=1e-6)


def test_a_quarter_turn_gives_the_second_polarization(ddscat):
    """From either side, for a chiral target. A second material, which is the same, hides the symmetry."""
    arms = [(0, 2, 1), (0, -1, 2), (0, -2, -1), (0, 1, -2), (1, 2, 0), (1, 0, 2), (1, -2, 0), (1, 0, -2)]
    for theta in ("0 0 1", "180 180 1"):
        files = [
            {"shape.dat": sites_text([(*arms[0], m, m, m)] + [(*arm, 1, 1, 1) for arm in arms[1:]])} for m in (1, 2)
        ]
        runs = [ddscat(target="FROM_FILE", files=each, indices=(2 + 0.1j,) * 2, theta=theta) for each in files]
        compare_run(runs[0].folder, runs[1].folder, 1e-5, ignore=["shape.dat"])


def test_a_layered_slab_has_its_layers(ddscat):
    film = FILM | {"indices": (1.5, 0.5 + 2j), "theta": "30 30 1"}
    layered = ddscat(**film | {"target": "LYRSLBPBC", "shape": "6 1 1 0.5 0.5 0 0 1 1 1"})
    stacked = ddscat(**film | {"target": "RECRECPBC", "shape": "3 1 1 3 1 1 1 1 1"})
    assert layered.result["Qabs"] == approx(stacked.result["Qabs"], rel=1e-4) and stacked.result["Qabs"] > 0.05
    assert layered.stderr.count("whole slab of material 1") == 1


def test_a_clear_film_keeps_the_polarization(ddscat):
    transmitted = ddscat(**FILM, indices=[1.5]).result["mueller_directions"][0]
    assert transmitted[2, 2] == transmitted[3, 3] == approx(transmitted[0, 0], rel=1e-3)


@pytest.mark.parametrize("periods", ["25 0", "0 25"])
def test_the_cones_of_a_chain_carry_its_scattered_power(ddscat, periods):
    cones = "\n".join(f"{order} 0 350 10" for order in (-1, 0, 1))
    done = ddscat(
        target="RCTGL_PBC",
        shape=f"3 3 3 {periods} 1",
        radii="0.06 0.06 1 LIN",
        theta="8 8 1",
        beta="45 45 1",
        frame="TFRAME",
        rows=3,
        row=cones,
    )
    printed, period = done.mueller("w000r000k000.sca"), 25 * 0.06 * (4 * np.pi / 81) ** (1 / 3)
    power = np.sum(printed["S11"] * np.sin(np.radians(printed["alpha"]))) * np.radians(10) * period * 0.6 / (2 * np.pi)
    assert power == approx(done.result["Csca"], rel=3e-4)


def test_an_array_is_averaged_over_its_orientations(ddscat):
    film = FILM | {"waves": "0.5 0.7 2 LIN"}
    mean = ddscat(**film, theta="0 60 2", phi="0 90 2").result["Qext"]
    thetas = np.degrees(np.arccos([0.875, 0.625]))
    assert mean == approx(np.mean([ddscat(**film, theta=f"{t} {t} 1").result["Qext"] for t in thetas], axis=0), 1e-4)


def fields_of_dipoles(field):
    """E and B of all other dipoles at every cell, by plain sums."""
    k = np.linalg.norm(field.wavevector)
    cells = np.stack(np.meshgrid(*field.coordinates()[::-1], indexing="ij")[::-1], axis=-1)
    occupied = field.materials[..., 0] > 0
    offsets, p = cells[..., None, :] - cells[occupied], field.dipoles[occupied]
    r = np.linalg.norm(offsets, axis=-1, keepdims=True)
    n, wave = offsets / np.maximum(r, 1), np.where(r > 0, np.exp(1j * k * r) / np.maximum(r, 1), 0)
    r, along = np.maximum(r, 1), n * np.sum(n * p, axis=-1, keepdims=True)
    electric = wave * (k**2 * (p - along) + (3 * along - p) * (1 / r**2 - 1j * k / r))
    return electric.sum(axis=-2), (wave * (k**2 + 1j * k / r) * np.cross(n, p)).sum(axis=-2)


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_the_near_field(ddscat, ranks):
    done = ddscat(
        target="ANIRCTNGL",
        shape="7 3 2",
        indices=(1.5 + 0.1j, 1.7, 1.9 + 0.3j),
        ambient=1.2,
        nrfld=2,
        ranks=ranks,
        margins="0.3 0.2 0.5 0 1 0.7",
        theta="30 30 1",
        phi="0 90 2",
        e01="(0,0) (1,0) (0,0.5)",
    )
    for name in ("w000r000k000.EB1", "w000r000k001.EB2"):
        field = ddscat_files.read_near_field(done.folder / name)
        assert field.materials.shape == (5, 5, 10, 3) and list(field.origin) == [-8.5, -3, -2.5]
        electric, magnetic = fields_of_dipoles(field)
        local = 3 / (np.concatenate([[1], field.permittivities]) + 2)[field.materials]
        assert field.scattered == approx(local * electric, abs=1e-5)
        assert field.scattered_magnetic == approx(magnetic, abs=1e-5)
        inside = field.materials > 0
        assert (field.dipoles * field.inverse_polarizabilities)[inside] == approx(
            (field.totals()[0] / local)[inside], abs=1e-5
        )


def test_behind_a_film_the_near_field_is_the_transmitted_wave(ddscat):
    done = ddscat(**FILM, theta="40 40 1", beta="20 20 1", nrfld=2, margins="1 1 1 1 0 0")
    result = done.result
    powers = [(result[f"{symbol}2_X"] + result[f"{symbol}2_Y"])[..., -1] / 2 for symbol in "EH"]
    assert np.ravel(powers) == approx(result["mueller_directions"][0, 0, 0], rel=1e-4)


def test_refinement_shows_the_error_of_the_discretisation(ddscat):
    done = ddscat("-refine", shape="6 6 6", indices=[2 + 0.2j], radii="0.1 0.1 1 LIN", ambient=1.1)
    own, refined, error, uncertainty = np.loadtxt(done.folder / "qtable_refined")[2:10].reshape(2, 4).T
    exact = np.array(mie.efficiencies((2 + 0.2j) / 1.1, 2 * np.pi * 0.1 * 1.1 / 0.6))
    assert list(own) == [done.result["Qext"], done.result["Qabs"]] and refined == approx(exact, rel=0.01)
    assert np.all(np.abs(error - 100 * (own / exact - 1)) <= uncertainty + 0.01) and "error%" in done.stdout


def test_loading_gives_our_names_and_meanings(ddscat):
    loaded = ddscat(shape="8 8 8", pol="LATTDR", waves="0.5 0.7 2 LIN", row="90 0 180 30").result
    ours = aureole.solve(
        grid=8, eq_rad=0.08, wavelength=[0.5, 0.7], m=1.5 + 0.1j, scheme="classic", asym=True, derived=True, ntheta=6
    )
    assert loaded.swept == ours.swept and loaded.converged
    for name in ("wavelength", "Cext", "Qabs_X", "Csca_Y", "Qbk", "g", "theta"):
        assert loaded[name] == approx(ours[name], rel=2e-4, abs=1e-6)
    assert loaded["mueller"][..., 0, :2] == approx(ours["mueller"][..., 0, :2], rel=1e-3, abs=1e-6)


def test_pictures(ddscat):
    spectrum = aureole.plot.figures(CORPUS / "spectrum-lin" / "expected", only=["spectrum"])["spectrum"]
    assert spectrum.axes[0].lines[0].get_ydata()[0] == approx(1.5541 * np.pi * 0.08**2)
    folder = ddscat(nrfld=1, margins="1 1 1 1 1 1", iorth=2).folder
    assert len(aureole.plot.figures(folder, only=["particle", "scattering", "NearField-X"])) == 3
