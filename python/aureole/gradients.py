"""Derivatives of results by adjoint solves, and objectives for optimisers. doc/gradients.md has examples."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aureole import _core
from aureole._core import Error
from aureole.request import Derivatives, FlatWeights, Parameter, Request, request_of
from aureole.result import Result
from aureole.solver import Solver
from aureole.table import RealArray

Array = NDArray[Any]
Keywords = Mapping[str, Any]
Problem = Callable[..., Keywords]

_SUM = "objective"  # the name of a weighted sum
_KEPT_BYTES = 2e9
_WRITING_OPTIONS = ("dir", "chpoint", "chp_type", "chp_load", "chp_dir", "netcdf", "store_grans", "export", "gradient")


def gradient_of(result: Result, terms: Mapping[str, ArrayLike | None], inputs: Sequence[str]) -> dict[str, Any]:
    """By a run of the result's request, which starts from its solutions if they are still kept."""
    origin = result._origin
    if origin is None:
        raise Error("only a result that solve has just returned has a gradient; a stored one needs the option gradient")
    options = [words for words in origin.request.options if words[0] not in _WRITING_OPTIONS]
    derivatives = Derivatives({_SUM: _flat_terms(result, terms)}, list(inputs))
    kept = origin.kept()
    if kept is not None:
        kept.lend()
    request = dataclasses.replace(origin.request, options=options, derivatives=derivatives, kept=kept)
    again = (origin.solver() or Solver())._run(request, None, known_warnings=result.warnings)
    for name in terms:
        change = np.nanmax(abs(again[name] - result[name]))
        if change > 0.02 * np.nanmax(np.abs(result[name])) + 1e-12 * np.nanmax(np.abs(result["Cext"])):
            raise Error(f"{name} is not what it was: an input has changed since the solve, or needs a seed")
    return {name: _by_input(again, name, request) for name in inputs}


def _flat_terms(result: Result, terms: Mapping[str, ArrayLike | None]) -> dict[str, FlatWeights]:
    flat = {}
    for name, given in terms.items():
        values = np.asarray(result[name])
        own_shape = values.shape[len(result.swept) :]
        is_complex = np.iscomplexobj(values)
        if given is None and (math.prod(own_shape) > 1 or is_complex):
            raise ValueError(f"{name} is no real scalar; give weights with the shape {own_shape}, to sum it with")
        weights = np.asarray(1.0 if given is None else given)
        if weights.dtype.kind not in ("biufc" if is_complex else "biuf") or not np.all(np.isfinite(weights)):
            raise ValueError(f"the weights of {name} must be finite {'' if is_complex else 'real '}numbers")
        try:
            weights = np.broadcast_to(weights, values.shape if weights.ndim > len(own_shape) else own_shape)
        except ValueError:
            raise ValueError(f"{name} has the shape {values.shape}, but its weights have {weights.shape}") from None
        numbers = np.array(weights, np.complex128 if is_complex else np.float64, order="C").ravel().view(np.float64)
        flat[name] = FlatWeights([*own_shape, *[2] * is_complex], numbers)
    return flat


def _by_input(result: Result, name: str, request: Request) -> Any:
    def stacked(letters: str) -> Array:
        found = [key for key in result if re.fullmatch(rf"d{_SUM}_d{letters}\d+", key)]
        return np.stack([result[key] for key in found], axis=-1)

    if name == "materials":
        return stacked("n") + 1j * stacked("k")
    if name == "shape" and name not in result.swept:
        return stacked("shape")
    values = result[f"d{_SUM}_d{name}"]
    return _by_cell(values, request) if name == "m" else values


