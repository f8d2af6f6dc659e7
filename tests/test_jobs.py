"""Every job gives every output, as the table in doc/jobs.md says: a sweep its single runs, an average their mean."""

import functools
import itertools
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import mie
import netCDF4
import numpy as np
import pytest
import xarray as xr
from conftest import AUREOLE, BUILD, ROOT, mpirun, needs_mpi
from scipy.special import spherical_jn, spherical_yn

pytestmark = pytest.mark.skipif(
    not all((BUILD / "lib" / f"libaureole_{part}.so").exists() for part in ("hdf5", "netcdf")),
    reason="built without HDF5 or netCDF",
)

MANUAL = (ROOT / "doc" / "jobs.md").read_text()
CELLS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in MANUAL.splitlines() if line.count("|") == 7]
TABLE = {row[0]: dict(zip(CELLS[0], row, strict=True)) for row in CELLS[2:]}

# For each output: the problem that shows it, and its options. One problem's outputs can all be asked for at once.
OUTPUTS = {
    "Cross sections": ("plane wave", ""),
    "Integrated scattering": ("plane wave", "-Csca"),
    "Asymmetry": ("plane wave", "-asym"),
    "Scattering into a cone": ("sphere", "-Csca -alldir_inp cone.dat"),
    "Radiation pressure": ("plane wave", "-Cpr"),
    "Torque": ("plane wave", "-torque"),
    "Derived quantities": ("plane wave", "-derived"),
    "Mass absorption": ("plane wave", "-density 2"),
    "By domain": ("plane wave", "-by_domain"),
    "Multipoles": ("plane wave", "-multipoles"),
    "Mie theory": ("sphere", "-mie"),
    "Decay rates": ("dipole", "-beam dipole"),
    "A polarization of your own": ("plane wave", "-polarization 1 0 0.3 0.8"),
    "Mueller matrix": ("plane wave", "-ntheta 4 -yz"),
    "Amplitude matrix": ("amplitudes", "-scat_matr ampl -ntheta 4"),
    "A grid of angles": ("plane wave", "-store_scat_grid"),
    "Integrals over phi": ("plane wave", "-phi_integr 3"),
    "Near field": ("plane wave", "-near_field box 0.1 0.9 2 0.8 0.8 1 -0.3 -0.3 1"),
    "Fields at the voxels": ("plane wave", "-store_int_field -store_dip_pol -store_beam"),
    "Forces on the voxels": ("plane wave", "-store_force"),
    "T-matrix": ("plane wave", "-store_tmatrix 1"),
}

# The core lies off every axis, so that the voxels have no symmetry.
PROBLEM = "-shape coated {core} {offset} -m {n} 0.05 2.2 0.3 -grid 4 -boundary smooth -eps 8 -threads 1 -netcdf -quiet"
INPUTS = {"core": 0.5, "n": 1.5, "size": "-size 1", "wavelength": "-lambda 5", "height": 1.6, "turn": ""}
OFF_AXES = "0.2 0.1 0.05"


def section(name, low, high, stage, periodic):
    ends = "true" if periodic else "false"
    return f"{name}:\nmin={low}\nmax={high}\nJmin={stage}\nJmax={stage}\neps=0\nequiv={ends}\nperiodic={ends}\n"


def rows(orientations):
    return "".join(" ".join(map(str, row)) + "\n" for row in orientations)


LISTED = [(10, 20, 30, 0.2), (100, 80, 200, 0.5), (250, 140, 45, 0.3)]
# The nodes and weights of rule.dat: equal steps in alpha and in gamma.
RULED = [(45 * i, 60, gamma, 1 / 16) for i in range(8) for gamma in (25, 205)]
# A product rule for random orientation, which the program has no part in.
RANDOM = [
    (45 * i, np.degrees(np.arccos(cosine)), 360 / 7 * j, weight / 112)
    for i, j in itertools.product(range(8), range(7))
    for cosine, weight in zip(*np.polynomial.legendre.leggauss(4), strict=True)
]
FILES = {
    "listed.txt": rows(LISTED),
    "random.txt": rows(RANDOM),
    "rule.dat": section("alpha", 0, 360, 3, True)
    + section("beta", 60, 60, 1, False)
    + section("gamma", 25, 385, 1, True),
    "cone.dat": section("theta", 0, 50, 2, False) + section("phi", 0, 360, 3, True),
    "scat_params.dat": "global_type=grid\ntheta:\ntype=values\nN=2\nvalues=\n30\n110\n"
    + section("phi_integr", 0, 360, 2, True)
    + "phi:\ntype=range\nN=4\nmin=0\nmax=270\n",
}


