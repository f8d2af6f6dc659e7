"""The installed tree works on its own."""

import json
import re
import subprocess

import pytest
from conftest import BUILD, ROOT


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_programs_need_no_checkout(run, prefix):
    assert str(ROOT) not in output("ldd", prefix / "bin" / "aureole")
    assert run("-grid 8", program=prefix / "bin" / "aureole")["Qext"] == run("-grid 8")["Qext"]
    assert output(prefix / "lib" / "aureole" / "compat" / "adda", "-V").startswith("ADDA v.")
    assert {path.name for path in (BUILD / "lib").glob("*.so")} == {path.name for path in prefix.glob("lib/*.so")}
    assert "\\-store_tmatrix" in (prefix / "share" / "man" / "man1" / "aureole.1").read_text()


@pytest.mark.parametrize(
    "typed, offered", [("-pre -grid", "-precision -precond"), ("bi -shape", "bicoated biellipsoid bisphere")]
)
def test_bash_completes_options_and_their_choices(prefix, typed, offered):
    script = f'source share/bash-completion/completions/aureole; _aureole aureole {typed}; echo "${{COMPREPLY[*]}}"'
    assert output("bash", "-c", script, cwd=prefix).strip() == offered


def test_the_manuals_program_builds_against_the_library(run, prefix, tmp_path):
    page = (ROOT / "doc" / "library.md").read_text()
    for language, name in {"cpp": "main.cpp", "cmake": "CMakeLists.txt"}.items():
        (tmp_path / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1])
    output("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    output("cmake", "--build", "build", cwd=tmp_path)
    expected = run("-eq_rad 0.5 -lambda 0.55 -m 1.5 0.01")["Cext"]
    assert json.loads(output(tmp_path / "build" / "bead")) == pytest.approx(expected, rel=1e-5)


def test_libraries_in_the_working_folder_are_not_loaded(run, prefix, tmp_path):
    for name in ("libaureole.so", "libm.so.6", "libstdc++.so.6"):
        (tmp_path / name).write_text("not a library")
    assert run("-grid 4")["Qext"] == run("-grid 4", program=prefix / "bin" / "aureole")["Qext"]