def _by_cell(values: Array, request: Request) -> Array:
    """Indexed [x, y, z], and summed over the voxels into which jagged has cut each cell."""
    values = np.swapaxes(values, -1, -3)
    parts = next((int(words[1]) for words in request.options if words[0] == "jagged" and words[1].isdigit()), 1)
    split = [length for side in values.shape[-3:] for length in (side // parts, parts)]
    return np.asarray(values.reshape(*values.shape[:-3], *split).sum(axis=(-5, -3, -1)))


class Runs:
    """Runs of problems that change little from one to the next. They stay on the grid of the first, and each starts
    from the solutions of the one before. A problem is a function from arrays to the keywords of `solve`.
    """

    def __init__(self) -> None:
        self._solver = Solver()
        self._kept = _core.Kept(_KEPT_BYTES, True)
        self._kept.lend()
        self._typical: list[Array] = []  # the first inputs' magnitudes

    def solve(self, problem: Problem, inputs: Sequence[Array]) -> Result:
        return self._run(_request_for(problem(*inputs)))

    def differentiate(
        self, problem: Problem, inputs: Sequence[Array], terms: dict[str, FlatWeights], wanted: Sequence[bool]
    ) -> tuple[Result, list[Array]]:
        """The gradients have the axes of a sweep, and then those of their inputs. An unwanted one is zero."""
        if [each.shape for each in self._typical] != [each.shape for each in inputs]:
            self._typical = [np.where(each == 0, 1.0, np.abs(each)) for each in inputs]
        keywords = problem(*inputs)
        request = _request_for(keywords)
        cells = next((i for i, each in enumerate(inputs) if each.ndim == 3 and each is keywords.get("m")), None)
        has_cells = cells is not None and wanted[cells]
        moves = [
            (number, place, direction)
            for number, each in enumerate(inputs)
            if wanted[number] and number != cells
            for place in np.ndindex(each.shape)
            for direction in ((1, 1j) if np.iscomplexobj(each) else (1,))
        ]

        def parameter(name: str, number: int, place: tuple[int, ...], direction: complex) -> Parameter:
            def request_at(shift: float) -> Request:
                shifted = inputs[number].copy()
                shifted[place] += shift * direction
                return _request_for(problem(*inputs[:number], shifted, *inputs[number + 1 :]))

            return Parameter(name, max(abs(inputs[number][place]), 0.1 * self._typical[number][place]), request_at)

        parameters = [parameter(f"x{i}", *move) for i, move in enumerate(moves)]
        request.derivatives = Derivatives({_SUM: terms}, ["m"] * has_cells, parameters)
        result = self._run(request)
        gradients = [np.zeros(result.sweep_shape + each.shape, each.dtype) for each in inputs]
        for each, (number, place, direction) in zip(parameters, moves, strict=True):
            gradients[number][(..., *place)] += direction * result[f"d{_SUM}_d{each.name}"]
        if cells is not None and has_cells:
            by_cell = _by_input(result, "m", request)
            if by_cell.shape != gradients[cells].shape:
                raise Error("an array m must fill the box to have a gradient; leave out grid")
            gradients[cells] = by_cell if np.iscomplexobj(inputs[cells]) else by_cell.real
        return result, gradients

    def pull_back(
        self,
        problem: Problem,
        inputs: Sequence[Array],
        result: Result,
        weights: Mapping[str, ArrayLike],
        wanted: Sequence[bool],
    ) -> list[Array]:
        """The gradients of Re sum(conj(weights) * results), over all points of a sweep."""
        _, gradients = self.differentiate(problem, inputs, _flat_terms(result, weights), wanted)
        return [each.sum(axis=tuple(range(len(result.swept)))) for each in gradients]

    def _run(self, request: Request) -> Result:
        request.kept = self._kept
        return self._solver._run(request, None)


def _request_for(keywords: Keywords) -> Request:
    """On one grid. Each cell of an array m has a domain of its own, so the voxels stay the same while it changes."""
    request = request_of({"refine": False, **keywords})
    if request.indices is not None and request.domains is not None:
        domains = request.domains.T  # in the voxels' order
        occupied = domains != 0
        request.indices = request.indices[domains[occupied] - 1]
        domains[occupied] = np.arange(1, len(request.indices) + 1)
    return request


class Objective:
    """A result as a function of a vector x, with its gradient, for the optimisers of SciPy.

        fit = Objective(lambda x: dict(shape=("cylinder", x[0]), size=x[1], grid=24, m=2), "Cext")
        scipy.optimize.minimize(fit, [1.5, 0.4], jac=True)

    `problem(x)` gives the keywords of `solve`, in which x may stand anywhere. Where x sets an array `m`, it should give
    them together with a function that takes the gradient by that array to the gradient by x. `loss(values)` takes the
    result that `quantity` names to a number and that number's gradient by the values. By default the values are summed.

    All runs stay on the grid of the first, so that results are smooth in x. Each starts from the last solutions, and
    `result` is the last one's.
    """

    def __init__(
        self,
        problem: Callable[[RealArray], Keywords | tuple[Keywords, Callable[[Array], ArrayLike]]],
        quantity: str,
        loss: Callable[[Any], tuple[float, ArrayLike]] | None = None,
    ) -> None:
        self._problem = problem
        self._quantity = quantity
        self._loss = loss or _total
        self._runs = Runs()
        self.result: Result | None = None

    def __call__(self, x: ArrayLike) -> tuple[float, RealArray]:
        """The loss and its gradient."""
        if self.result is not None and self._is_scalar(self.result):  # one run gives both
            jacobian = self.jacobian(x)
            loss, slopes = self._loss(self.result[self._quantity])
            return float(loss), np.tensordot(
                np.broadcast_to(slopes, self.result.sweep_shape), jacobian, len(self.result.swept)
            )
        problem, inputs, chain = self._prepare(x)
        self.result = self._runs.solve(problem, inputs)
        loss, slopes = self._loss(self.result[self._quantity])
        (gradient,) = self._runs.pull_back(problem, inputs, self.result, {self._quantity: slopes}, [True])
        return float(loss), chain(gradient)

    def values(self, x: ArrayLike) -> Any:
        """The quantity itself, such as a spectrum."""
        self.result = self._runs.solve(*self._prepare(x)[:2])
        return self.result[self._quantity]

    def jacobian(self, x: ArrayLike) -> RealArray:
        """The derivatives of a scalar quantity by x, with a row for each point of a sweep."""
        problem, inputs, chain = self._prepare(x)
        terms = {self._quantity: FlatWeights([], np.ones(1))}
        self.result, (gradient,) = self._runs.differentiate(problem, inputs, terms, [True])
        shape = self.result.sweep_shape
        return np.array([chain(gradient[point]) for point in np.ndindex(shape)]).reshape(shape + np.shape(x))

    def _is_scalar(self, result: Result) -> bool:
        values = result[self._quantity]
        return np.ndim(values) == len(result.swept) and not np.iscomplexobj(values)

    def _prepare(self, x: ArrayLike) -> tuple[Problem, list[Array], Callable[[Array], RealArray]]:
        x = np.array(x, dtype=np.float64)
        given = self._problem(x)
        if not isinstance(given, tuple):
            return self._problem, [x], np.asarray  # type: ignore[return-value]
        keywords, chain = given
        if np.ndim(keywords.get("m", 0)) != 3:
            raise ValueError("a problem gives a function beside its keywords only for an array m with three axes")
        cells = np.array(keywords["m"], dtype=np.complex128)
        return lambda m: {**keywords, "m": m}, [cells], lambda by_cell: np.reshape(np.real(chain(by_cell)), x.shape)


def _total(values: Any) -> tuple[float, ArrayLike]:
    if np.iscomplexobj(values):
        raise ValueError("a complex quantity needs a loss")
    return float(np.nansum(values)), 1.0
