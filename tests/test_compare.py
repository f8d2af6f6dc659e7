import os
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from conftest import ADDA, DATA, ROOT
from test_averaging import needs_hdf5
from test_load import ADDA_RUN, RELEASED, edit

from aureole.compare import Mismatch, compare_run, main


@pytest.fixture
def twin(tmp_path):
    return lambda folder: shutil.copytree(folder, tmp_path / "twin")


def change_cell(path, line, column, change, separator=" "):
    lines = path.read_text().splitlines()
    cells = lines[line - 1].split(separator)
    index = lines[0].split(separator).index(column)
    cells[index] = str(change(cells[index]))
    lines[line - 1] = separator.join(cells)
    path.write_text("\n".join(lines) + "\n")


def test_the_command_accepts_our_run_and_reports_a_different_one(run):
    def compare(index):
        options = "-shape coated 0.5 -grid 4 -prop 1 2 3 -ntheta 6 -scat_matr both -Cpr -store_int_field -save_geom"
        folder = run(f"{options} -m {index} 0.1 1.2 0 -dpl 15.0333", program=ADDA).folder
        command = [sys.executable, "-m", "aureole.compare", ADDA_RUN, folder, "--ignore", "*Field-X"]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "build" / "python")}
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    same, different = compare(1.5), compare(1.501)
    assert (same.returncode, different.returncode) == (0, 1)
    assert same.stdout.count(" ok\n") == 6 and same.stdout.endswith("equal to within 0.0001\n")
    assert re.search(r"^mueller +\d\.\de-03  DIFFERS: s\d\d on line 2 is ", different.stdout, re.MULTILINE)
    assert different.stdout.endswith("5 of 6 files differ by more than 0.0001\n")


def test_a_number_is_held_to_the_largest_of_its_kind(twin):
    folder = twin(ADDA_RUN)
    forward = float((folder / "mueller").read_text().splitlines()[1].split()[1])
    change_cell(folder / "mueller", 5, "s14", lambda cell: float(cell) + 1e-5 * forward)
    compare_run(ADDA_RUN, folder, 1.1e-5)
    with pytest.raises(Mismatch, match="1.0e-05  DIFFERS: s14 on line 5"):
        compare_run(ADDA_RUN, folder, 0.9e-5)


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("mueller", lambda text: text.replace("30.00", "30.01", 1), "theta on line 3"),
        ("mueller", lambda text: re.sub(r"(?m)^60.00 \S+", "60.00 nan", text), "s11 on line 4 is nan"),
        ("mueller", lambda text: text.replace("theta ", "theta\t"), "found 'theta"),
        ("mueller", lambda text: text[: text.index("330.00")], "found '11 rows', expected '12 rows'"),
        ("mueller", lambda text: text + "\n", "1 empty lines"),
        ("CrossSec-Y", lambda text: text.replace("\t", " "), "found 'Cext = #'"),
        ("CrossSec-Y", lambda text: text + "\nNOT CONVERGED: the residual is 0.1\n", "expected 'the end of the file'"),
        ("CrossSec-X", lambda text: re.sub(r"(Qpr.*,).*", r"\g<1>9)", text), "Qpr on line 10 is 9"),
        ("coated.geom", lambda text: text.replace("1 1 1 2", "1 1 1 1"), "expected '1 1 1 2'"),
        ("DipPol-Y", lambda text: "", "only in the run"),
    ],
)
def test_no_tolerance_hides_a_change_of_layout(twin, name, change, message):
    folder = twin(ADDA_RUN)
    (folder / name).touch()
    edit(folder / name, change)
    with pytest.raises(Mismatch, match=f"{name} .* DIFFERS: .*{message}"):
        compare_run(ADDA_RUN, folder, 0.1)


def test_logs_pictures_and_line_ends_do_not_count(twin):
    folder = twin(ADDA_RUN)
    (folder / "log").unlink()
    (folder / "plots").mkdir()
    for path in folder.glob("[Ccm]*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n").replace(b"ADDA", b"another program"))
    assert main([str(ADDA_RUN), str(folder), "--rtol", "0"]) == 0


def test_unusable_input_has_its_own_status(twin, tmp_path, capsys):
    folder = twin(ADDA_RUN)
    edit(folder / "ampl", lambda text: text[:-30])
    for reference, other, message in [
        (ADDA_RUN, folder, "ampl, line 13"),
        (ADDA_RUN, tmp_path / "absent", "No such file"),
        (DATA, DATA, "holds no results"),
    ]:
        assert main([str(reference), str(other)]) == 2
        assert message in capsys.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        main([str(ADDA_RUN), str(ADDA_RUN), "--rtol", "nan"])


