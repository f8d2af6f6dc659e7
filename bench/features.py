"""Time every feature through each interface, beside ADDA if its path is given, and rank the cases from the worst."""

import argparse
import math
import os
import re
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from runs import (
    AUREOLE,
    CORES,
    ROOT,
    SHORT_RUN_SECONDS,
    launcher,
    median_run,
    on_addas_equations,
    peer_run,
    print_row,
    read_cases,
    run,
    scratch_folder,
)


def python_seconds(arguments: str) -> float:
    """One call, with the package already imported."""
    sys.path.insert(0, str(ROOT / "build" / "python"))
    import aureole

    options: dict[str, Any] = {
        name: words.split() or True for name, words in re.findall(r"-([A-Za-z]\w*)(.*?)(?= -[A-Za-z]|$)", arguments)
    }
    times: list[float] = []
    with scratch_folder() as work, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        os.chdir(work)
        while len(times) < 3 and sum(times) < SHORT_RUN_SECONDS:
            start = time.perf_counter()
            aureole.solve(progress=None, **options)
            times.append(time.perf_counter() - start)
        os.chdir(ROOT)
    return statistics.median(times)


def command_with(extra: str) -> Callable[[str], float]:
    return lambda arguments: median_run([AUREOLE], f"{arguments} {extra}").seconds


INTERFACES: dict[str, Callable[[str], float]] = {
    "python": python_seconds,
    "mpi": lambda arguments: median_run([*launcher(), AUREOLE], arguments).seconds,
    "cpu": command_with("-backend cpu"),
    "avx2": command_with("-isa avx2"),
    "opencl": command_with("-backend opencl"),
}


def peer_sweep_seconds(adda: str, arguments: str) -> float:
    """ADDA runs each wavelength on a core of its own, with the index and the wavelength that the medium makes."""
    first, last, count = map(float, re.findall(r"-lambda_range (\S+) (\S+) (\S+)", arguments)[0])
    common = re.sub(r"-lambda_range \S+ \S+ \S+", "", arguments)
    commands = []
    for point in range(int(count)):
        wavelength = first + (last - first) * point / (count - 1)
        inputs = run([AUREOLE], f"{common} -lambda {wavelength} -prognosis").record["inputs"]
        real, imaginary = inputs["refractive_indices"][0]
        plain = re.sub(r"-m \S+ \S+|-(m_file|mhost|scheme) \S+", "", common)
        commands.append(f"{plain} -lambda {inputs['wavelength']} -m {real} {imaginary}")
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda command: run([adda], command), commands))
    return time.perf_counter() - start


def measure(case: dict[str, str], options: argparse.Namespace) -> tuple[float, float, list[object]]:
    """The ratio to ADDA, the time for each voxel, and the table's row."""
    arguments = on_addas_equations(case["args"]) if case["in_adda"] == "yes" else case["args"]
    if "opencl" in options.also:
        run([AUREOLE], f"{arguments} -backend opencl")  # fills the kernel cache
    ours, peer_seconds = median_run([AUREOLE], arguments), math.inf
    if options.adda and case["in_adda"] == "yes":
        if "-lambda_range" in arguments:
            peer_seconds = peer_sweep_seconds(options.adda, arguments)
        else:
            peer = peer_run(options.adda, None if "-prognosis" in arguments else options.adda_mpi, case["args"])
            peer_seconds = peer.seconds
            allowed = 0.1 if "-granul" in arguments else 0.02  # each run places its own granules
            if peer.values and abs(ours.values["Cext"] / peer.values["Cext"] - 1) > allowed:
                raise SystemExit(f"{case['id']}: the results differ")
    ratio, each = peer_seconds / ours.seconds, 1e6 * ours.seconds / ours.record["inputs"]["voxels"]
    peer_cells = [peer_seconds, ratio] if math.isfinite(ratio) else ["", ""]
    others = [INTERFACES[name](arguments) for name in options.also]
    return ratio, each, [case["id"], *peer_cells, each, ours.seconds, ours.record["seconds"]["total"], *others]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adda", type=os.path.abspath, nargs="?", help="path of ADDA's sequential program")
    parser.add_argument("adda_mpi", type=os.path.abspath, nargs="?", help="path of its MPI program")
    parser.add_argument("--also", nargs="+", choices=INTERFACES, default=[], help="further ways to run each case")
    parser.add_argument("--match", default="", help="a regular expression for the names of the cases")
    options = parser.parse_args()
    rows = []
    for case in read_cases("features.tsv"):
        if re.search(options.match, case["id"]):
            rows.append(measure(case, options))
            print(case["id"], file=sys.stderr, end=" ", flush=True)
    print(file=sys.stderr)
    heading = ["Case", "ADDA, s", "Ratio", "us/voxel", "Process, s", "Own clock, s"]
    print_row([*heading, *(f"{name}, s" for name in options.also)], header=True)
    for _, _, row in sorted(rows, key=lambda row: (row[0], -row[1])):
        print_row(row)
    if ratios := [ratio for ratio, _, _ in rows if math.isfinite(ratio)]:
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f} over {len(ratios)} cases")


if __name__ == "__main__":
    main()
