"""Runs the library from Python."""

from __future__ import annotations

import os
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from threading import Lock, Thread
from typing import TYPE_CHECKING

from aureole import _core
from aureole._core import Error
from aureole.folder import load
from aureole.keywords import Arguments, File, Numbers, Options, declare_keywords, in_keywords
from aureole.request import Request, request_of
from aureole.request import RunWarning as RunWarning
from aureole.result import Origin, Result
from aureole.result_files import NETCDF_NAME

if TYPE_CHECKING:
    from typing_extensions import Unpack

Progress = Callable[[float], object]

_PROGRESS_SECONDS = 0.1
_CANCELLING_SECONDS = 0.5  # a step that takes longer to stop, such as reading a huge file, ends in the background
# The solutions of the latest run are kept for its gradient, up to so many bytes. A result holds none, as there may be
# thousands of those.
_KEPT_BYTES = 64e6
_latest_kept: deque[_core.Kept] = deque(maxlen=1)


class NotConvergedError(Error):
    """A solve missed its tolerance, or a point of a sweep failed. `result` holds what was computed."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        # A sweep's last warning only says that the others are there.
        return in_keywords("\n".join(self.result.warnings[0 if self.result.swept else -1 :]))


@dataclass
class _Library:
    solver: _core.Solver = field(default_factory=_core.Solver)
    turn: Lock = field(default_factory=Lock)
    cancelled_job: Future[_core.Outcome] | None = None


class Solver:
    """Solves one problem after another, and keeps the tensors and the device that the next one can use.

    That memory is held until the solver is dropped. Calls from several threads take turns.
    """

    def __init__(self) -> None:
        # By process: a forked child can neither use nor release its parent's threads and device, so it starts afresh.
        self._libraries: dict[int, _Library] = {}

    def solve(self, *, progress: Progress | None = None, **options: Unpack[Options]) -> Result:
        """The same as `aureole.solve`."""
        return self._run(request_of(options), progress)

    def _run(self, request: Request, progress: Progress | None, known_warnings: Sequence[str] = ()) -> Result:
        kept = request.kept
        if kept is None:
            _latest_kept.append(kept := _core.Kept(_KEPT_BYTES, False))
        try:
            result = Result.of_outcome(self._wait_for(replace(request, kept=kept), progress))
        except Error as error:
            raise Error(in_keywords(str(error), request.spelling)) from None
        result._origin = Origin(replace(request, kept=None, derivatives=None), weakref.ref(self), weakref.ref(kept))
        if progress:
            progress(1.0)
        for warning in result.warnings:
            if warning not in known_warnings:
                warnings.warn(in_keywords(warning, request.spelling), RunWarning, stacklevel=3)
        if result.status == "unconverged":
            raise NotConvergedError(result)
        return result

    def _wait_for(self, request: Request, progress: Progress | None) -> _core.Outcome:
        library = self._libraries.setdefault(os.getpid(), _Library())
        job: Future[_core.Outcome] = Future()

        def work() -> None:
            try:
                job.set_result(library.solver.solve(request))
            except BaseException as error:
                job.set_exception(error)

        with library.turn:
            if library.cancelled_job:
                wait([library.cancelled_job])
                library.cancelled_job = None
            library.solver.set_cancelled(False)
            # The library runs on a thread of its own, so that the caller's is free for signals and the callback.
            Thread(target=work, name="aureole").start()
            try:
                while not wait([job], _PROGRESS_SECONDS).done:
                    if progress:
                        progress(library.solver.progress())
            except BaseException:
                library.solver.set_cancelled(True)
                library.cancelled_job = job
                wait([job], _CANCELLING_SECONDS)
                raise
        return job.result()


def solve(*, progress: Progress | None = None, **options: Unpack[Options]) -> Result:
    """Solves one problem, sweep or average. The keywords are the command's options, with `wavelength` for lambda.

        solve(shape=("coated", 0.5), m=[1.4, 1.6 + 0.05j], size=1.2, wavelength=0.55, asym=True)

    A value is the option's argument, or a sequence of them. True sets a flag, and None or False leaves an option out,
    but False turns `refine` and `netcdf` off. A list of wavelengths, sizes or radii makes a sweep, and so does
    `vary(name, values)` in the place of any number. `progress` is called ten times a second with the fraction done;
    what it raises ends the run.

    Nothing is printed, and no results are written unless `dir` is given. Raises Error if the run is refused or fails.
    """
    return Solver()._run(request_of(options), progress)


def combine(
    *tables: Result | File,
    size_dist: Arguments | None = None,
    shares: Numbers | None = None,
    expansion: bool = False,
    density: float | None = None,
    export: str | Arguments | None = None,
    dir: File | None = None,
) -> Result:
    """New results from those of earlier runs, without a solve. Each table is a Result, a run folder or a .nc file.

        combine(table, size_dist=("lognormal", vary("median", [0.1, 0.2]), 1.5))

    Several tables are merged into one that has all their points. With `shares` they are mixed instead, by those
    shares of the number of particles. `size_dist` weighs the sizes of each. The other keywords are those of `solve`.
    """
    options = {"size_dist": size_dist, "shares": shares, "expansion": expansion, "density": density, "export": export}
    request = request_of({"combine": True, "dir": dir} | options)
    for number, table in enumerate(tables, 1):
        result = table if isinstance(table, Result) else load(table)
        name = f"table {number}" if isinstance(table, Result) else table
        if os.path.isdir(name):
            name = os.path.join(name, NETCDF_NAME)
        command = " ".join(result.record.get("command", []))
        request.tables.append((result._dataset(), os.fsencode(name), os.fsencode(command)))
    return Solver()._run(request, None)


declare_keywords(solve)
declare_keywords(Solver.solve)
