"""Time aureole beside ADDA on all of this machine's cores, and print the tables of doc/performance.md."""

import argparse
import os
import re
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

from runs import AUREOLE, median_run, on_addas_equations, peer_run, print_row, read_cases, run


def whole_runs(adda: str, adda_mpi: str | None) -> None:
    print_row(["Case", "ADDA, s", "aureole, s", "Ratio"], header=True)
    for case in read_cases("cases.tsv"):
        peer = peer_run(adda, adda_mpi, case["args"])
        ours = median_run([AUREOLE], on_addas_equations(case["args"]))
        if abs(ours.values["Cext"] / peer.values["Cext"] - 1) > 1e-3:
            raise SystemExit(f"{case['id']}: the results differ")
        print_row([case["id"], peer.seconds, ours.seconds, peer.seconds / ours.seconds])


def iterations(adda: str) -> None:
    print_row(["Grid", "ADDA, ms", "aureole, ms", "Ratio", "On FFTW, ms"], header=True)
    for grid in ("32", "64", "128"):
        log = run([adda], f"-grid {grid} -m 1.313 0.01 -maxiter 4 -ntheta 1").log
        peer = 1e3 * float(re.findall(r"one iteration: +(\S+)", log)[0])
        command = [str(Path(AUREOLE).with_name("bench_product")), grid, "-threads", "1", "-backend", "cpu", "-fft"]
        fused, library = (float(subprocess.check_output([*command, fft]).split()[-2]) for fft in ("fused", "library"))
        print_row([grid, f"{peer:.0f}", fused, peer / fused, f"{library:.0f}"])


def default_solver(cases: str) -> None:
    print_row(["Problem", "-iter qmr, s", "Default, s", "Ratio"], header=True)
    ratios = []
    for case in read_cases(cases):
        plain, default = (median_run([AUREOLE], f"{case['args']} {extra}").seconds for extra in ("-iter qmr", ""))
        ratios.append(plain / default)
        print_row([case["id"], plain, default, ratios[-1]])
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adda", type=os.path.abspath, help="path of ADDA's sequential program")
    parser.add_argument("adda_mpi", type=os.path.abspath, nargs="?", help="path of its MPI program")
    parser.add_argument("--only", choices=["runs", "iterations", "solver", "held-out"])
    options = parser.parse_args()
    tables: dict[str, Callable[[], None]] = {
        "runs": lambda: whole_runs(options.adda, options.adda_mpi),
        "iterations": lambda: iterations(options.adda),
        "solver": lambda: default_solver("solver.tsv"),
        "held-out": lambda: default_solver("solver-held-out.tsv"),
    }
    for name, table in tables.items():
        if options.only in (None, name):
            table()
            print()


if __name__ == "__main__":
    main()