@dataclass
class Job:
    inputs: dict = field(default_factory=dict)  # in place of those of INPUTS
    options: str = ""
    axes: dict = field(default_factory=dict)  # of a sweep: each has its values, and the input that a value makes
    asks_singly: bool = False  # for each output by itself; other jobs ask for a problem's outputs at once, to save time


WAVELENGTHS = {"wavelength": ([4, 5, 6.25], "wavelength", "-lambda {}")}
SIZES = {"size": ([0.8, 1], "size", "-size {}")}
INDICES = {"n": ([1.2, 1.5, 1.875], "n", "{}")}
OVER_WAVELENGTHS = {"wavelength": "-lambda_range 4 6.25 3 log"}
LIST, RULE, AUTOMATIC = "-orient list listed.txt", "-orient avg rule.dat", "-orient avg"
JOBS = {
    "single": Job(asks_singly=True),
    "wavelengths": Job(OVER_WAVELENGTHS, "", WAVELENGTHS, asks_singly=True),
    "sizes": Job({"size": "-size_range 0.8 1 2"}, "", SIZES),
    "indices": Job({"n": "@n"}, "-sweep n 1.2 1.875 3 log", INDICES),
    "shapes": Job({"core": "@core"}, "-sweep core list 0.5 0.3", {"core": ([0.5, 0.3], "core", "{}")}),
    "directions": Job({}, "-sweep incidence 0 70 2", {"incidence": ([0, 70], "turn", "-incidence {}")}),
    "source positions": Job({"height": "@h"}, "-sweep h 1.2 1.6 2", {"h": ([1.2, 1.6], "height", "{}")}),
    "sizes by wavelengths": Job({"size": "-size 0.8 1"} | OVER_WAVELENGTHS, "", SIZES | WAVELENGTHS),
    "list": Job({"turn": LIST}, asks_singly=True),
    "rule": Job({"turn": RULE}, asks_singly=True),
    "automatic average": Job({"turn": AUTOMATIC}, asks_singly=True),
    "lists by wavelength": Job({"turn": LIST} | OVER_WAVELENGTHS, "", WAVELENGTHS),
    "rules by index": Job({"turn": RULE, "n": "@n"}, "-sweep n list 1.5", {"n": ([1.5], "n", "{}")}),
    "automatic averages by size": Job(
        {"turn": AUTOMATIC, "size": "-size_range 1 1 1"}, "", {"size": ([1], "size", "-size {}")}
    ),
}
REFINED = {"single": {}, "sweep": {"wavelength": "-lambda 5 6"}, "average": {"turn": LIST}}


def all_options(output):
    return " ".join(options for problem, options in OUTPUTS.values() if problem == OUTPUTS[output][0])


def command(output, options, inputs):
    inputs = INPUTS | inputs | {"offset": "" if OUTPUTS[output][0] == "sphere" else OFF_AXES}
    # A plane wave's centre only sets its phase.
    return (PROBLEM + " {size} {wavelength} {turn} -beam_center 0.3 0.2 {height} ").format(**inputs) + options


