"""Running aureole and ADDA for the benchmarks."""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
AUREOLE = os.environ.get("AUREOLE", str(ROOT / "build" / "aureole"))
SHORT_RUN_SECONDS = 2.0


@dataclass
class Run:
    seconds: float
    values: dict[str, float]
    log: str


def run(program: Sequence[str], arguments: str) -> Run:
    """Time a whole process, in a scratch folder that holds the benchmark's input files."""
    with tempfile.TemporaryDirectory() as scratch:
        work = shutil.copytree(ROOT / "bench" / "cases" / "inputs", Path(scratch, "work"))
        start = time.perf_counter()
        subprocess.run([*program, *shlex.split(arguments), "-dir", "out"], cwd=work, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        pairs = re.findall(r"^(\S+)\t= ([^(\s]+)", max(work.glob("out/CrossSec*")).read_text(), re.MULTILINE)
        return Run(seconds, {key: float(value) for key, value in pairs}, (work / "out" / "log").read_text())


def median_run(program: Sequence[str], arguments: str) -> Run:
    """A short run is repeated five times."""
    first = run(program, arguments)
    if first.seconds < SHORT_RUN_SECONDS:
        first.seconds = statistics.median([first.seconds, *(run(program, arguments).seconds for _ in range(4))])
    return first


def print_row(cells: Iterable[object], header: bool = False) -> None:
    """A row of a Markdown table."""
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |" + ("\n" + "|---" * len(texts) + "|" if header else ""), flush=True)
