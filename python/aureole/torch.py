"""A simulation as a step in PyTorch's automatic differentiation. Only this module needs torch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from aureole.gradients import Problem, Runs

__all__ = ["function"]


def function(problem: Problem, *quantities: str) -> Callable[..., Any]:
    """A function from tensors to the results that `quantities` name: one tensor, or a tuple of several.

        extinction = aureole.torch.function(lambda m, size: dict(m=m, size=size, wavelength=0.6), "Cext")
        extinction(m, size).backward()

    `problem` is given the tensors as NumPy arrays, and gives the keywords of `solve`. An array that it passes on
    unchanged as `m` gets the gradient by each cell; any other should hold few numbers. As in `Objective`, all runs stay
    on the grid of the first. There are no second derivatives.
    """
    runs = Runs()

    class Solve(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, *tensors: Any) -> tuple[Any, ...]:
            arrays = [tensor.numpy(force=True) for tensor in tensors]
            context.inputs = [array.astype(np.result_type(array, np.float64)) for array in arrays]
            context.forms = [{"dtype": tensor.dtype, "device": tensor.device} for tensor in tensors]
            context.result = runs.solve(problem, context.inputs)
            return tuple(torch.tensor(np.array(context.result[name]), device=tensors[0].device) for name in quantities)

        @staticmethod
        @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
        def backward(context: Any, *slopes: Any) -> tuple[Any, ...]:
            weights = {name: slope.numpy(force=True) for name, slope in zip(quantities, slopes, strict=True)}
            wanted = context.needs_input_grad
            gradients = runs.pull_back(problem, context.inputs, context.result, weights, wanted)
            return tuple(
                torch.tensor(gradient, **form) if is_wanted else None
                for gradient, form, is_wanted in zip(gradients, context.forms, wanted, strict=True)
            )

    def solve(*tensors: Any) -> Any:
        results = Solve.apply(*tensors)
        return results[0] if len(quantities) == 1 else results

    return solve
