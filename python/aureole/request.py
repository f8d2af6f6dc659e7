"""Turns keywords into the words of the command's options, and the arrays and functions that go beside them.

Only their forms are checked here. Their values are the library's to check.
"""

import functools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aureole._core import Dataset, Error, Kept
from aureole.bodies import Body, Samples, Scene
from aureole.keywords import Index, Vary, option_of
from aureole.materials import NamedMaterial
from aureole.table import RealArray

Dispersive = RealArray | Callable[[float], complex]  # rows of the wavelength, n and k; or a function

_SWEPT_BY_LIST = ("lambda", "size", "eq_rad")
_WORD_FOR_FALSE = {"refine": "off", "netcdf": "no"}  # these are on unless they are turned off
_LARGEST_INDEX = 1e6  # as for -m


class RunWarning(UserWarning):
    """What the command line would print as a warning."""


class FlatWeights(NamedTuple):
    shape: list[int]  # of one point's array, with a last axis for the parts of complex numbers
    values: RealArray


class Parameter(NamedTuple):
    name: str
    scale: float
    request_at: Callable[[float], "Request"]  # with so much added to the parameter


@dataclass
class Derivatives:
    """What python/binding_gradient.cpp reads; see src/model/gradient_request.hpp."""

    objectives: dict[str, dict[str, FlatWeights]]
    inputs: list[str]
    parameters: list[Parameter] = field(default_factory=list)


@dataclass
class Request:
    """What python/binding_request.cpp reads."""

    options: list[list[str]] = field(default_factory=list)
    spelling: dict[str, str] = field(default_factory=dict)  # the keyword that gave each option
    variables: dict[str, Vary] = field(default_factory=dict)
    materials: dict[int, Dispersive] = field(default_factory=dict)  # by their place among the materials of -m_file
    material_count: int = 0
    host: Dispersive | None = None
    substrate: Dispersive | None = None
    films: dict[int, Dispersive] = field(default_factory=dict)  # by their place among the layers
    domains: NDArray[np.int32] | None = None
    indices: NDArray[np.complex128] | None = None
    tensors: NDArray[np.complex128] | None = None  # nine elements to a row
    spheres: RealArray | None = None  # x, y, z, radius, domain
    corners: RealArray | None = None  # x, y, z; three rows to a triangle
    fractions: NDArray[np.float32] | None = None
    samples: Samples | None = None
    scene: str | None = None
    scene_parts: list["Request"] = field(default_factory=list)  # each holds the arrays of one shape
    scene_variables: dict[str, tuple[float, ...]] = field(default_factory=dict)
    points: RealArray | None = None
    scan_points: RealArray | None = None
    orientations: RealArray | None = None  # alpha, beta, gamma, weight
    tables: list[tuple[Dataset, bytes, bytes]] = field(default_factory=list)  # each with its name and its command
    derivatives: Derivatives | None = None
    kept: Kept | None = None

    def encoded_options(self) -> list[list[bytes]]:
        """A path need not be UTF-8."""
        variables = [each for name, each in self.variables.items() if name not in self.scene_variables]
        sweeps = [["sweep", each.name, "list", *map(repr, each.values)] for each in variables]
        return [[os.fsencode(word) for word in words] for words in sweeps + self.options]

    def has_data(self) -> bool:
        data = (
            self.host,
            self.substrate,
            self.domains,
            self.tensors,
            self.spheres,
            self.corners,
            self.points,
            self.orientations,
        )
        more = (self.fractions, self.scene, self.scan_points)
        return bool(self.materials or self.films) or any(part is not None for part in (*data, *more))

    def add(self, option: str, keyword: str, words: Iterable[str]) -> None:
        self.spelling[option] = keyword
        self.options.append([option, *words])

    def words(self, keyword: str, value: Any) -> Iterator[str]:
        """A complex number gives two."""
        if isinstance(value, np.ndarray) and value.ndim > 1:
            raise TypeError(f"{keyword} cannot take an array of shape {value.shape} here")
        value = _plain(value)
        if value is True:
            return
        if isinstance(value, str | os.PathLike):
            yield os.fspath(value)
        elif isinstance(value, Vary):
            if self.variables.setdefault(value.name, value) != value:
                raise ValueError(f"{keyword}: two variables are named {value.name}, but their values differ")
            yield f"@{value.name}"
        elif isinstance(value, NamedMaterial):
            yield from self.words(keyword, value.words)
        elif isinstance(value, complex | Index):
            yield from self.both_parts(keyword, value)
        elif isinstance(value, int | float):
            yield repr(value)
        elif _is_list(value):
            for part in value:
                yield from self.words(keyword, part)
        else:
            raise TypeError(f"{keyword} cannot take {value!r}; give numbers, text, paths or a sequence of them")

    def both_parts(self, keyword: str, value: Any) -> Iterator[str]:
        """Of a number that is complex by its place, whatever its type. Text stays one word."""
        value = _plain(value)
        if isinstance(value, int | float | complex) and not isinstance(value, bool):
            value = Index(float(value.real), float(value.imag))
        elif isinstance(value, Vary):
            value = Index(value)
        yield from self.words(keyword, (value.n, value.k) if isinstance(value, Index) else value)


