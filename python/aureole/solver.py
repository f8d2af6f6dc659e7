"""Runs the library from Python."""

import json
import math
import os
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Lock, Thread

from aureole import _core
from aureole._core import Error
from aureole.options import Request, Value, request_of
from aureole.result import Result, Table, with_arrays

Progress = Callable[[float], object]

_PROGRESS_SECONDS = 0.1


class NotConvergedError(Error):
    """A solve missed its tolerance, or a point of a sweep failed. `result` holds what was computed."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.warnings[-1]


class RunWarning(UserWarning):
    """What the command line would print as a warning."""


class Solver:
    """Solves one problem after another, and keeps the tensors and the device that the next one can use.

    That memory is held until the solver is dropped. Calls from several threads take turns.
    """

    def __init__(self) -> None:
        # By process: a forked child can neither use nor release its parent's threads and device, so it starts afresh.
        self._libraries: dict[int, tuple[_core.Solver, Lock]] = {}

    def solve(self, *, progress: Progress | None = None, **options: Value) -> Result:
        """See `aureole.solve`."""
        return _checked(self._run(request_of(options), progress))

    def _run(self, request: Request, progress: Progress | None) -> Result:
        library, turn = self._libraries.setdefault(os.getpid(), (_core.Solver(), Lock()))
        options = [[os.fsencode(word) for word in words] for words in request.options]  # a path need not be UTF-8
        job: Future[_core.Outcome] = Future()

        def work() -> None:
            try:
                job.set_result(library.solve(options, request.domains, request.indices))
            except BaseException as error:
                job.set_exception(error)

        with turn:
            library.set_cancelled(False)
            # The library runs on a thread of its own, so that the caller's is free for signals and the callback.
            Thread(target=work, name="aureole").start()
            try:
                while not wait([job], _PROGRESS_SECONDS).done:
                    if progress:
                        progress(library.progress())
            except BaseException:
                library.set_cancelled(True)
                wait([job])
                raise
        outcome = job.result()
        if progress:
            progress(1.0)
        record = json.loads(outcome["record"])
        voxels, t_matrix = outcome["voxels"], outcome["t_matrix"]
        return Result(
            cross_sections=with_arrays(record["results"]),
            tables={
                name: Table(tuple(columns), values.reshape(-1, len(columns)))
                for name, (columns, values) in outcome["tables"].items()
            },
            record=record,
            residuals=outcome["residuals"],
            voxels=voxels.reshape(-1, 4) if voxels.size else None,
            t_matrix=t_matrix.reshape(-1, math.isqrt(t_matrix.size)) if t_matrix.size else None,
        )


def solve(*, progress: Progress | None = None, **options: Value) -> Result:
    """Solves one problem, sweep or average. The keywords are the command's options, with `wavelength` for lambda.

    A value is the option's argument, or a sequence of them; True sets a flag, and None or False leaves the option out.
    A complex number stands for its two parts, and so does every number in `m` and `m_file`:

        solve(shape=("coated", 0.5), m=[1.4, 1.6 + 0.05j], size=1.2, wavelength=0.55, asym=True)

    `shape` may be an array of domains, indexed [x, y, z], with 0 or False for empty cells. `m` may be such an array of
    refractive indices. `progress` is called ten times a second with the fraction done; what it raises ends the run.

    Nothing is printed, and no file is written unless `dir` is given. Raises Error if the run is refused or fails.
    """
    return _checked(Solver()._run(request_of(options), progress))


def _checked(result: Result) -> Result:
    for warning in result.warnings:
        warnings.warn(warning, RunWarning, stacklevel=3)
    if result.status == "unconverged":
        raise NotConvergedError(result)
    return result
