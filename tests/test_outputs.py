"""What sweeps, lists and substrates give, where a wrong number once passed in silence; and how sweeps are shown."""

import csv
import resource

import h5py
import numpy as np
import pytest
import xarray as xr
from conftest import ADDA, BUILD

pytestmark = pytest.mark.skipif(
    not all((BUILD / "lib" / f"libaureole_{part}.so").exists() for part in ("hdf5", "netcdf")),
    reason="built without HDF5 or netCDF",
)

CONE = """theta:\nmin=0\nmax=53\nJmin=4\nJmax=4\neps=0\nequiv=false\nperiodic=false
phi:\nmin=0\nmax=360\nJmin=3\nJmax=3\neps=0\nequiv=true\nperiodic=true
"""


def spectrum(result):
    with open(result.folder / "spectrum.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([row[name] for row in rows], str if name == "status" else float) for name in rows[0]}


def shown_table(result):
    return [line.split() for line in result.stdout.splitlines() if line.startswith("  ")]


@pytest.mark.parametrize("body, height", [("-grid 6 -size 0.3", 0.16), ("-grid 20 -size 16", 8.1)])
@pytest.mark.parametrize(
    "light",
    [
        "-surf {} 1.52 0 -incidence 180",
        "-surf {} 1.52 0 -incidence 20 30",
        "-surf {} 1.52 0 -incidence 60",  # total internal reflection
        "-surf {} 4 0 -incidence 130",
        "-surf {} 1 0 -mhost 1.4 -incidence 110",  # and from above
        "-surf {} 1 0 -mhost 1.4 -incidence 25",
        "-surf {} inf -incidence 140",
    ],
)
def test_over_a_lossless_substrate_csca_is_what_is_not_absorbed(run, body, height, light):
    result = run(f"{body} -m 1.25 0.02 -scheme classic -eps 7 -Csca -scat_matr none {light.format(height)}")
    for sections in result.record["results"].values():
        assert sections["Csca"] == pytest.approx(
            sections["Cext"] - sections["Cabs"], rel=1e-4, abs=1e-6 * sections["Cabs"]
        )


def test_over_a_metal_csca_is_the_upper_half(run, tmp_path):
    (tmp_path / "upper.dat").write_text(CONE.replace("max=53\nJmin=4\nJmax=4", "max=90\nJmin=8\nJmax=8"))
    problem = "-grid 6 -size 0.3 -m 1.5 0 -surf 0.16 0.5 2 -prop 0 0 -1"
    whole, upper = (run(f"{problem} -scheme accurate -lambda 3 -Csca {rule}") for rule in ("", "-alldir_inp upper.dat"))
    assert whole["Csca"] == pytest.approx(upper["Csca"], rel=1e-4) and whole["Csca"] < 0.6 * whole["Cext"]
    # ADDA also counts a far field inside the metal.
    assert run(f"{problem} -lambda 3 -Csca", program=ADDA)["Csca"] == pytest.approx(5.23e-4, rel=3e-3)
    for scheme in ("accurate", "classic"):
        single, sweep = (
            run(f"{problem} -scheme {scheme} -lambda 3 -Csca"),
            run(f"{problem} -scheme {scheme} -lambda 3 3.1"),
        )
        assert spectrum(sweep)["Csca"][0] == pytest.approx(single["Csca"], rel=1e-4)


def test_a_faint_scatterers_spectrum_over_glass_is_rayleighs(run):
    rows = spectrum(run("-eq_rad 0.005 -m 1.8 0.6 -surf 0.006 1.5 0 -prop 0 0 -1 -grid 8 -lambda_range 1 2 6"))
    assert rows["Csca"] * rows["lambda"] ** 4 == pytest.approx(rows["Csca"][-1] * 2**4, rel=2e-3)


def test_csca_and_g_are_exact_for_a_large_particle(run):
    result = run("-eq_rad 15 -m 1.33 0 -grid 40 -asym -scheme classic")
    assert result["Qsca"] == pytest.approx(2.74117, rel=1e-4) and result["Csca"] == pytest.approx(
        result["Cext"], rel=1e-4
    )
    angles, s11 = result.table("mueller")[:, :2].T
    weights = s11 * np.sin(np.radians(angles))
    assert result["g"][2] == pytest.approx(np.average(np.cos(np.radians(angles)), weights=weights), abs=0.01)


def test_a_sweep_gives_a_cones_csca(run, tmp_path):
    (tmp_path / "cone.dat").write_text(CONE)
    problem = "-eq_rad 0.002 -grid 6 -m 1.5 0 -lambda 0.55 0.6"
    cone, whole = spectrum(run(f"{problem} -Csca -alldir_inp cone.dat")), spectrum(run(problem))
    cosine = np.cos(np.radians(53))
    assert cone["Csca"] / whole["Csca"] == pytest.approx((4 - 3 * cosine - cosine**3) / 8, rel=1e-3)  # a dipole's share


def test_each_point_keeps_its_warnings(run):
    result = run("-grid 6 -size 1 -pol cm -m 1.5 @k -sweep k list 0 0.1 -lambda 3")
    assert "at k = 0: absorption is negative" in result.stderr and list(spectrum(result)["warnings"]) == [1, 0]
    assert list(result.record["sweep"]["warnings"]) == ["0"]
    assert [text[:22] for text in xr.load_dataset(result.folder / "results.nc")["warnings"].values] == [
        "absorption is negative",
        "",
    ]


def test_aligned_particles_keep_y_and_x_apart(run, tmp_path):
    (tmp_path / "side.txt").write_text("0 90 0\n")
    plate = "-shape prism 6 0.2 -lambda 3190 -m 1.78 0.003 -grid 20 -scheme classic -orient list side.txt -derived"
    rows = spectrum(run(f"{plate} -eq_rad 300 500"))
    assert [rows["Cext_Y"][1], rows["Cext_X"][1]] == pytest.approx([512962, 87161], rel=1e-4)
    # Its mirror planes hold both polarizations, so neither comes back turned.
    single = run(f"{plate} -eq_rad 500")
    assert max(single["depolarization_Y"], single["depolarization_X"], single["depolarization"]) < 1e-9


@pytest.mark.parametrize("job", ["-orient avg", "-prop 1 2 3", "-orient avg -pol ldr"])
def test_a_clear_particles_albedo_is_one(run, job):
    assert run(f"-shape prism 6 1 -eq_rad 0.15 -grid 8 -lambda 0.532 -m 1.31 0 -derived {job}")["albedo"] == 1


@pytest.mark.parametrize(
    "options, named",
    [
        ("-orient list side.txt -prop 1 0 0", "-orient list cannot be used with -prop"),
        ("-orient avg -incidence 30", "-incidence"),
        ("-surf 5 1.5 0 -incidence 90", "-incidence"),
        ("-sweep n 1 2 3", "no option has @n"),
        ("-sweep ntheta list 2 4", "cannot be swept"),
        ("-sweep n 0 2 3 log -m @n 0", "log"),
        ("-size 1 -lambda 1 2 -store_int_field -netcdf no", "results.nc"),
    ],
)
def test_a_refusal_names_what_was_given(run, tmp_path, options, named):
    (tmp_path / "side.txt").write_text("0 90 0\n")
    assert named in run(f"-grid 4 {options}", status=1).stderr


def test_lengths_in_two_units_are_pointed_out(run, tmp_path):
    (tmp_path / "in_nm.txt").write_text("0 0 0 150\n300 0 0 150\n")
    assert "wavelengths" in run("-shape spheres in_nm.txt -lambda 0.55 -m 1.95 0.79", status=1).stderr


@pytest.mark.parametrize(
    "idle", ["-alldir_inp none", "-scat_grid_inp none", "-int_surf img", "-store_grans", "-sg_format text"]
)
def test_an_option_that_has_nothing_to_act_on_says_so(run, idle):
    assert f"{idle.split()[0]} has no effect without" in run(f"-grid 4 {idle}").stderr
    assert run(f"-grid 4 {idle}", program=ADDA).stderr == ""


@pytest.mark.parametrize("job", ["-lambda 5 6", "-orient avg", "-refine 0.3"])
def test_the_true_residual_is_printed_by_every_job(run, job):
    assert "Final (recalculated) residual norm" in run(f"-grid 4 -size 1 -recalc_resid {job}").stdout


def test_a_named_start_holds_at_every_point(run):
    problem = "-grid 6 -size 2 -lambda_range 5 5.1 6 -threads 1"
    warm, cold = (spectrum(run(f"{problem} {start}"))["iterations_Y"] for start in ("", "-init_field zero"))
    assert warm[-1] < warm[0] == cold[0] == cold[-1]


def test_a_sweep_says_when_one_geometry_file_is_not_all(run):
    assert "-save_geom" in run("-grid 4 -size 1 -shape cylinder @h -sweep h 1 2 2 -save_geom").stderr
    result = run("-grid 4 -size 1 -m @n 0 -sweep n 1.2 1.5 2 -save_geom")
    assert "-save_geom" not in result.stderr and (result.folder / "sphere.geom").exists()


@pytest.mark.parametrize("name", ["theta", "g", "status", "warnings", "part"])
def test_a_variable_may_be_named_like_a_result(run, name):
    result = run(f"-grid 4 -size 1 -incidence @{name} -sweep {name} 0 30 2 -asym -scat_matr both -ntheta 2")
    stored = xr.load_dataset(result.folder / "results.nc")
    assert list(spectrum(result)[f"{name}_swept"]) == list(stored[f"{name}_swept"].values) == [0, 30]
    assert stored["mueller"].dims[:2] == (f"{name}_swept", "theta")


def test_the_terminal_shows_a_short_table(run):
    problem = "-grid 4 -size 1 -m @n 0.1 -sweep n 1.2 1.6 5 -lambda_range 5 6 20 -asym"
    result = run(problem)
    heading, *rows = shown_table(result)
    assert heading == ["n", "lambda", "Cext", "Cabs", "Csca", "g"] and len(rows) == 31 and rows[15] == ["..."] * 6
    whole = np.transpose([spectrum(result)[name] for name in heading])
    assert np.array(rows[:15] + rows[16:], float) == pytest.approx(np.r_[whole[:15], whole[-15:]], rel=1e-5)
    assert len({len(line) for line in result.stdout.splitlines() if line.startswith("  ")}) == 1
    for told in (run(f"{problem} -verbose"), run(problem, program=ADDA)):
        assert (told.folder / "spectrum.csv").read_text() in told.stdout
    assert run(f"{problem} -quiet").stdout == ""


def test_the_short_table_has_errors_failures_and_sideways_forces(run):
    assert shown_table(run("-grid 4 -size 1 -lambda 5 6 -refine 0.3"))[0][:3] == ["lambda", "Cext", "+-"]
    failing = shown_table(run("-grid 4 -size 1 -m @n 0 -sweep n 1 1.5 2", status=3))
    assert [row[-1] for row in failing] == ["status", "failed", "ok"]
    trap = shown_table(run("-grid 4 -size 1 -beam barton5 6 -beam_center @x 0 0 -sweep x 0 2 2 -Cpr"))
    assert trap[0][-2:] == ["Cpr", "Cpr.x"]


def test_spectrum_csv_keeps_its_first_columns_and_puts_unpolarized_ones_next(run):
    names = list(spectrum(run("-grid 4 -size 1 -m @n 0.1 -sweep n 1.2 1.6 2 -asym -polarization 1 0 0 1")))
    assert " ".join(names[:19]) == (
        "lambda Cext Cabs Csca Cext_Y Cabs_Y Csca_Y Cext_X Cabs_X Csca_X eq_rad iterations_Y iterations_X status "
        "warnings n Qext Qabs Qsca"
    )
    lights = [next((i for i, ending in enumerate(("_Y", "_X", "_P"), 1) if ending in name), 0) for name in names[15:]]
    assert lights == sorted(lights) and {"g", "g.x", "g_Y", "g_X.y", "Cext_P", "g_P"} <= set(names)


def test_a_spectrums_t_matrices_share_one_file(run, tmp_path):
    (tmp_path / "glass.txt").write_text("wavelength (um),n,k\n1,1.8,0.1\n9,1.4,0.1\n")
    problem = "-shape ellipsoid 0.8 1.2 -grid 6 -size 0.7 -m_file glass.txt -mhost 1.2 -store_tmatrix"
    with h5py.File(run(f"{problem} -lambda 2 8").folder / "particle.tmat.h5") as file:
        assert list(file["vacuum_wavelength"]) == pytest.approx([2, 8])
        assert file["embedding/relative_permittivity"][()] == pytest.approx(1.44)
        permittivities = file["scatterer/material/relative_permittivity"][...]
        assert permittivities == pytest.approx(np.array([1.75 + 0.1j, 1.45 + 0.1j]) ** 2)
        matrices = file["tmatrix"][...]
    counts = []
    for wavelength, found in zip((2, 8), matrices, strict=True):
        with h5py.File(run(f"{problem} -lambda {wavelength}").folder / "particle.tmat.h5") as file:
            own = file["tmatrix"][0]
        counts.append(len(own))
        assert found == pytest.approx(np.pad(own, (0, len(found) - len(own))), abs=1e-4 * abs(own).max())
    assert counts[0] > counts[1]


@pytest.mark.parametrize(
    "job",
    [
        "-grid 6 -size 1 -lambda_range 3 6 30 -near_field plane x 0 2 100",
        "-grid 20 -size 1 -m 1.1 0 -eps 2 -lambda_range 3 6 40 -store_int_field",
        "-grid 4 -size 0.3 -orient list long.txt -pol rrc -ntheta 90",
    ],
)
def test_the_estimate_of_memory_counts_a_jobs_results(run, tmp_path, job):
    np.savetxt(tmp_path / "long.txt", np.random.default_rng(1).uniform(0, 180, (10_000, 3)))
    memory = run(f"{job} -scheme classic -threads 1").record["memory"]
    assert memory["estimate_mb"] == pytest.approx(memory["peak_mb"], rel=0.3)


@pytest.mark.parametrize("matrices", ["-scat_matr none", "-ntheta 20"])
def test_a_long_list_is_summed_in_little_memory(run, tmp_path, matrices):
    np.savetxt(tmp_path / "long.txt", np.random.default_rng(1).uniform(0, 180, (30_000, 3)))
    limit = 300 * 2**20
    result = run(
        f"-shape box 0.5 2 -grid 4 -size 0.3 -orient list long.txt -pol rrc -threads 1 -netcdf no {matrices}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
    )
    rows = np.loadtxt(result.folder / "orientations.csv", delimiter=",", skiprows=1)
    assert len(rows) == 30_000 and rows[:, 3].mean() == pytest.approx(result["Cext"], rel=1e-9)