def request_of(keywords: Mapping[str, Any]) -> Request:
    request = Request()
    if all(keywords.get(name) is not None and keywords[name] is not False for name in ("m", "m_file")):
        raise Error("m cannot be used with m_file; either takes every kind of material")
    if isinstance(keywords.get("shape"), Body):
        keywords = _take_scene(request, Scene(keywords["shape"]), keywords)
    for keyword, value in keywords.items():
        option = option_of(keyword)
        if value is False or value is np.False_:
            value = _WORD_FOR_FALSE.get(option)
        if value is None:
            continue
        if _is_list(value) and not isinstance(value, np.ndarray):
            value = np.asarray(value) if hasattr(value, "__array__") else list(value)
        if option in ("m", "m_file") and isinstance(value, np.ndarray) and value.ndim > 2:
            continue  # below, when the shape is known
        if option == "eps_tensor" and _is_list(value):
            continue
        if option in ("m", "m_file"):
            _add_materials(request, keyword, value, anisotropic=bool(keywords.get("anisotr")))
        elif not _take_data(request, option, value):
            _add_words(request, option, keyword, value)
    for keyword in ("m", "m_file"):
        if getattr(keywords.get(keyword), "ndim", 0) > 2:
            _add_index_array(request, np.asarray(keywords[keyword]), keywords)
    if _is_list(keywords.get("eps_tensor")):
        _add_tensors(request, keywords["eps_tensor"], keywords)
    return request


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _is_list(value: Any) -> bool:
    is_iterable = isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
    # A polynomial is a function, though it also lists its coefficients.
    return is_iterable and not isinstance(value, str | bytes | Mapping | set) and not callable(value)


def _add_words(request: Request, option: str, keyword: str, value: Any) -> None:
    parts = list(value) if _is_list(value) else []
    if option in _SWEPT_BY_LIST and len(parts) == 1 and isinstance(parts[0], Number):
        request.add(f"{option}_range", keyword, request.words(keyword, [value, value, 1]))  # a sweep of one point
    elif option == "polarization" and len(parts) == 2:
        request.add(option, keyword, [word for part in parts for word in request.both_parts(keyword, part)])
    elif option == "surf" and len(parts) == 2 and parts[1] != np.inf:
        request.add(option, keyword, [*request.words(keyword, parts[0]), *request.both_parts(keyword, parts[1])])
    elif option == "substrate":
        request.add(option, keyword, request.words(keyword, _substrate_of(request, value)))
    elif option == "size_dist" and len(parts) == 2 and _is_list(parts[1]):
        rows = _rows(keyword, parts[1], "the radius and the number", 2)
        request.add(option, keyword, request.words(keyword, ("list", rows.ravel())))
    elif option == "mixture" and parts and all(map(_is_list, parts)):
        request.add(option, keyword, request.words(keyword, [parts[0], *(("+", part) for part in parts[1:])]))
    elif option == "layers" and parts and all(_is_list(part) and len(part) == 2 for part in parts):
        words = []
        for place, (thickness, material) in enumerate(parts):
            if (dispersive := _dispersive(keyword, material)) is not None:
                request.films[place], material = dispersive, 1  # a constant keeps its place
            words += [*request.words(keyword, thickness), *request.both_parts(keyword, material)]
        request.add(option, keyword, words)
    else:
        request.add(option, keyword, request.words(keyword, value))


