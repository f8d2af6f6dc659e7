"""Turns keyword arguments into the words of the command line's options. All checking of them is the library's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Value: TypeAlias = "bool | complex | str | os.PathLike[str] | np.generic | Iterable[Value] | None"

_OPTION_NAMES = {"wavelength": "lambda", "wavelength_range": "lambda_range"}  # lambda is a keyword
_COMPLEX_OPTIONS = ("m", "m_file")  # whose numbers each have two parts


class Request(NamedTuple):
    options: list[list[str]]
    domains: NDArray[np.int32] | None = None
    indices: NDArray[np.complex128] | None = None


def request_of(keywords: Mapping[str, Value]) -> Request:
    given = {name: value for name, value in keywords.items() if value is not None and value is not False}
    given = {name: value for name, value in given.items() if value is not np.False_}
    domains = indices = None
    shape, m = given.get("shape"), given.get("m")
    if isinstance(shape, np.ndarray):
        domains = _domains_of(shape)
        del given["shape"]
    if isinstance(m, np.ndarray) and m.ndim > 2:
        domains, indices = _domains_by_index(m, domains)
        del given["m"]
    options = [[_OPTION_NAMES.get(name, name), *_words(name, value)] for name, value in given.items()]
    return Request(options, domains, indices)


def _words(name: str, value: Value) -> Iterator[str]:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is True:
        return
    if isinstance(value, str | os.PathLike):
        yield os.fspath(value)
    elif isinstance(value, complex) or (isinstance(value, int | float) and name in _COMPLEX_OPTIONS):
        yield from (repr(float(value.real)), repr(float(value.imag)))
    elif isinstance(value, int | float):
        yield repr(value)
    elif isinstance(value, Iterable) and not isinstance(value, bytes | Mapping | set):
        for part in value:
            yield from _words(name, part)
    else:
        raise TypeError(f"{name} cannot take {value!r}; give numbers, text, paths or a sequence of them")


def _domains_of(array: NDArray[Any]) -> NDArray[np.int32]:
    if array.ndim != 3 or array.dtype.kind not in "biu":
        raise TypeError(f"shape must be a 3-D array of booleans or integers, not {array.ndim}-D of {array.dtype}")
    if array.size and not -(2**31) < array.min() <= array.max() < 2**31:
        raise ValueError("shape holds a domain that is out of range")
    return np.asfortranarray(array, dtype=np.int32)


def _domains_by_index(
    m: NDArray[Any], mask: NDArray[np.int32] | None
) -> tuple[NDArray[np.int32], NDArray[np.complex128]]:
    """A domain for each distinct index. Without a mask, the cells of index 1 are empty."""
    if m.ndim != 3 or (mask is not None and mask.shape != m.shape):
        raise ValueError("an array m must have three axes, and the same lengths as an array shape")
    occupied = m != 1 if mask is None else mask != 0
    indices, numbers = np.unique(m[occupied].astype(np.complex128), return_inverse=True)
    if np.any(indices == 0):
        raise ValueError("the array m holds the index 0; an empty cell has the index 1")
    domains = np.zeros(m.shape, dtype=np.int32, order="F")
    domains[occupied] = numbers + 1
    return domains, indices