@functools.cache
def outcome(arguments, ranks=None):
    """The results, or the message of a refusal."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            (Path(folder) / name).write_text(text)
        words = [*(mpirun(ranks) if ranks else []), AUREOLE, *arguments.split(), "-dir", "out"]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=600)
        if done.returncode != 0:
            return done.stderr
        # From memory, so that an array is read only if a test looks at it.
        stored = netCDF4.Dataset("results.nc", memory=(Path(folder) / "out" / "results.nc").read_bytes())
        return xr.open_dataset(xr.backends.NetCDF4DataStore(stored), decode_cf=False)


def results(arguments, ranks=None):
    found = outcome(arguments, ranks)
    assert not isinstance(found, str), found
    return found


def mean(runs, weights, name):
    """Of an array over single runs. A ratio is taken from the means, and a field gives its intensity."""
    stem, ending = re.fullmatch(r"(.*?)(_[XYP])?", name).groups("")
    ratios = {"g": ("Csca.g", "Csca"), "albedo": ("Csca", "Cext"), "depolarization": ("Cbk_cross", "Cbk_co")}
    if stem in ratios:
        above, below = (mean(runs, weights, part + ending) for part in ratios[stem])
        return above / below
    if stem in ("IntField2", "DipPol2", "IncBeam2") and not ending:
        return (mean(runs, weights, name + "_Y") + mean(runs, weights, name + "_X")) / 2
    if stem in ("IntField2", "DipPol2", "IncBeam2"):
        terms = [(run[stem[:-1] + ending] ** 2).sum(["component", "part"]) for run in runs]
    else:
        terms = [run[name] for run in runs]
    return terms[0].copy(data=sum(weight * term.values for weight, term in zip(weights, terms, strict=True)))


def expected(output, inputs, name):
    """From runs that have all the problem's outputs, and one value for each input."""
    turn = inputs.get("turn")
    if turn == AUTOMATIC:  # the job "list" ties this to single runs
        return results(command(output, all_options(output), inputs | {"turn": "-orient list random.txt"}))[name]
    if turn not in (LIST, RULE):
        return results(command(output, all_options(output), inputs))[name]
    nodes = LISTED if turn == LIST else RULED
    turns = [f"-orient {alpha} {beta} {gamma}" for alpha, beta, gamma, _ in nodes]
    runs = [results(command(output, all_options(output), inputs | {"turn": turn})) for turn in turns]
    return mean(runs, [node[3] for node in nodes], name)


def promised_names(output, cell, found):
    """The arrays that the manual names, for each light that has them."""
    stems = re.findall(r"`(.*?)`", cell if cell.startswith("only") else TABLE[output]["Arrays"])
    by_stem = {stem: [stem + ending for ending in ("", "_Y", "_X", "_P") if stem + ending in found] for stem in stems}
    assert all(by_stem.values()), by_stem
    return itertools.chain(*by_stem.values())


def check(job, output, ranks=None):
    turn = job.inputs.get("turn")
    cell = TABLE[output]["Average" if turn else "One run or a sweep"]
    options = OUTPUTS[output][1] if job.asks_singly and not ranks else all_options(output)
    arguments = command(output, f"{options} {job.options}", job.inputs)
    if cell.startswith("no: "):
        assert cell.removeprefix("no: ") in outcome(arguments, ranks)
        return
    whole = results(arguments, ranks)
    assert whole.attrs["swept_axes"] == len(job.axes)
    for axis, (values, _, _) in job.axes.items():
        assert whole[axis].values == pytest.approx(values, rel=1e-14)
    for name in promised_names(output, cell, whole):
        assert whole[name].dims[: len(job.axes)] == tuple(job.axes) and whole[name].attrs["units"]
        for place in itertools.product(*(enumerate(values) for values, _, _ in job.axes.values())):
            point = {
                key: form.format(value) for (_, key, form), (_, value) in zip(job.axes.values(), place, strict=True)
            }
            found, right = whole[name][tuple(i for i, _ in place)], expected(output, job.inputs | point, name)
            if "theta" in found.dims:  # an average, or a plane of symmetry, needs only half the circle
                found = found.dropna("theta")
                right = right.sel(theta=found.theta)
            scale = max(abs(right.values).max(), 1e-3 * expected(output, job.inputs | point, "Cext").values)
            np.testing.assert_allclose(
                found, right, rtol=0, atol=(1e-3 if turn == AUTOMATIC else 1e-5) * scale, err_msg=name
            )


def test_the_manuals_table_names_these_outputs_and_their_options():
    assert list(TABLE) == list(OUTPUTS)
    for output, (_, options) in OUTPUTS.items():
        assert set(TABLE[output]["Option"].strip("`").split()) <= set(options.split())


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("job", JOBS)
def test_a_job_equals_its_single_runs(job, output):
    check(JOBS[job], output)


