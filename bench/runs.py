"""Running aureole and ADDA for the benchmarks."""

import csv
import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
AUREOLE = os.environ.get("AUREOLE", str(ROOT / "build" / "aureole"))
CORES = len(os.sched_getaffinity(0))
SHORT_RUN_SECONDS = 1.0


@dataclass
class Run:
    seconds: float
    values: dict[str, float]
    log: str
    record: dict[str, Any]


def read_cases(name: str) -> list[dict[str, str]]:
    with open(ROOT / "bench" / "cases" / name, newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def on_addas_equations(arguments: str) -> str:
    return arguments if "-scheme" in arguments else f"{arguments} -scheme classic"


def launcher() -> list[str]:
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(CORES)]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that holds the input files of the benchmarks and examples."""
    with tempfile.TemporaryDirectory() as scratch:
        for path in (*ROOT.glob("bench/cases/inputs/*"), *ROOT.glob("examples/*")):
            Path(scratch, path.name).symlink_to(path)
        yield Path(scratch)


def run(program: Sequence[str], arguments: str) -> Run:
    """Time a whole process."""
    with scratch_folder() as work:
        start = time.perf_counter()
        subprocess.run([*program, *shlex.split(arguments), "-dir", "out"], cwd=work, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        texts = {path.name: path for path in work.glob("out/*")}
        sections = [texts[name].read_text() for name in ("CrossSec-Y", "CrossSec") if name in texts]
        pairs = re.findall(r"^(\S+)\t= ([^(\s]+)", "".join(sections), re.MULTILINE)
        record = json.loads(texts["results.json"].read_text()) if "results.json" in texts else {}
        return Run(seconds, {key: float(value) for key, value in pairs}, texts["log"].read_text(), record)


def peer_run(adda: str, adda_mpi: str | None, arguments: str) -> Run:
    """The better of ADDA's sequential and MPI programs."""
    peer = median_run([*launcher(), adda_mpi] if adda_mpi else [adda], arguments)
    if adda_mpi and peer.seconds < SHORT_RUN_SECONDS:
        return min(peer, median_run([adda], arguments), key=lambda result: result.seconds)
    return peer


def median_run(program: Sequence[str], arguments: str) -> Run:
    """A short run is repeated three times."""
    first = run(program, arguments)
    if first.seconds < SHORT_RUN_SECONDS:
        first.seconds = statistics.median([first.seconds, *(run(program, arguments).seconds for _ in range(2))])
    return first


def print_row(cells: Iterable[object], header: bool = False) -> None:
    """A row of a Markdown table."""
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |" + ("\n" + "|---" * len(texts) + "|" if header else ""), flush=True)
