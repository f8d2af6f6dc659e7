"""Score the default answers, and their stated errors, against exact ones.

The set `tuning` shaped the rules of refinement, and `held-out` did not; bench/draw_problems.py drew both. The set
`classes` has a problem or two of every kind that users bring, and was in view too.
"""

import argparse
import json
import resource
import shlex
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from runs import AUREOLE, CORES, read_cases, scratch_folder


@dataclass
class Score:
    quantity: str
    error: float
    stated: float
    tolerance: float


@dataclass
class Case:
    name: str
    scores: list[Score]
    seconds: float
    box: list[int]
    warned: bool

    @property
    def passed(self) -> bool:
        return all(abs(score.error) <= score.tolerance for score in self.scores)


def reading(quantity: str, record: dict[str, Any], folder: Path) -> tuple[float, float]:
    """A value such as Y.Qext, X.decay.total or Y.E2:1 (the intensity at the first point), and its stated error."""
    light, *path = quantity.split(".")
    if path[0].startswith("E2:"):
        files = (folder / f"NearField-{light}{ending}" for ending in ("", "_error"))
        intensity, stated = (float(file.read_text().splitlines()[int(path[0][3:])].split()[3]) for file in files)
        return intensity, stated
    value, error = record["results"][light], record["results"][light]["errors"]
    for key in path:
        value, error = value[key], error[key]
    return (value[2], error[2]) if path == ["g"] else (value, error)


def solve(rows: list[dict[str, str]], extra: str) -> Case:
    with scratch_folder() as work:
        for rule in work.glob("*_params.dat"):  # they would replace the default angles
            rule.unlink()
        words = [AUREOLE, *shlex.split(f"{rows[0]['args']} {extra} -threads 1 -backend cpu -dir out")]
        subprocess.run(words, cwd=work, check=True, capture_output=True)
        record = json.loads((work / "out" / "results.json").read_text())
        scores = []
        for row in rows:
            value, stated = reading(row["quantity"], record, work / "out")
            exact = float(row["exact"])
            scale = 1 if row["quantity"].endswith(".g") else abs(exact)
            scores.append(Score(row["quantity"], (value - exact) / scale, stated / scale, float(row["tolerance"])))
    warned = any("above its tolerance" in warning or "far off" in warning for warning in record["warnings"])
    return Case(rows[0]["id"], scores, record["seconds"]["total"], record["inputs"]["box"], warned)


def report(cases: list[Case]) -> None:
    for case in cases:
        worst = max(case.scores, key=lambda score: abs(score.error) / score.tolerance)
        print(
            f"{'ok' if case.passed else 'MISS':4} {case.name:20} {case.seconds:6.2f} s {case.box[0]:4} "
            f"{worst.quantity:18} {worst.error:+7.2%} of {worst.stated:6.2%}{'  warned' if case.warned else ''}"
        )
    scores = [score for case in cases for score in case.scores]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{sum(case.passed for case in cases)} of {len(cases)} within tolerance")
    print(f"misses without a warning: {sum(not case.passed and not case.warned for case in cases)}")
    print(f"stated errors cover {statistics.mean(abs(s.error) <= s.stated for s in scores):.1%} of the true ones")
    print(f"median of stated over true: {statistics.median(s.stated / max(abs(s.error), 1e-12) for s in scores):.1f}")
    median = statistics.median(case.seconds for case in cases)
    print(f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU; the median case takes {median:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("classes", "tuning", "held-out"))
    parser.add_argument("--match", default="", help="a part of the cases' names")
    parser.add_argument("--extra", default="", help="options to add")
    arguments = parser.parse_args()
    rows = [row for row in read_cases(f"exact-{arguments.set}.tsv") if arguments.match in row["id"]]
    problems = [list(group) for _, group in groupby(rows, key=lambda row: row["id"])]
    with ThreadPoolExecutor(CORES) as pool:
        report(list(pool.map(lambda problem: solve(problem, arguments.extra), problems)))


if __name__ == "__main__":
    main()
