"""Makes an archive and a wheel that need no library but glibc, from a finished build: package.py BUILD OUTPUT.

Runs on Debian or Ubuntu, whose packages give the licences. `make dist` installs the tools and runs this.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUNDLED, LICENCES = Path("lib/aureole/bundled"), Path("share/doc/aureole/licences")

# A process must have one C library and one unwinder, and its MPI must be that of the launcher.
OF_THE_MACHINE = re.compile(r"ld-linux|lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|mpi\w*)\.so")
COMPILED_IN = ["nlohmann-json3-dev", "libxxhash-dev", "opencl-clhpp-headers"]


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def binaries_in(folder: Path) -> list[Path]:
    def is_binary(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink() and is_binary(path)]


def needed_by(binary: Path) -> list[str]:
    """The libraries that it names, but for ours and the machine's."""
    names = output("patchelf", "--print-needed", binary).split()
    return [name for name in names if not OF_THE_MACHINE.match(name) and name != "libaureole.so"]


def libraries_of(binaries: list[Path]) -> dict[str, Path]:
    """All that they need, directly or not, by name."""
    located = dict(re.findall(r"(\S+) => (/.*) \(0x", output("ldd", *binaries)))
    libraries, waiting = {}, list(binaries)
    while waiting:
        for name in needed_by(waiting.pop()):
            if name not in libraries:
                libraries[name] = Path(located[name]).resolve()
                waiting.append(libraries[name])
    return libraries


def private_name(name: str) -> str:
    """The loader takes one library of each name. NumPy, a GPU's driver or MPI may need another version of ours."""
    return name.replace(".so", "-aureole.so", 1)


def use_private_names(binary: Path) -> None:
    changes = [word for name in needed_by(binary) for word in ("--replace-needed", name, private_name(name))]
    if changes:
        output("patchelf", *changes, binary)


def weaken_unique_symbols(library: Path) -> None:
    """The loader shares a unique symbol among all libraries, whatever their names. Two copies of libstdc++ would then
    number their locales' facets together, and crash. The layout is that of Elf64_Sym."""
    size, info_offset, unique, weak = 24, 4, 10, 2
    sections = output("readelf", "--sections", "--wide", library)
    start, length = (int(word, 16) for word in re.findall(r"DYNSYM +\S+ (\S+) (\S+)", sections)[0])
    content = bytearray(library.read_bytes())
    for at in range(start + info_offset, start + length, size):
        binding, kind = divmod(content[at], 16)
        if binding == unique:
            content[at] = 16 * weak + kind
    library.write_bytes(content)


def set_search_path(binary: Path, home: Path) -> None:
    """For a file that will lie in this folder of the prefix."""
    path = ":".join(f"$ORIGIN/{os.path.relpath(folder, home)}" for folder in (BUNDLED.parent.parent, BUNDLED))
    output("patchelf", "--set-rpath", path, binary)


def packages_of(libraries: dict[str, Path]) -> dict[str, str]:
    """By each library's file name. The compiler's own libstdc++ is in none, but has the licence of the system's."""
    names = [path.name for path in libraries.values()]
    owners = output("dpkg-query", "--search", *(f"*/{name}" for name in names if not name.startswith("libstdc++")))
    packages = {Path(line.split()[-1]).name: line.partition(":")[0] for line in owners.splitlines()}
    return {name: packages.get(name, "libstdc++6") for name in names}


def add_licences(libraries: dict[str, Path], folder: Path) -> None:
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    lines = ["Each line has a library, the file with its licence, and the package that has its source.", ""]
    packages = packages_of(libraries)
    packages |= {f"headers of {name}": name for name in COMPILED_IN if Path("/usr/share/doc", name).exists()}
    shown = output("dpkg-query", "--show", "--showformat=${Package}=${source:Package} ${source:Version}\n")
    sources = dict(line.split("=") for line in shown.splitlines())
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    for name, package in sorted(packages.items()):
        shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / package)
        origin = "GCC" if package == "libstdc++6" else f"{sources[package]} of {system}"
        lines.append(f"{name}\t{package}\t{origin}")
    (folder / "README").write_text("\n".join(lines) + "\n")


