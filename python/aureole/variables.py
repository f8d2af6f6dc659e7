"""A result's named arrays, and their way from and to the library's Dataset."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aureole import _core
from aureole.table import RealArray

ERROR = "_error"
POLARIZATIONS = ("_Y", "_X", "_P")


class Variable(NamedTuple):
    """An array of results, with the fields `axes` (their names), `values`, `units` and `meaning`.

    A variable that has the name of its only axis holds the coordinates along that axis.
    """

    axes: tuple[str, ...]
    values: NDArray[Any]
    units: str = ""
    meaning: str = ""
    is_listed: bool = True  # whether text files show it
    role: str = ""  # how jobs combine it, in the library's words


def stem_of(name: str) -> str:
    """Cext for Cext_Y and for Cext_Y_error."""
    name = name.removesuffix(ERROR)
    return name[:-2] if name.endswith(POLARIZATIONS) else name


def variables_of(dataset: _core.Dataset) -> dict[str, Variable]:
    """They share the dataset's memory."""
    variables, sizes = {}, {}
    for name, units, size, values in dataset.axes():
        sizes[name] = size
        if values.size:
            variables[name] = Variable((name,), values, units)
    for name, units, meaning, axes, is_complex, is_listed, role, values, errors in dataset.arrays():
        parts = [(name, values, meaning)] + [(name + ERROR, errors, f"Estimated error of {name}")] * bool(errors.size)
        for key, numbers, text in parts:
            shaped = numbers.view(np.complex128 if is_complex else np.float64).reshape([sizes[axis] for axis in axes])
            variables[key] = Variable(tuple(axes), shaped, units, text, is_listed, role)
    return variables


def dataset_of(variables: Mapping[str, Variable], swept: Sequence[str]) -> _core.Dataset:
    """A copy. Its points have no warnings yet."""

    def flat(variable: Variable | None) -> RealArray:
        values = np.empty(0) if variable is None else variable.values
        return np.ascontiguousarray(values, np.result_type(values, np.float64)).ravel().view(np.float64)

    dataset = _core.Dataset()
    sizes = dict.fromkeys(swept, 0)  # they come first
    for variable in variables.values():
        sizes.update(zip(variable.axes, variable.values.shape, strict=True))
    for name, size in sizes.items():
        coordinates = variables.get(name)
        dataset.add_axis(name, coordinates.units if coordinates else "", size, flat(coordinates))
    dataset.swept_axes = len(swept)
    for name, variable in variables.items():
        if name in sizes or (name.endswith(ERROR) and name.removesuffix(ERROR) in variables):
            continue
        axes, values, units, meaning, is_listed, role = variable
        numbers = flat(variable), flat(variables.get(name + ERROR))
        dataset.add_array(name, units, meaning, list(axes), np.iscomplexobj(values), is_listed, role, *numbers)
    return dataset