def _substrate_of(request: Request, value: Any) -> Any:
    """A table or a function goes into the request, and a constant keeps its place."""
    is_pair = isinstance(value, list) and len(value) == 2 and not _is_list(value[1])
    material, gap = value if is_pair else (value, 0)
    request.substrate = _dispersive("substrate", material)
    if request.substrate is not None:
        return 1, gap
    if isinstance(material, complex | Index):
        return material, gap  # two numbers alone are a real index and a gap
    return (material, 0, gap) if isinstance(material, int | float) and material < 1 else value


def _take_scene(request: Request, scene: Scene, keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    """Gives the other keywords, with the bodies' materials among those of m."""
    request.scene = scene.text
    for arrays in scene.given:
        part = Request(samples=arrays.value) if isinstance(arrays.value, Samples) else Request()
        if part.samples is None and not _take_data(part, "shape", arrays.value):
            raise TypeError('Shape takes arrays alone, or after "mesh" or "spheres"')
        request.scene_parts.append(part)
    for variable in scene.variables:
        list(request.words("shape", variable))  # which notes it
        request.scene_variables[variable.name] = variable.values
    others = {name: value for name, value in keywords.items() if name != "shape"}
    if not scene.materials:
        return others
    if others.get("eps_tensor") is not None:
        raise Error("beside eps_tensor, give each body the number of its domain, and no material")
    keyword = "m_file" if others.get("m_file") is not None else "m"
    given: Any = others.get(keyword)
    is_list = isinstance(given, list | tuple) and not _is_file_and_unit(given)
    listed = [] if given is None else list(given) if is_list else [given]
    if others.get("anisotr") and not any(map(_is_list, listed)):
        listed = [listed[first : first + 3] for first in range(0, len(listed), 3)]
    wanted = scene.numbered + sum(others.get(name) not in (None, False) for name in ("coat", "granul"))
    if len(listed) != wanted:
        raise Error(f"{keyword}: beside the bodies' own materials, {wanted} more are needed, but {len(listed)} given")
    materials = [*listed[: scene.numbered], *scene.materials, *listed[scene.numbered :]]
    if others.get("anisotr"):
        materials = [each if isinstance(each, list | tuple) and len(each) == 3 else [each] * 3 for each in materials]
    return others | {keyword: materials}


def _take_data(request: Request, option: str, value: Any) -> bool:
    """Whether the value was an array or a function, which the request now holds."""
    if option == "shape" and isinstance(value, np.ndarray) and value.ndim == 3 and value.dtype.kind == "f":
        request.fractions = np.asfortranarray(value, dtype=np.float32)
        return True
    if option == "shape" and isinstance(value, np.ndarray):
        request.domains = _domains_of(value)
        return True
    if option == "mhost":
        request.host = _dispersive("mhost", value)
        return request.host is not None
    is_named_array = isinstance(value, list) and len(value) > 1 and isinstance(value[0], str) and _is_list(value[1])
    match (option, *value) if is_named_array else None:
        case ("shape", "spheres", rows):
            request.spheres = _rows("shape", rows, "x, y, z, the radius and perhaps the domain", 4, last_default=1)
            domains = request.spheres[:, 4]
            if not np.all((domains == domains.round()) & (abs(domains) < 2**31)):
                raise ValueError("shape: the domain of a sphere must be a whole number")
        case ("shape", "mesh", *arrays):
            request.corners = _corners_of(*arrays)
        case ("near_field", "points", rows):
            request.points = _rows("near_field", rows, "x, y and z", 3)
        case ("scan", "points", rows):
            request.scan_points = _rows("scan", rows, "x, y and z", 3)
        case ("orient", "list", rows):
            request.orientations = _rows("orient", rows, "alpha, beta, gamma and perhaps a weight", 3, last_default=1)
        case _:
            return False
    return True


def _rows(keyword: str, given: Any, meaning: str, width: int, last_default: float | None = None) -> RealArray:
    """`width` numbers to a row, and one more if that has a default."""
    widths = (width,) if last_default is None else (width, width + 1)
    rows = _numbers(given)
    if rows is None or rows.dtype.kind == "c" or rows.ndim > 2 or rows.size == 0 or rows.shape[-1] not in widths:
        found = "this" if rows is None else f"an array of {rows.dtype} with shape {rows.shape}"
        raise TypeError(f"{keyword} takes rows of {meaning}, not {found}")
    rows = np.atleast_2d(rows)
    if last_default is not None and rows.shape[1] == width:
        rows = np.column_stack([rows, np.full(len(rows), last_default)])
    return np.ascontiguousarray(rows, dtype=np.float64)


def _numbers(value: Any) -> NDArray[Any] | None:
    """None unless it is a rectangular array of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "iufc" else None


def _corners_of(vertices: Any, faces: Any = None, *more: Any) -> RealArray:
    if faces is None:
        triangles = _numbers(vertices)
        if triangles is None or triangles.shape[1:] != (3, 3):
            raise TypeError("shape: a mesh takes triangles with shape (n, 3, 3), or vertices and faces")
        return _rows("shape", triangles.reshape(-1, 3), "x, y and z", 3)
    points, numbers = _rows("shape", vertices, "x, y and z", 3), _numbers(faces)
    if more or numbers is None or numbers.dtype.kind not in "iu" or numbers.shape[1:] != (3,):
        raise TypeError("shape: the faces of a mesh are rows of three whole numbers")
    if not np.all((numbers >= 0) & (numbers < len(points))):
        raise ValueError(f"shape: the faces must number the vertices from 0 to {len(points) - 1}")
    return np.take(points, numbers.ravel(), axis=0)


def _dispersive(keyword: str, value: Any) -> Dispersive | None:
    """None unless it is a function or a table."""
    if callable(value) and not isinstance(value, NamedMaterial):
        # The library asks for n and k apart, and for each point of a sweep several times.
        return functools.cache(lambda wavelength: complex(np.asarray(value(wavelength)).item()))
    table = _numbers(value) if _is_list(value) else None
    if table is None or table.ndim != 2:
        return None
    if table.shape[1] == 2:
        table = np.column_stack([table[:, 0], table[:, 1].real, table[:, 1].imag])
    meaning = "the wavelength and the index, or of the wavelength, n and k"
    return _rows(keyword, table if table.imag.any() else table.real, meaning, 3)


def _add_materials(request: Request, keyword: str, value: Any, anisotropic: bool) -> None:
    def each_material(given: Any) -> Iterator[Any]:
        numbers = _numbers(given) if anisotropic and given is value and _is_list(given) else None
        if numbers is not None and numbers.shape[1:] == (3,):  # a row for each domain
            yield from numbers.ravel()
        elif (dispersive := _dispersive(keyword, given)) is not None:
            yield dispersive
        elif _is_file_and_unit(given):
            yield given
        elif _is_list(given):
            for part in given:
                yield from each_material(part)
        else:
            yield given

    words: list[str] = []
    for material in each_material(value):
        is_function = callable(material) and not isinstance(material, NamedMaterial)
        if is_function or (isinstance(material, np.ndarray) and material.ndim == 2):
            request.materials[request.material_count] = material
            material = 1  # it keeps the place
        words += request.both_parts(keyword, material)
        request.material_count += 1
    is_constant = not request.materials and all(word.startswith("@") or _is_number(word) for word in words)
    request.add("m" if keyword == "m" and is_constant else "m_file", keyword, words)
    request.spelling.setdefault("m", keyword)


def _is_file_and_unit(given: Any) -> bool:
    return isinstance(given, tuple) and len(given) == 2 and all(isinstance(part, str | os.PathLike) for part in given)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def _domains_of(array: NDArray[Any]) -> NDArray[np.int32]:
    if array.ndim != 3 or array.dtype.kind not in "biu":
        raise TypeError(
            f"shape must be a 3-D array of booleans, integers or fill fractions, not {array.ndim}-D of {array.dtype}"
        )
    if array.size and not -(2**31) < array.min() <= array.max() < 2**31:
        raise ValueError("shape holds a domain that is out of range")
    return np.asfortranarray(array, dtype=np.int32)


def _add_index_array(request: Request, m: NDArray[Any], keywords: Mapping[str, Any]) -> None:
    """A domain for each distinct index."""
    mask = request.domains
    if m.ndim != 3 or (mask is not None and mask.shape != m.shape):
        raise ValueError("an array m must have three axes, and the same lengths as an array shape")
    if mask is None and keywords.get("shape") not in (None, False):
        raise Error("an array m is a particle of its own, so shape can only be an array that marks its cells")
    occupied = _differs_from_host(m, keywords.get("mhost")) if mask is None else mask != 0
    indices, numbers = np.unique(m[occupied].astype(np.complex128), return_inverse=True)
    if np.any(indices == 0):
        raise ValueError("the array m holds the index 0; an empty cell has the host's index, which is 1 by default")
    if not np.all(np.abs(indices) <= _LARGEST_INDEX):
        raise Error(f"a refractive index in the array m is not finite, or above {_LARGEST_INDEX:g}")
    request.domains = np.zeros(m.shape, dtype=np.int32, order="F")
    request.domains[occupied] = numbers + 1
    request.indices = indices


def _add_tensors(request: Request, given: Any, keywords: Mapping[str, Any]) -> None:
    if any(keywords.get(name) is not None and keywords[name] is not False for name in ("m", "m_file", "anisotr")):
        raise Error("eps_tensor cannot be used with m, m_file or anisotr")
    numbers = _numbers(given)
    tensors = np.array(given, dtype=object) if numbers is None else numbers
    if tensors.shape[-2:] != (3, 3) or tensors.ndim not in ((2, 3) if numbers is None else (2, 3, 5)):
        raise TypeError("eps_tensor takes a 3 x 3 array, a list of them, or an array indexed [x, y, z, row, column]")
    if numbers is None:  # some elements are variables
        words = [word for element in tensors.ravel() for word in request.both_parts("eps_tensor", element)]
        request.add("eps_tensor", "eps_tensor", words)
        return
    if tensors.ndim == 5:
        mask = request.domains
        if mask is None and keywords.get("shape") not in (None, False):
            raise Error(
                "an array eps_tensor is a particle of its own, so shape can only be an array that marks its cells"
            )
        if mask is not None and mask.shape != tensors.shape[:3]:
            raise ValueError("an array eps_tensor must have a tensor for each cell of the array shape")
        occupied = _differs_from_host_tensor(tensors, keywords.get("mhost")) if mask is None else mask != 0
        request.domains = np.zeros(occupied.shape, dtype=np.int32, order="F")
        tensors, domains = np.unique(tensors[occupied].reshape(-1, 9), axis=0, return_inverse=True)
        request.domains[occupied] = domains.ravel() + 1
    if not np.all(np.abs(tensors) <= _LARGEST_INDEX**2):
        raise Error(f"an element of eps_tensor is not finite, or above {_LARGEST_INDEX**2:g}")
    request.tensors = np.ascontiguousarray(tensors.reshape(-1, 9), dtype=np.complex128)


def _differs_from_host_tensor(tensors: NDArray[Any], host: Any) -> NDArray[np.bool_]:
    host = _plain(1 if host is None or host is False else host)
    if not isinstance(host, int | float):
        raise ValueError("beside this mhost, an array eps_tensor needs an array shape that is True in its cells")
    is_host = np.isclose(tensors, host**2 * np.eye(3), rtol=np.finfo(np.float32).eps, atol=0)
    return np.asarray(~is_host.all(axis=(3, 4)))


def _differs_from_host(m: NDArray[Any], host: Any) -> NDArray[np.bool_]:
    host = _plain(1 if host is None or host is False else host)
    if not isinstance(host, int | float):
        raise ValueError(
            "an array m is empty where it has the host's index, but this mhost is no single number; "
            "give shape an array that is True in the particle's cells"
        )
    # A tomogram is often kept in single precision.
    occupied: NDArray[np.bool_] = (m != host) & (m != float(np.float32(host)))
    if m.size and occupied.all() and np.all(m[np.ix_(*[[0, -1]] * 3)] == 1):
        warnings.warn(
            f"the array m has the index 1 in its corners, and nowhere the host's {host:g}, so the particle is the "
            "whole box; give empty cells the host's index",
            RunWarning,
            stacklevel=5,
        )
    return occupied