def test_each_point_of_a_spectrum_has_its_own_scale(run, twin):
    sweep = "-grid 4 -size 1 -lambda 2 20 -eps 8"
    reference = run(sweep).folder
    compare_run(reference, run(f"{sweep} -iter cgnr").folder)
    folder = twin(reference)
    change_cell(folder / "spectrum.csv", 3, "Cext", lambda cell: 1.01 * float(cell), ",")
    with pytest.raises(Mismatch, match="1.0e-02  DIFFERS: Cext on line 3"):
        compare_run(reference, folder)
    edit(
        folder / "spectrum.csv",
        lambda text: re.sub(
            r"(?m)^20,.*", lambda row: re.sub(r",[^,]*", ",nan", row[0], count=9).replace(",ok", ",failed"), text
        ),
    )
    compare_run(folder, folder)
    with pytest.raises(Mismatch, match="status failed on line 3"):
        compare_run(reference, folder)


def test_a_reference_may_lack_later_columns_and_results_nc(run):
    sweep = "-size 1 -grid 6 -m 1.5 0.01 -lambda_range 2 3 4 -scheme classic"
    compare_run(RELEASED / "sweep", run(sweep).folder)
    with pytest.raises(Mismatch, match="spectrum.csv .* DIFFERS: found 'lambda,"):
        compare_run(run(sweep).folder, RELEASED / "sweep")


def test_every_file_of_a_refined_sweep_is_compared_point_by_point(run, twin):
    sweep = "-grid 4 -scheme classic -m 1.3 0.1 -size 0.1 1 -refine 0.5 -asym -density 2 -ntheta 2"
    sweep += " -near_field plane z 3 1 2"
    reference = run(f"{sweep} -eps 8").folder
    compare_run(reference, run(f"{sweep} -eps 8 -iter bicgstab").folder, 1e-3)
    folder = twin(reference)
    # The small particle's numbers are a millionth of the large one's.
    change_cell(folder / "mueller", 2, "s11", lambda cell: 1.01 * float(cell))
    change_cell(folder / "mueller_error", 3, "s11", lambda cell: 1e-7)
    change_cell(folder / "spectrum.csv", 3, "g.x", lambda cell: 0.01, ",")
    with h5py.File(folder / "results.nc", "r+") as file:
        file["E2_Y"][0, 0, 1, 0] *= 1.01
    report = r"(?s)s11 on line 2.*s11 on line 3.*E2_Y\[0, 0, 1, 0\] is.*g.x on line 3.*4 of 4 files differ"
    with pytest.raises(Mismatch, match=report):
        compare_run(reference, folder)


def test_near_fields_are_compared_in_both_files(run, twin):
    options = "-grid 4 -near_field plane x 0 2 5"
    reference = run(options).folder
    folder = twin(run(f"{options} -eps 9").folder)
    compare_run(reference, folder)
    points = np.load(folder / "NearField-Y.npy")
    points["place"][0, 0, 0] = 2
    np.save(folder / "NearField-Y.npy", points)
    edit(folder / "NearField-Y.vtk", lambda text: re.sub(r"(H2 .*\n).*", r"\g<1>50", text))
    with pytest.raises(Mismatch, match="(?s)place on line 2 is 2.*value 1 of H2 is 50"):
        compare_run(reference, folder, 1)


@pytest.mark.parametrize(
    "options",
    [
        "-grid 6 -asym -Cpr -density 2 -torque -phi_integr 7 -sym no",
        "-grid 8 -size 1 -m 1.3 0.1 -refine 0.2 -derived -mie",
    ],
)
def test_numbers_that_are_only_rounding_do_not_count(run, options):
    compare_run(run(f"{options} -eps 7").folder, run(f"{options} -eps 8 -iter bicgstab").folder)


def test_derived_quantities_count(run, twin):
    reference = run("-grid 4 -m 1.5 0.1 -density 2").folder
    folder = twin(reference)
    for key in ("albedo", "Cbk", "MAC"):
        (folder / "CrossSec-Y").write_text(re.sub(f"({key}\t= ).*", r"\g<1>0", (reference / "CrossSec-Y").read_text()))
        with pytest.raises(Mismatch, match=f"{key} on line"):
            compare_run(reference, folder)


@needs_hdf5
def test_t_matrices_are_compared_by_element(run):
    reference, folder = (run(f"-grid 4 -orient avg -store_tmatrix 3 -eps {eps}").folder for eps in (6, 9))
    compare_run(reference, folder)
    with h5py.File(folder / "particle.tmat.h5", "r+") as file:
        file["tmatrix"][0, 3, 7] += 1e-3j
    with pytest.raises(Mismatch, match=r"T\[3, 7\]"):
        compare_run(reference, folder)
