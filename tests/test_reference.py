"""ADDA's results, on every back end."""

import csv
import shutil

import pytest
from conftest import ADDA, DATA, needs_mpi, needs_opencl

from aureole.compare import compare_run

CORPUS = DATA / "reference"
with open(CORPUS / "cases.tsv", newline="") as table:
    CASES = {row["id"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
CORE = [name for name, case in CASES.items() if case["group"] == "core"]
# These share one particle, so a device compiles few kernels.
ON_DEVICE = ["core-read-eq-rad", "core-iter-bicgstab", "outputs-force", "outputs-fields-anisotr", "surface-som-above"]


@pytest.fixture
def check(run, tmp_path):
    def compare(name, extra="", **options):
        shutil.copytree(CORPUS / "inputs", tmp_path, dirs_exist_ok=True)
        result = run(
            f"{CASES[name]['args']} {extra}", program=ADDA + "_mpi" if options.get("ranks") else ADDA, **options
        )
        compare_run(CORPUS / "expected" / name, result.folder, float(CASES[name]["rtol"]))

    return compare


@pytest.mark.parametrize("name", CASES)
def test_on_the_cpu(check, name):
    check(name)


@pytest.mark.parametrize("extra", ["-fft library", "-isa baseline -threads 3"])
@pytest.mark.parametrize("name", CORE)
def test_with_other_kernels(check, name, extra):
    check(name, extra)


@needs_mpi
@pytest.mark.parametrize("ranks, extra", [(2, "-timing sync"), (3, "-exchange messages")])
@pytest.mark.parametrize("name", list(CASES)[::7])
def test_under_mpi(check, name, ranks, extra):
    check(name, extra, ranks=ranks)


@needs_mpi
@pytest.mark.parametrize("extra", ["", "-exchange messages", "-fft library"])
@pytest.mark.parametrize("name", ["shapes-line", "solvers-init-wkb", "outputs-fields-multi"])
def test_with_more_ranks_than_layers(check, name, extra):
    check(name, extra, ranks=7)


@needs_opencl
def test_on_a_device(check):
    for name in ON_DEVICE:
        check(name, "-backend opencl")
    check("core-iter-bicgstab", "-backend opencl -fft library -timing sync")


@needs_opencl
@needs_mpi
def test_on_devices_under_mpi(check):
    check("core-iter-bicgstab", "-backend opencl", ranks=2)
