"""Run clang-tidy on every C++ file of ours in a configured build.

Most of its time goes on library headers, so files that are compiled alike are checked together, as one unit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("src", "tests", "bench", "python")


def units(build: Path) -> dict[tuple[str, ...], list[Path]]:
    """Group the sources by folder and flags. Of the per-instruction-set copies, one is enough."""
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, words = Path(entry["file"]), shlex.split(entry["command"])
        if not any(ROOT / folder in file.parents for folder in FOLDERS) or re.search(
            r"AUREOLE_ISA=avx", entry["command"]
        ):
            continue
        flags = [word for word in words if word.startswith(("-D", "-I", "-std"))]
        flags += [f"-isystem{path}" for word, path in zip(words, words[1:], strict=False) if word == "-isystem"]
        groups[(str(file.parent), *flags)].append(file)
    return groups


def check(unit: Path, files: list[Path], flags: tuple[str, ...]) -> bool:
    unit.write_text("".join(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files))
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit), "--", *flags]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stdout, end="", flush=True)
    return run.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(check, build / "tidy" / f"unit{number}.cpp", files, key[1:])
            for number, (key, files) in enumerate(units(build).items())
        ]
    return 0 if all(job.result() for job in jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