@needs_mpi
@pytest.mark.parametrize("job", ["single", "rule", "lists by wavelength"])
def test_two_ranks_give_the_same(job):
    for output, (problem, _) in OUTPUTS.items():
        if problem == "plane wave":
            check(JOBS[job], output, ranks=2)


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("job", REFINED)
def test_a_refined_job_has_every_output_with_errors(job, output):
    arguments = command(output, all_options(output) + " -refine 0.3", REFINED[job]).replace("-eps 8", "-eps 4")
    cell = TABLE[output]["Average" if job == "average" else "One run or a sweep"]
    if cell.startswith("no: "):
        assert cell.removeprefix("no: ") in outcome(arguments)
        return
    found = results(arguments)
    for name in promised_names(output, cell, found):
        assert np.isfinite(found[name]).any()
        assert (f"{name}_error" in found) == (TABLE[output]["Refined"] == "yes"), name


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """The folder in which the manual's commands have run."""
    folder = tmp_path_factory.mktemp("examples")
    script = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).replace("aureole ", f"{AUREOLE} -threads 1 ")
    subprocess.run(["bash", "-e"], input=script, cwd=folder, check=True, text=True, stdout=subprocess.DEVNULL)
    return folder


def test_one_command_gives_a_spectrum_of_circular_dichroism(examples):
    spectrum = xr.load_dataset(examples / "helix" / "results.nc")
    assert spectrum["CD"].dims == ("wavelength",) and (abs(spectrum["CD"] / spectrum["Cext"]) > 1e-5).all()
    helix = f"-shape spheres {examples}/helix.txt -m 2.5 0.5 -grid 12 -lambda 0.5 -threads 1 -netcdf -eps 7"
    # A turn about the beam only changes the phase of circular light.
    (examples / "turns.txt").write_text(rows(row for row in RANDOM if row[0] == 0))
    positive, negative = (
        results(f"{helix} -orient list {examples}/turns.txt -polarization 1 0 0 {sign}")["Cext_P"] for sign in (1, -1)
    )
    assert float(spectrum["CD"].sel(wavelength=0.5)) == pytest.approx(float(positive - negative), rel=0.01)


def test_one_command_gives_a_map_of_decay_rates(examples):
    rates = xr.load_dataset(examples / "emitter" / "results.nc")
    assert dict(rates["decay_total"].sizes) == {"r": 3, "wavelength": 2} and rates["r"].attrs["units"] == "um"
    for r, wavelength in itertools.product(rates["r"].values, rates["wavelength"].values):
        # Mie's series for a radial dipole; Kim, Leung & George, Surf. Sci. 195, 1 (1988).
        orders, electric, _ = mie.coefficients(2.5 + 0.5j, 2 * np.pi * 0.04 / wavelength)
        kr = 2 * np.pi * r / wavelength
        outgoing = (spherical_jn(orders, kr) + 1j * spherical_yn(orders, kr)) / kr
        exact = 1 - 1.5 * np.sum((2 * orders + 1) * orders * (orders + 1) * electric * outgoing**2).real
        assert float(rates["decay_total"].sel(r=r, wavelength=wavelength)) == pytest.approx(exact, rel=0.03)


def test_one_command_gives_a_table_of_mueller_matrices(examples, monkeypatch, capsys):
    ice = xr.load_dataset(examples / "ice" / "results.nc")
    assert dict(ice["mueller"].sizes) == {"eq_rad": 3, "wavelength": 2, "theta": 19, "row": 4, "column": 4}
    theta = np.radians(ice["theta"])
    integral = (ice["mueller"].sel(row=1, column=1) * np.sin(theta)).integrate("theta") * np.radians(1)
    np.testing.assert_allclose(integral * ice["wavelength"] ** 2 / (2 * np.pi), ice["Csca"], rtol=0.01)
    text = np.loadtxt(examples / "ice" / "mueller", skiprows=1)
    assert text[:, 3:] == pytest.approx(ice["mueller"].values.reshape(-1, 16), rel=1e-9, abs=1e-15)
    monkeypatch.chdir(examples)
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    assert len(capsys.readouterr().out.split()) == 3
