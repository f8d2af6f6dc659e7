"""Run clang-tidy on every C++ file of ours in a configured build, folder by folder as it is compiled."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("src", "tests", "bench", "python")


def is_checked(entry: dict[str, str]) -> bool:
    """Of the kernels' copies for each instruction set, one is enough."""
    file = Path(entry["file"])
    is_ours = file.parent.name == "Unity" or any(ROOT / folder in file.parents for folder in FOLDERS)
    return is_ours and "AUREOLE_ISA=avx" not in entry["command"]


def library_of(compiler: str) -> str:
    """Where the build's GCC keeps its C++ library, which may not be the system's."""
    found = subprocess.run([compiler, "-print-libgcc-file-name"], capture_output=True, text=True, check=True)
    return str(Path(found.stdout.strip()).parent)


def check(entry: dict[str, str]) -> bool:
    words = shlex.split(entry["command"])
    flags = [word for word in words if word.startswith(("-D", "-I", "-std"))]
    flags += [f"-isystem{path}" for word, path in zip(words, words[1:], strict=False) if word == "-isystem"]
    flags.append(f"--gcc-install-dir={library_of(words[0])}")
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", entry["file"], "--", *flags]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stdout, end="", flush=True)
    return run.returncode == 0


def main() -> int:
    entries = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(check, filter(is_checked, entries)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
