"""What the README and the manual show works as written."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import AUREOLE, BUILD, ROOT

import aureole

PAGES = {path.stem: path.read_text() for path in (ROOT / "README.md", *ROOT.glob("doc/*.md"))}

GALLERY = runpy.run_path(str(ROOT / "scripts" / "gallery.py"))
ENTRIES = GALLERY["read_entries"]()
PROGRAMS = {"sh": "bash -e", "python": "python"}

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


def scalars_in(text):
    """The first value under each name."""
    return {name: float(value) for name, value in reversed(re.findall(r"^(\S+)\s= ([\d.e+-]+)$", text, re.MULTILINE))}


LESSONS = {text.partition("\n")[0]: text for text in PAGES["tutorial"].split("\n## ") if "```" in text}


@pytest.mark.parametrize("title", LESSONS)
def test_the_tutorial(shell, tmp_path, title):
    (language, script), *shown = re.findall(r"```(\w+)\n(.*?)```", LESSONS[title], re.DOTALL)
    printed = scalars_in(shell(script, PROGRAMS[language]))
    expected = scalars_in("".join(text for _, text in shown))
    named = re.findall(r"`((?!examples)\w+/[\w.-]+)`", LESSONS[title])
    assert expected or named
    assert all((tmp_path / name).is_file() for name in named)
    for name, value in expected.items():
        assert printed[name] == pytest.approx(value, rel=0.1 if name.endswith(".error") else 0.003), name


# How near to its published or exact reference each such entry of the gallery must come: relative, and absolute.
AGREEMENT = {"dust": (0.01, 0.003), "pair": (0.04, 0.006), "board": (0, 0.0002), "cell": (0.05, 0)}


@pytest.mark.parametrize("name", ENTRIES)
def test_the_gallery(shell, tmp_path, name):
    entry = ENTRIES[name]
    shell(entry.script, PROGRAMS[entry.language])
    numbers = list(GALLERY["compare"](name, entry, aureole.load(tmp_path / name)))
    assert numbers
    for found, shown, reference in numbers:
        assert found == pytest.approx(shown, rel=0.01, abs=1e-9)
        if reference is not None:
            relative, absolute = AGREEMENT[name]
            assert found == pytest.approx(reference, rel=relative, abs=absolute)


MISTAKES = {
    "give -lambda in um": "-size 80 -lambda 530 -m Au",
    "no size is given": "-lambda 0.55 -grid 4",
    "a negative imaginary part means gain": "-grid 4 -m 1.5 -0.1",
    "refractive indices, but": "-shape coated 0.5 -m 1.5 0",
    "the argument is an exponent": "-eps 1e-5",
    "voxels span a wavelength": "-size 2 -lambda 0.55 -grid 4",
    "so results may be far off": "-shape coated 0.97 -m 1.5 0 2 0 -grid 8",
    "refinement reached its bound on effort": "-size 1 -refine 0.00001 0.001",
    "ADDA's discretisation may err": "-size 0.05 -lambda 0.55 -m Au -scheme classic -grid 4",
    "the solver did not converge": "-grid 8 -maxiter 1",
    "MB of memory": "-grid 30000",
    "light from below, which is the default": "-size 1 -substrate inf",
    "-rotate turns a body over a substrate": "-size 1 -substrate 1.5 -orient 0 90 0",
}


@pytest.mark.parametrize("message", re.findall(r"^\| `([^`]+)` \|", PAGES["problems"], re.MULTILINE))
def test_the_common_problems_quote_real_messages(tmp_path, message):
    done = subprocess.run([AUREOLE, *MISTAKES[message].split()], cwd=tmp_path, capture_output=True, text=True)
    assert message in done.stderr


def test_the_python_reference_is_current(capsys):
    """scripts/python_reference.py tells how to make it anew."""
    runpy.run_path(str(ROOT / "scripts" / "python_reference.py"), run_name="__main__")
    assert capsys.readouterr().out == PAGES["python"]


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


@pytest.mark.parametrize("page", ["materials", "parts", "layers", "electrons", "oriented", "clouds", "gradients"])
def test_the_examples_of_a_page(shell, page):
    assert all(shell(script) for script in blocks(page, "sh"))
    assert all(shell(script, "python") for script in blocks(page, "python"))


def test_the_published_benchmark_is_a_valid_command(shell):
    assert "250x250x250" in shell(blocks("performance", "sh")[0].strip() + " -prognosis")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    path = ROOT / "README.md" if page == "README" else ROOT / "doc" / f"{page}.md"
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], file


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README" and f"](doc/{page}.md) |" not in PAGES["README"]] == []
