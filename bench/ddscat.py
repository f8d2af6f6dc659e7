"""Race DDSCAT on the examples that it ships, and print the table of doc/from-ddscat.md."""

import argparse
import resource
import shutil
import statistics
import subprocess
from pathlib import Path

from runs import ROOT, print_row, scratch_folder

OURS = ROOT / "build" / "compat" / "ddscat"
FIRST_EFFICIENCIES = slice(2, 4)  # Qext and Qabs, in a row of qtable


def cpu_seconds(command: list[str], folder: Path, limit: int) -> tuple[float, bool]:
    """With the system's time, and whether the program finished within the limit."""

    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, capture_output=True, preexec_fn=set_limits, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 0:
        raise SystemExit(f"{folder.name}: {done.stderr.decode()}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.returncode == 0


def efficiencies(table: Path) -> str:
    rows = table.read_text().splitlines() if table.exists() else []
    return ", ".join(f"{float(word):.5g}" for word in rows[-1].split()[FIRST_EFFICIENCIES]) if rows else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ddscat", type=Path, help="DDSCAT's program")
    parser.add_argument("examples", type=Path, help="its folder examples_exp")
    parser.add_argument("--only", nargs="+", default=[], metavar="EXAMPLE")
    parser.add_argument("--limit", type=int, default=3600, help="CPU seconds after which a run is stopped")
    options = parser.parse_args()
    print_row(["Example", "DDSCAT, s", "aureole, s", "Ratio", "DDSCAT's Qext, Qabs", "Ours"], header=True)
    ratios = []
    with scratch_folder() as work:
        shutil.copytree(options.examples, work, dirs_exist_ok=True)
        shutil.copy(work / "SPHERES_N" / "BAM2.16.1.targ", work / "SPHERES_N_DOTORQ")  # which is shipped without it
        for folder in sorted(path.parent for path in work.glob("*/ddscat.par")):
            if options.only and folder.name not in options.only:
                continue
            theirs, finished = cpu_seconds([str(options.ddscat.resolve())], folder, options.limit)
            command = [str(OURS), "-threads", "1", "-backend", "cpu", "-dir", "ours"]
            ours = statistics.median(cpu_seconds(command, folder, options.limit)[0] for _ in range(3))
            ratios.append(theirs / ours)
            over = "" if finished else "over "
            results = (
                efficiencies(folder / ("qtable" if finished else "qtable.sav")),
                efficiencies(folder / "ours" / "qtable"),
            )
            print_row([folder.name, f"{over}{theirs:.3g}", f"{ours:.2g}", f"{over}{ratios[-1]:.0f}", *results])
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.0f}; least: {min(ratios):.0f}")


if __name__ == "__main__":
    main()
