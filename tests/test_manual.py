"""What the README and the manual show works as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

PAGES = {path.stem: path.read_text() for path in (ROOT / "README.md", *ROOT.glob("doc/*.md"))}

pytestmark = pytest.mark.skipif(
    not all((BUILD / "lib" / f"libaureole_{part}.so").exists() for part in ("hdf5", "mesh", "mpi")),
    reason="built without an optional part",
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture
def shell(tmp_path):
    """Runs a script as from the repository's root."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(BUILD)
    environment = os.environ | {
        "PATH": f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "build" / "python"),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }

    def start(script, program="bash -e"):
        done = subprocess.run(
            program.split(), input=script, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return start


@pytest.mark.parametrize("script", blocks("tutorial", "sh"))
def test_the_tutorial(shell, tmp_path, script):
    shell(script)
    named = re.findall(rf"`({script.split()[-1]}/[\w.-]+)`", PAGES["tutorial"])
    assert named and all((tmp_path / name).is_file() for name in named)


def test_the_tutorials_cell_has_the_phase_of_its_optical_path(shell, tmp_path):
    (script,) = (block for block in blocks("tutorial", "python") if "cell.png" in block)
    phase = float(shell(script + 'print(cell["image"][128, 105])', "python"))
    assert phase == pytest.approx(6.283 / 0.6 * (1.84 * 0.04 + 1.2 * 0.035), rel=0.05)
    assert (tmp_path / "cell.png").is_file()


@pytest.mark.parametrize("line", re.findall(r"^.*build/aureole -[^h].*", PAGES["README"], re.MULTILINE))
def test_the_readmes_commands(shell, line):
    assert "Qext" in shell(line)


def test_the_readmes_python(shell):
    assert 1 < float(shell(blocks("README", "python")[0], "python")) < 5


def test_the_librarys_examples(shell):
    check = "assert result.converged and len(spectrum) == 21 and extinctions == sorted(extinctions)"
    assert shell("\n".join([*blocks("library", "python"), check]), "python").endswith("1.0\n")


def test_drawing_and_reading_a_folder(shell, tmp_path):
    shell(blocks("results", "sh")[0])
    assert len(list(tmp_path.glob("bead/plots/*.png"))) == 1
    assert len(shell(blocks("results", "python")[0], "python").split()) == 3


@pytest.mark.parametrize("page", ["materials", "parts", "electrons"])
def test_the_examples_of_a_page(shell, page):
    assert all(shell(script) for script in blocks(page, "sh"))
    assert all(shell(script, "python") for script in blocks(page, "python"))


def test_the_published_benchmark_is_a_valid_command(shell):
    assert "250x250x250" in shell(blocks("performance", "sh")[0].strip() + " -prognosis")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    folder = ROOT if page == "README" else ROOT / "doc"
    targets = re.findall(r"\]\(((?!https:)[^)#]+)[^)]*\)", PAGES[page])
    assert [target for target in targets if not (folder / target).exists()] == []
