"""Materials, sweeps, sphere lists and meshes."""

import csv
import signal
import struct
import subprocess

import mie
import numpy as np
import pytest
from conftest import AUREOLE, BUILD, ROOT, needs_mpi, needs_opencl

needs_mesh = pytest.mark.skipif(not (BUILD / "lib" / "libaureole_mesh.so").exists(), reason="built without meshes")
METAL = ROOT / "examples" / "drude_metal.txt"
OCTAHEDRON = (ROOT / "examples" / "octahedron.obj").read_text()

# Each gives 1.5 + 0.2i at 0.5 um.
TABLES = {
    "a.yml": "DATA:\n  - type: tabulated nk\n    data: |\n        0.4 1.4 1.0E-001\n        0.6 1.6 0.3\n",
    "b.yml": "DATA:\n- type: formula 2\n  wavelength_range: 0.3 1\n  coefficients: 0.25 0.8 0.05\n"
    "- type: tabulated k\n  data: |\n    0.4 0.1\n    0.6 0.3\n",
    "blocks.csv": "wl,n\r\n0.4,1.4\r\n0.6,1.6\r\n,\r\nwl,k\r\n0.4,0.1\r\n0.6,0.3\r\n",
    "semicolons.csv": "\ufeffMy film, 2024\nWavelength (nm);N;K\n\n400;1,4;0,1\n600;1,6;0,3\n",
    "swapped.txt": "k\tn\tlambda [µm]\n0.1\t1.4\t0.4\t\n0.3\t1.6\t0.6\t\n",
    "bare.txt nm": "600 1.6 0.3 3.9\n400 1.4 0.1 3.8\n",
    "energy.txt eV": "2\n3.09960496 1.4 0.1\n2.06640331 1.6 0.3\n",
    "numbered.txt um": "0 0 0 0\n1 0.4 1.4 0.1\n2 0.6 1.6 0.3\n",
    "ddscat": "title\n1 2 3 0 0 = columns for wave, Re(n), Im(n), eps1, eps2\nwave n k\n0.6\t1.6 0.3\n0.4 1.4 0.1\n",
    "permittivity": "title\n1 0 0 2 3 = columns\nwave e1 e2\n0.4 1.95 0.28\n0.6 2.47 0.96\n",
    "dust.lnk": "# comment\n2 1.8\n0.4 1.4 0.1\n0.6 1.6 0.3\n",
}


