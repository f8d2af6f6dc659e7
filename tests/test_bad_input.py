import csv
import math
import re
import resource
import shutil

import pytest
from conftest import DATA

with open(DATA / "bad-input" / "cases.tsv", encoding="utf-8", newline="") as table:
    CASES = {row["id"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (4_000_000_000, 4_000_000_000))


@pytest.mark.parametrize("name", CASES)
def test_outcome(run, tmp_path, name):
    shutil.copytree(DATA / "bad-input" / "inputs", tmp_path, dirs_exist_ok=True)
    kind, _, detail = CASES[name]["expect"].partition(":")
    result = run(CASES[name]["args"], status=None if kind == "refuse" else 0, preexec_fn=limit_memory)
    if kind == "refuse":
        assert result.status in (1, 3)
        assert re.search(detail, result.stderr, re.IGNORECASE)
        assert result.status == 3 or (len(result.stderr.splitlines()) == 1 and not result.folder.is_dir())
        return
    assert math.isfinite(result["Cext"] + result["Cabs"])
    if kind == "same":
        clean = run(CASES[detail]["args"])
        assert [result["Cext"], result["Cabs"]] == pytest.approx([clean["Cext"], clean["Cabs"]], rel=1e-6)
