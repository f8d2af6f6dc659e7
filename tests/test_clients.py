"""What programs written for ADDA pass to it, and how they read its output. The log's labels: test_command_line.py."""

import math
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
from conftest import ADDA
from test_averaging import needs_hdf5


@pytest.fixture
def adda(tmp_path):
    """Runs with no -dir unless the arguments name one, and returns the standard output."""

    def start(arguments):
        return subprocess.run(
            [ADDA, *arguments.split()], cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    return start


def test_holopy_gets_amplitudes_at_its_own_angles_and_in_their_order(adda, tmp_path):
    angles = np.array([[100.25, 300], [0, 0], [37.5, 45], [100.25, 10]])
    np.savetxt(tmp_path / "scat_params.dat", angles, header="global_type=pairs\nN=4\npairs=", comments="")
    cube = [[x, y, z, 1 + z] for x in range(2) for y in range(2) for z in range(2)]
    np.savetxt(tmp_path / "tmp_voxels", cube, fmt="%d", header="Nmat=2", comments="")
    adda(
        f"-scat_matr ampl -store_scat_grid -lambda 0.5 -save_geom -shape read {tmp_path}/tmp_voxels -dpl 2000.0 "
        "-m 1.000001 0.0 1.01 0.0"
    )
    (folder,) = tmp_path.glob("run000*")
    table = np.loadtxt(folder / "ampl_scatgrid", skiprows=1)
    assert (table[:, :2] == angles).all()
    # Rayleigh and Gans, with the phase of exp(-i w t): S1 = -i k^3 V (m^2 - 1)/(4 pi), and S2 = S1 cos(theta).
    s1 = -1j * 4 * (2 * math.pi / 2000) ** 3 * (1.01**2 - 1) / (4 * math.pi)
    expected = s1 * np.column_stack([np.ones(4), np.cos(np.radians(angles[:, 0])), np.zeros((4, 2))])
    np.testing.assert_allclose(table[:, 2::2] + 1j * table[:, 3::2], expected, atol=0.02 * abs(s1))


def test_dda_bench_finds_its_numbers_on_standard_output(adda, tmp_path):
    stdout = adda(
        "-lambda 0.5 -shape spherebox 1 -size 0.1 -m 1.000000000000001 0.0 1.3 0.07 -iter qmr -eps 4 -grid 6 "
        "-init_field zero -orient 0 +90 0 -sym enf -Cpr -store_int_field -ntheta 4"
    )
    (folder,) = tmp_path.glob("run*")
    saved = dict(re.findall(r"(\w+)\t= (\S+)", (folder / "CrossSec-Y").read_text()))
    for key in ("Cext", "Cabs", "Qext", "Qabs", "Cpr"):
        assert re.findall(rf"{key}\s*=\s*(\S+)", stdout)[-1] == saved[key]
    assert re.fullmatch(r"\(([-+.\de]+,){2}[-+.\de]+\)", saved["Cpr"])
    assert re.search(r"^RE_000 = 1\.0{10}E\+00\nRE_001 = \d\.\d{10}E-0\d ", stdout, re.MULTILINE)
    heading, *rows = (line.split(" ") for line in (folder / "IntField-Y").read_text().splitlines())
    intensities = [float(row[heading.index("|E|^2")]) for row in rows]
    assert len(intensities) == 6**3 and 0.5 < min(intensities) < max(intensities) < 1.5  # in the empty corners too


def test_addatmatrix_sizes_the_particle_and_reads_its_dipoles(adda, tmp_path):
    particle = "-shape ellipsoid 1 1.5 -size 2 -m 1.5 0.1 -grid 4"
    adda(f"{particle} -save_geom -prognosis -dir sized")
    log = (tmp_path / "sized" / "log").read_text().splitlines()
    side, layers = (
        float(next(line for line in log if label in line).split()[2].split("x")[-1])
        for label in ("Dipole size", "box dimensions")
    )
    (geometry,) = (path for path in (tmp_path / "sized").iterdir() if ".geom" in path.name)
    cells = np.loadtxt(geometry)
    assert geometry.name == "ellipsoid.geom" and layers == 6

    adda(f"{particle} -prop 1.2246467991473532e-16 -0.0 -1.0 -store_dip_pol -scat_matr none -sym no -dir solved")
    for polarization, axis in (("X", 0), ("Y", 1)):
        lines = (tmp_path / "solved" / f"CrossSec-{polarization}").read_text().splitlines()
        extinction, _, _, _ = (float(line.split()[-1]) for line in lines)
        table = np.loadtxt(tmp_path / "solved" / f"DipPol-{polarization}", skiprows=1)
        np.testing.assert_allclose(table[:, :3], (cells - [1.5, 1.5, 2.5]) * side, rtol=1e-5)
        moments = table[:, 4 + 2 * axis] + 1j * table[:, 5 + 2 * axis]
        assert 4 * math.pi * abs(np.sum(moments * np.exp(1j * table[:, 2])).imag) == pytest.approx(extinction)


def test_adda_gui_keeps_its_project_files_and_splits_at_single_blanks(adda, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "state.json").write_text("{}")
    for grid in (4, 6):
        assert "RE_001" in adda(f"-grid {grid} -scat_matr both -dir {project} -so_buf line")
    assert (project / "state.json").read_text() == "{}" and not (tmp_path / "ExpCount").exists()
    for name, width in (("mueller", 17), ("ampl", 9)):
        rows = [line.split(" ") for line in (project / name).read_text().splitlines()]
        assert {len(row) for row in rows} == {width} and np.array(rows[1:], dtype=float)[-1, 0] == 180


def test_wrappers_probe_with_no_arguments_and_start_many_runs_at_once(adda, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert all("Qext" in stdout for stdout in pool.map(adda, ["", "-grid 4", "-grid 4", "-grid 4"]))
    assert sorted(path.name[:6] for path in tmp_path.glob("run*")) == ["run000", "run001", "run002", "run003"]


def test_scripts_read_cross_sections_by_line_number(adda, tmp_path):
    stdout = adda("-grid 4 -shape ellipsoid 1.5 1 -Csca -dir fixed")
    y, x = ((tmp_path / "fixed" / f"CrossSec-{name}").read_text() for name in "YX")
    keys = [line.partition("\t= ")[0] for line in y.splitlines() if "=" in line]
    assert keys == ["Cext", "Qext", "Cabs", "Qabs", "Csca", "Qsca"]
    assert x != y and y in stdout and stdout.endswith(x)


@needs_hdf5
def test_treams_finds_the_modes_and_the_host_in_a_t_matrix_file(run):
    result = run("-grid 4 -size 0.1 -lambda 0.6 -mhost 1.333 -m 2 0.3 -orient avg -store_tmatrix 2")
    with h5py.File(result.folder / "particle.tmat.h5") as file:
        modes = zip(file["modes/l"], file["modes/m"], file["modes/polarization"].asstr(), strict=True)
        kinds = ("electric", "magnetic")
        assert list(modes) == [(n, m, kind) for n in (1, 2) for m in range(-n, n + 1) for kind in kinds]
        assert file.attrs["storage_format_version"] == "v1" and file["vacuum_wavelength"].attrs["unit"] == "um"
        assert file["embedding/relative_permeability"][()] == 1
        k = 2 * math.pi * math.sqrt(file["embedding/relative_permittivity"][()]) / file["vacuum_wavelength"][0]
        assert -2 * math.pi / k**2 * file["tmatrix"][0].trace().real == pytest.approx(result["Cext"], rel=1e-3)