def add_bindings_licences(folder: Path) -> None:
    nanobind = distribution("nanobind")
    (folder / "nanobind").write_text(str(nanobind.read_text("licenses/LICENSE")))
    header = nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h").read_text()
    (folder / "robin-map").write_text(header.partition("#ifndef")[0])


def install_with_libraries(build: Path, prefix: Path) -> None:
    output("cmake", "--install", build, "--strip", "--prefix", prefix)
    libraries = libraries_of(binaries_in(prefix))
    (prefix / BUNDLED).mkdir()
    for name, library in libraries.items():
        copy = prefix / BUNDLED / private_name(name)
        output("strip", "--strip-unneeded", "-o", copy, library)
        output("patchelf", "--set-soname", copy.name, copy)
        weaken_unique_symbols(copy)
    for binary in binaries_in(prefix):
        use_private_names(binary)
        set_search_path(binary, binary.parent.relative_to(prefix))
    add_licences(libraries, prefix / LICENCES)


def platform_tag(folder: Path) -> str:
    """It names the oldest glibc that has all the symbols in use."""
    minors = re.findall(r"GLIBC_2\.(\d+)", output("objdump", "--private-headers", *binaries_in(folder)))
    return f"manylinux_2_{max(map(int, minors))}_{platform.machine()}"


def python_tag(modules: list[Path]) -> str:
    """The stable interface serves Python 3.12 and all later ones, and a module for 3.11 may lie beside it."""
    versions = [match[1] for module in modules if (match := re.search(r"cpython-(\d+)", module.name))]
    if any(".abi3." in module.name for module in modules):
        return f"cp{min([*versions, '312'])}-abi3"
    (version,) = versions
    return f"cp{version}-cp{version}"


def make_wheel(prefix: Path, build: Path, tree: Path, folder: Path) -> None:
    """The installed tree goes to the environment's prefix, so that the command starts without Python."""
    hook = "import sys, scikit_build_core.build as b; b.prepare_metadata_for_build_wheel(sys.argv[1])"
    output(sys.executable, "-c", hook, tree, cwd=ROOT)
    (metadata,) = tree.glob("*.dist-info")

    data = metadata.with_suffix(".data") / "data"
    shutil.copytree(prefix, data, ignore=shutil.ignore_patterns("include", "cmake"))
    for program in binaries_in(data / "lib/aureole/compat"):  # a wheel holds no links, so these are now copies
        set_search_path(program, program.parent.relative_to(data))

    shutil.copytree(ROOT / "python/aureole", tree / "aureole", ignore=shutil.ignore_patterns("__pycache__"))
    modules = [Path(shutil.copy(module, tree / "aureole")) for module in build.glob("python/aureole/_core.*.so")]
    for module in modules:
        use_private_names(module)
        set_search_path(module, Path("lib/python3/site-packages/aureole"))
    add_bindings_licences(data / LICENCES)

    tag = f"{python_tag(modules)}-{platform_tag(tree)}"
    (metadata / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: aureole\nRoot-Is-Purelib: false\nTag: {tag}\n")
    output(sys.executable, "-m", "wheel", "pack", tree, "--dest-dir", folder)


def main(build: Path, folder: Path) -> None:
    if not any(build.glob("python/aureole/_core.*.so")):
        sys.exit(f"{build} has no Python module; run `make python` first")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "-".join(output(build / "aureole", "-V").split()[:2]))
        install_with_libraries(build, prefix)
        archive = folder / f"{prefix.name}-{platform_tag(prefix)}.tar.gz"
        output("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", archive, "-C", scratch, prefix.name)
        make_wheel(prefix, build, Path(scratch, "wheel"), folder)
    print(*sorted(folder.glob(f"{prefix.name}-*")), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(word).resolve() for word in sys.argv[1:]))