def spectrum(result):
    with open(result.folder / "spectrum.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:4] == ["lambda", "Cext", "Cabs", "Csca"] and all(row["status"] == "ok" for row in rows)
    return {key: np.array([float(row[key]) for row in rows]) for key in rows[0] if key != "status"}


@pytest.mark.parametrize("name", TABLES)
def test_tables_of_optical_constants(run, tmp_path, name):
    (tmp_path / name.split()[0]).write_bytes(TABLES[name].encode())
    record = run(f"-m_file {name} -lambda 0.5 -grid 2 -prognosis").record
    assert record["inputs"]["refractive_indices"] == [pytest.approx([1.5, 0.2])]


@pytest.mark.parametrize(
    "text, message",
    [
        ("wl,n,k\n400,1.4,0.1\n600,1.6,0.3\n", "put um, nm or eV"),
        ("lambda/um n k\n0.6 1.4 0.1\n0.7 1.6 0.3\n", "covers 0.6 to 0.7 um, not 0.5"),
        ("lambda/um n k\n0.4 1.4 0.1\n0.6 1.6\n", "line 3"),
        ("lambda/um eps1 eps2\n0.4 1.4 0.1\n0.6 1.6 0.3\n", "permittivity"),
    ],
)
def test_unclear_tables_are_refused(run, tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    assert message in run("-m_file table -lambda 0.5", status=1).stderr


def test_a_host_scales_the_wavelength_and_the_indices(run):
    common = "-shape coated 0.5 -grid 8 -size 0.3 -eps 9"
    relative = run(f"{common} -lambda 0.4 -m 1.2 0.02 1.6 0 -surf 0.2 1.2 0")
    assert run(f"{common} -lambda 0.5 -mhost 1.25 -m_file 1.5 0.025 2 0 -surf 0.2 1.5 0")["Cext"] == pytest.approx(
        relative["Cext"]
    )


def test_a_metal_spheres_spectrum_follows_mie_theory(run):
    table = np.loadtxt(METAL, skiprows=2)[:4]
    rows = spectrum(run(f"-eq_rad 0.06 -m_file {METAL} -mhost 1.333 -lambda_range 0.56 0.62 4"))
    exact = [mie.efficiencies((n + 1j * k) / 1.333, 2 * np.pi * 1.333 * 60 / nm)[0] for nm, n, k in table]
    assert rows["Cext"] / (np.pi * 0.06**2) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_a_sweep_equals_single_runs_and_reuses_its_solutions(run, ranks):
    common = "-shape ellipsoid 0.7 1.3 -grid 10 -m 1.5 0.01 -prop 1 2 3"
    rows = spectrum(run(f"{common} -eq_rad 0.2 0.25 -lambda_range 0.5 0.6 12", ranks=ranks))
    single = run(f"{common} -eq_rad 0.25 -lambda 0.6")
    assert rows["eq_rad"][[0, -1]] == pytest.approx([0.2, 0.25])
    assert rows["Cext_Y"][-1] == pytest.approx(single["Cext"], rel=3e-5)
    assert rows["Cabs_X"][-1] == pytest.approx(single.record["results"]["X"]["Cabs"], rel=3e-5)
    assert np.median(rows["iterations_Y"]) < 0.6 * rows["iterations_Y"][0]
    chained = spectrum(run(f"{common} -eq_rad 0.25 -lambda_range 0.5 0.6 12 -threads 1"))
    assert chained["iterations_Y"][-1] < single["convergence"]["iterations"] / 2


@pytest.mark.parametrize("points", [5, 20])
def test_threads_that_outnumber_or_share_a_sweeps_points_give_the_same_rows(run, points):
    common = f"-shape egg 0.7 0.2 -grid 14 -size 0.5 -m 1.6 0.05 -prop 1 2 3 -lambda_range 0.5 0.9 {points}"
    one, many = (spectrum(run(f"{common} -threads {count}")) for count in (1, 7))
    for name in ("Cext_X", "Cabs_Y"):
        assert many[name] == pytest.approx(one[name], rel=3e-5)


@needs_mpi
@needs_opencl
def test_ranks_on_different_back_ends_share_a_sweep(run):
    common = "-grid 8 -size 0.3 -lambda_range 0.5 0.9 8"
    mixed = run(f"{common} -threads 2 -dir both : -n 1 {AUREOLE} {common} -backend opencl -dir both", ranks=1)
    assert spectrum(mixed)["Cext_Y"] == pytest.approx(spectrum(run(common))["Cext_Y"], rel=3e-5)


def test_an_unconverged_point_is_marked_and_the_rest_go_on(run):
    rows = (run("-grid 8 -size 0.01 8 -maxiter 9 -iter qmr", status=3).folder / "spectrum.csv").read_text().split()
    assert [row.split(",")[-1] for row in rows] == ["status", "ok", "unconverged"]


def test_a_stopped_sweep_resumes(run, tmp_path):
    arguments = "-grid 20 -size 1 -m 1.7 0 -prop 1 2 3 -sym no -lambda_range 0.5 2 40 -dir out"
    with subprocess.Popen([AUREOLE, *arguments.split()], cwd=tmp_path, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None and not (tmp_path / "out" / "spectrum.csv").exists():
            pass
        job.send_signal(signal.SIGTERM)
    assert job.returncode == 128 + signal.SIGTERM
    assert spectrum(run(arguments))["Cext"] == pytest.approx(spectrum(run(arguments))["Cext"], rel=1e-4)
    assert not list((tmp_path / "chpoint").iterdir())


@pytest.mark.parametrize(
    "name, text",
    [
        ("pair.csv", "x,y,z,r\n7,7,6.4,0.5\n7,7,7.6,0.5\n"),
        ("pair.csv", "Pair 2, of size 1\nRadius;Z;Y;X;Note\n0,5;6,4;7;7;low\n0,5;7,6;7;7;high\n"),
        (
            "pair.targ",
            "2 2.0 1 1 1 = NS\ntitle\n1 0 0 = A_1\n0 1 0 = A_2\nx y z a\n0 0 0 0.5 1 1 1\n0 0 1.2 0.5 1 1 1\n",
        ),
    ],
)
def test_a_list_of_two_spheres_is_a_bisphere(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    common = "-grid 10 -m 2.5 0.1 -prop 1 0 1"
    assert run(f"-shape spheres {name} {common}")["Cext"] == pytest.approx(
        run(f"-shape bisphere 1.2 -size 1 {common}")["Cext"], rel=1e-3
    )


@pytest.mark.parametrize("damage", ["nan", "n/a", "about 1", "１", "#REF!"])
@pytest.mark.parametrize(
    "option, heading, rest",
    [
        ("-shape spheres", "x y z r", ["0 0 1", "3 0 0 1"]),
        ("-shape read", "x y z", ["0 0", "3 0 0"]),
        ("-shape axisymmetric", "rho z", ["0", "0 0", "1 1", "0 2"]),
        ("-orient list", "alpha beta gamma", ["0 0", "3 0 0"]),
        ("-near_field points", "x y z", ["0 0", "3 0 0"]),
        ("-lambda 2.5 -m_file", "lambda/um n k", ["1.5 0", "2 1.5 0", "3 1.5 0"]),
    ],
)
def test_a_damaged_first_row_is_not_taken_for_a_title(run, tmp_path, option, heading, rest, damage):
    (tmp_path / "rows").write_text(f"{heading}\n{damage} " + "\n".join(rest), encoding="utf-8")
    assert "rows, line 2" in run(f"{option} rows", status=1).stderr


@needs_mesh
def test_a_mesh_is_the_body_that_it_encloses(run, tmp_path):
    (tmp_path / "body.obj").write_text(OCTAHEDRON)
    rows = [line.split() for line in OCTAHEDRON.splitlines()]
    vertices = np.array([row[1:] for row in rows if row[0] == "v"], float) + 1e3
    faces = [vertices[[int(index) - 1 for index in row[1:]]].ravel() for row in rows if row[0] == "f"]
    records = b"".join(struct.pack("<12fH", 0, 0, 0, *face, 0) for face in faces)
    (tmp_path / "body.STL").write_bytes(b"solid".ljust(80) + struct.pack("<I", 8) + records)
    common = "-grid 13 -m 2.5 0.1"
    built_in = run(f"-shape superellipsoid 1 1 2 2 -size 2 {common}")
    for name in ("body.obj", "body.STL"):
        result = run(f"-shape mesh {name} {common}")
        assert result.record["inputs"]["equivalent_radius"] == pytest.approx(np.pi ** (-1 / 3))
        assert result["Cext"] == pytest.approx(built_in["Cext"], rel=5e-3)


@needs_mesh
def test_an_open_mesh_is_refused(run, tmp_path):
    (tmp_path / "open.obj").write_text(OCTAHEDRON.replace("f 1 4 6", ""))
    assert "not closed; 3 edges" in run("-shape mesh open.obj", status=1).stderr
