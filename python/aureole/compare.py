"""Compares two run folders, ours, ADDA's or DDSCAT's: `python -m aureole.compare REFERENCE RUN [--rtol 1e-4]`."""

import argparse
import fnmatch
import itertools
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aureole.file_contents import Numbers, contents_of, is_result
from aureole.result_files import NETCDF_NAME, FormatError

DEFAULT_RTOL = 1e-4  # two solves to the default -eps 5 agree to a few times 1e-5
# Times, iterations and paths differ between equal runs. DDSCAT keeps .pol files only for its own second pass.
UNCOMPARED = ("log", "log_*", "results.json", "ddscat.log*", "w*r*k*.pol[12]")


class Difference(NamedTuple):
    """The worst place in a file. The size is relative to the scale there, and infinite if the layouts differ."""

    file: str
    size: float
    detail: str


class Mismatch(AssertionError):
    """A run differs from its reference."""


def differences(
    reference: str | os.PathLike[str], run: str | os.PathLike[str], rtol: float, ignore: Sequence[str] = ()
) -> list[Difference]:
    """One entry for each file of either folder, except logs and the names that match a pattern in `ignore`."""
    reference, run = Path(reference), Path(run)
    expected, actual = (_names_in(folder, [*UNCOMPARED, *ignore]) for folder in (reference, run))
    if not any(is_result(reference / name) for name in expected):
        raise FormatError(reference, "the reference holds no results to compare")
    if expected != {NETCDF_NAME} and (NETCDF_NAME in expected) != (NETCDF_NAME in actual):
        expected, actual = expected - {NETCDF_NAME}, actual - {NETCDF_NAME}  # ADDA never writes it, nor does every run
    return [
        _compare_file(reference / name, run / name, rtol)
        if name in expected & actual
        else Difference(name, math.inf, "only in the reference" if name in expected else "only in the run")
        for name in sorted(expected | actual)
    ]


def compare_run(
    reference: str | os.PathLike[str],
    run: str | os.PathLike[str],
    rtol: float = DEFAULT_RTOL,
    ignore: Sequence[str] = (),
) -> None:
    """For test suites: raises an AssertionError with the report, unless the folders are equal to within `rtol`.

    `ignore` has patterns of the names of files to leave out, such as "IntField-*".
    """
    found = differences(reference, run, rtol, ignore)
    if any(difference.size > rtol for difference in found):
        raise Mismatch("\n" + report(found, rtol))


def report(found: Sequence[Difference], rtol: float) -> str:
    width = max(len(difference.file) for difference in found)
    lines = []
    for file, size, detail in found:
        amount = f"{size:.1e}" if math.isfinite(size) else "-"
        lines.append(f"{file:<{width}}  {amount:>7}  " + (f"DIFFERS: {detail}" if size > rtol else "ok"))
    failures = sum(difference.size > rtol for difference in found)
    verdict = f"{failures} of {len(found)} files differ by more than" if failures else "equal to within"
    return "\n".join([*lines, f"{verdict} {rtol:g}"])


def _names_in(folder: Path, ignore: Sequence[str]) -> set[str]:
    names = {path.name for path in folder.iterdir() if path.is_file()}
    return {name for name in names if not any(fnmatch.fnmatchcase(name, pattern) for pattern in ignore)}


def _compare_file(expected: Path, actual: Path, rtol: float) -> Difference:
    want, got = contents_of(expected, rtol, expected), contents_of(actual, rtol, expected)
    for want_line, got_line in itertools.zip_longest(want.layout, got.layout, fillvalue="the end of the file"):
        if want_line != got_line:
            return Difference(expected.name, math.inf, f"found {got_line[:120]!r}, expected {want_line[:120]!r}")
    worst = [_worst(*pair) for pair in zip(want.numbers, got.numbers, strict=True) if pair[0].values.size]
    return Difference(expected.name, *max(worst, default=(0.0, "")))


def _worst(want: Numbers, got: Numbers) -> tuple[float, str]:
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = np.abs(got.values - want.values) - want.slack
        sizes = np.where(excess <= 0, 0, excess / want.scale)
    sizes[np.isnan(sizes)] = np.inf
    sizes[np.isnan(want.values) & np.isnan(got.values)] = 0  # as at a point that failed in both
    i = int(sizes.argmax())
    return float(sizes[i]), f"{want.place(i)} is {got.values[i]:.10g}, expected {want.values[i]:.10g}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="aureole-compare",
        description="Compare the result files of two run folders, aureole's, ADDA's or DDSCAT's. Logs and "
        "subfolders are left out. The exit status is 0 if they are equal, 1 if they differ, and 2 if one cannot be "
        "read.",
    )
    parser.add_argument("reference", type=Path, help="the folder whose numbers are taken to be right")
    parser.add_argument("run", type=Path, help="the folder to check")
    parser.add_argument(
        "--rtol",
        type=float,
        default=DEFAULT_RTOL,
        help="the difference allowed, as a fraction of the largest number of the same kind (default: %(default)g)",
    )
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="PATTERN", help="leave out files such as 'IntField-*'"
    )
    options = parser.parse_args(arguments)
    if not 0 <= options.rtol < math.inf:
        parser.error(f"--rtol must be a finite number, at least 0, not {options.rtol}")
    try:
        found = differences(options.reference, options.run, options.rtol, options.ignore)
    except (OSError, FormatError, ImportError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    print(report(found, options.rtol))
    return int(any(difference.size > options.rtol for difference in found))


if __name__ == "__main__":
    sys.exit(main())
