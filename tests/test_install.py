"""The installed tree works on its own."""

import json
import re
import runpy
import subprocess

import pytest
from conftest import BUILD, ROOT

from aureole import load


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
    assert output(prefix / "lib" / "aureole" / "compat" / "ddscat", "-V").startswith("aureole")
    assert {path.name for path in (BUILD / "lib").glob("*.so")} == {path.name for path in prefix.glob("lib/*.so")}
    assert "\\-store_tmatrix" in (prefix / "share" / "man" / "man1" / "aureole.1").read_text()


@pytest.mark.parametrize(
    "typed, offered", [("-pre -grid", "-precision -precond"), ("bi -shape", "bicoated biellipsoid bisphere")]
)
def test_bash_completes_options_and_their_choices(prefix, typed, offered):
    script = f'source share/bash-completion/completions/aureole; _aureole aureole {typed}; echo "${{COMPREPLY[*]}}"'
    assert output("bash", "-c", script, cwd=prefix).strip() == offered


@pytest.fixture(scope="module")
def programs(prefix, tmp_path_factory):
    """The manual's project, with tests/typed_caller.cpp as a second program."""
    folder = tmp_path_factory.mktemp("caller")
    page = (ROOT / "doc" / "library.md").read_text()
    for language, name in {"cpp": "main.cpp", "cmake": "CMakeLists.txt"}.items():
        (folder / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1])
    with open(folder / "CMakeLists.txt", "a") as file:
        file.write(f'add_executable(typed "{ROOT}/tests/typed_caller.cpp")\n')
        file.write("target_link_libraries(typed aureole::aureole)\n")
    output("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=folder)
    output("cmake", "--build", "build", cwd=folder)
    return folder / "build"


def test_the_manuals_program_builds_against_the_library(run, programs):
    expected = run("-shape ellipsoid 1 1.5 -eq_rad 0.1 -lambda 0.55 -m 1.5 0.01 -grid 16").record["quantities"]["Cext"]
    assert json.loads(output(programs / "bead")) == pytest.approx(expected, rel=1e-5)


def test_a_typed_config_gives_what_its_options_give_and_is_checked(run, programs, tmp_path):
    said = dict(line.split(": ", 1) for line in output(programs / "typed", cwd=tmp_path).splitlines())
    (tmp_path / "cells").write_text("0 0 0\n1 0 0\n1 1 0\n")
    for name, options in {
        "default": "-grid 4",
        "parsed": "-grid 4 -m 1.2 0.1",
        "named": "-grid 4 -shape cylinder 2 -beam lminus 3 -iter bicgstab",
        "array": "-shape read cells -size 1",
        "average": "-grid 4 -orient avg",
        "swept": "-grid 4 -size 1 -lambda 3 -m 1.5 0.2 -beam_center 0 0 2 -beam dipole",
    }.items():
        assert float(said[name]) == pytest.approx(run(options).record["quantities"]["Cext"], rel=1e-4), name
    assert load(tmp_path / "folder")["Cext"] == pytest.approx(float(said["parsed"]), rel=1e-5)
    assert load(tmp_path / "swept.nc")["Cext"][1, 0] == pytest.approx(float(said["swept"]), rel=1e-5)
    refusals = {name.removeprefix("refuses "): text for name, text in said.items() if name.startswith("refuses")}
    assert len(refusals) == 14 and all(text.startswith(option) for option, text in refusals.items()), refusals


def test_the_archive_needs_only_the_c_library_and_has_the_licences(run, tmp_path):
    packaging = runpy.run_path(ROOT / "scripts" / "package.py")
    packaging["install_with_libraries"](BUILD, tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    parts = [path for path in prefix.glob("lib/*.so") if "mpi" not in path.name]
    loaded = dict(re.findall(r"(\S+) => (\S+)", output("ldd", prefix / "bin" / "aureole", *parts)))
    outside = {name.partition(".")[0] for name, path in loaded.items() if not path.startswith(str(prefix))}
    assert "libc" in outside and outside <= {"libc", "libm", "libdl", "libpthread", "libresolv", "librt", "libgcc_s"}
    listed = (prefix / packaging["LICENCES"] / "README").read_text()
    assert all(path.name.partition("-aureole")[0] in listed for path in (prefix / packaging["BUNDLED"]).iterdir())
    assert run("-grid 8", program=prefix / "bin" / "aureole")["Qext"] == run("-grid 8")["Qext"]


def test_libraries_in_the_working_folder_are_not_loaded(run, prefix, tmp_path):
    for name in ("libaureole.so", "libm.so.6", "libstdc++.so.6"):
        (tmp_path / name).write_text("not a library")
    assert run("-grid 4")["Qext"] == run("-grid 4", program=prefix / "bin" / "aureole")["Qext"]
