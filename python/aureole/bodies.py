"""Bodies in absolute lengths, which `solve(shape=...)` takes.

    rod = Capsule(0.075, 0.025, axis="x", material="Au").coated(0.005, "SiO2")
    solve(shape=rod | Sphere(0.02, at=(0.07, 0, 0), material="Ag"), wavelength=0.7)

They only describe a scene, as a scene file does. The library builds it, and checks its values. Each method gives a new
body. Any number may be a `vary`.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aureole.keywords import Number, Numbers, Vary


class Placing(TypedDict, total=False):
    """The keywords that every kind of body takes."""

    material: Any  # whatever m takes for one domain
    materials: Sequence[Any]  # one for each domain of the body
    domain: int  # in their place: the number of an entry of m or eps_tensor. Default: 1
    axis: str | Numbers  # where the body's own z points: "x", "y", "z" or a direction
    at: Numbers  # where its own origin lies


class Body:
    """A body in absolute lengths, which `solve` takes as its `shape`. Each method returns a new body.

    `a | b` joins two bodies, and b wins where they overlap. `a - b` cuts b out of a, and `a & b` keeps what they share.
    Both keep the materials of a. Any number may be a `vary`.

    Every kind of body takes these keywords:

    - `material`: anything that `m` takes for one domain; or `materials`, with one for each domain of the body.
    - `domain`: in place of a material, the number of an entry of `m` or `eps_tensor`. The default is 1.
    - `axis`: where the body's own z points, as "x", "y", "z" or a direction.
    - `at`: where the body's own origin lies.
    """

    def __init__(self, **entry: Any) -> None:
        self._entry = {key: value for key, value in entry.items() if value is not None}

    def __repr__(self) -> str:
        return f"Body({', '.join(f'{key}={value!r}' for key, value in self._entry.items())})"

    def __or__(self, other: Body) -> Body:
        return join([self, other]) if isinstance(other, Body) else NotImplemented

    def __sub__(self, other: Body) -> Body:
        return self._with(subtract=other) if isinstance(other, Body) else NotImplemented

    def __and__(self, other: Body) -> Body:
        return self._with(intersect=other) if isinstance(other, Body) else NotImplemented

    def moved(self, x: Number, y: Number, z: Number) -> Body:
        """The body, moved by this vector."""
        return self._with(at=(x, y, z))

    def rotated(self, alpha: Number, beta: Number = 0, gamma: Number = 0) -> Body:
        """The body, turned about the origin by the Euler angles of `orient` in degrees."""
        return self._with(rotate=(alpha, beta, gamma))

    def scaled(self, factor: Number) -> Body:
        """The body, scaled about the origin."""
        return self._with(scale=factor)

    def rounded(self, radius: Number) -> Body:
        """The body, with its convex edges rounded to this radius."""
        return self._with(round=radius)

    def coated(
        self,
        thickness: Number | None = None,
        material: Any = None,
        *,
        fraction: Number | None = None,
        domain: int | None = None,
    ) -> Body:
        """The body with an even coating, which has this thickness or this fraction of the coated volume."""
        return self._with(coat=Body(thickness=thickness, fraction=fraction, material=material, domain=domain))

    def _with(self, **step: Any) -> Body:
        return Body(join=[self], **step)

    def _parts(self) -> list[Body]:
        return self._entry["join"] if self._entry.keys() == {"join"} else [self]


def join(bodies: Iterable[Body]) -> Body:
    """Joins many bodies into one. Where they overlap, the later one wins."""
    return Body(join=[part for body in bodies for part in body._parts()])


class Sphere(Body):
    """A sphere."""

    def __init__(self, radius: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(sphere=Body(radius=radius), **placing)


class Ellipsoid(Body):
    """An ellipsoid with these semi-axes along x, y and z."""

    def __init__(self, x: Number, y: Number, z: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(ellipsoid=Body(radii=(x, y, z)), **placing)


class Box(Body):
    """A box whose sides have these lengths along x, y and z."""

    def __init__(self, x: Number, y: Number, z: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(box=Body(sides=(x, y, z)), **placing)


class Cylinder(Body):
    """A circular cylinder with flat ends."""

    def __init__(self, length: Number, diameter: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(cylinder=Body(length=length, diameter=diameter), **placing)


class Capsule(Body):
    """A rod whose length includes its two hemispheres."""

    def __init__(self, length: Number, diameter: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(capsule=Body(length=length, diameter=diameter), **placing)


class Prism(Body):
    """A regular prism round its axis, with one side facing +x."""

    def __init__(self, sides: int, edge: Number, length: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(prism=Body(sides=sides, edge=edge, length=length), **placing)


class Polygon(Body):
    """A polygon whose corners are rows of x and y, extruded along z from -length/2 to length/2."""

    def __init__(self, corners: ArrayLike | Sequence[Numbers], length: Number, **placing: Unpack[Placing]) -> None:
        super().__init__(polygon=Body(corners=corners, length=length), **placing)


class Shape(Body):
    """Anything else that `shape` takes, as in `Shape("egg", 0.8, 0.2, size=0.1)` or `Shape("mesh", vertices, faces)`.

    `size` is its extent along x, which a mesh or a list of spheres has already. An array of cells, as in `Shape(mask)`,
    gets a smooth surface.
    """

    def __init__(
        self, *shape: Any, size: Number | None = None, seed: int | None = None, **placing: Unpack[Placing]
    ) -> None:
        if any(np.ndim(part) > 0 for part in shape):
            value = np.asarray(shape[0]) if len(shape) == 1 else list(shape)
            super().__init__(given=Given(value), size=size, **placing)
        else:
            super().__init__(shape=shape, size=size, seed=seed, **placing)


class Implicit(Body):
    """The region where a function of the arrays x, y and z, such as a signed distance, is not positive.

    The function is sampled at about `samples**3` points of the box from the corner `low` to the corner `high`, and is
    interpolated between them. The body is cut off at the faces of that box.
    """

    def __init__(
        self,
        function: Callable[[NDArray[Any], NDArray[Any], NDArray[Any]], ArrayLike],
        low: ArrayLike,
        high: ArrayLike,
        *,
        samples: int = 128,
        **placing: Unpack[Placing],
    ) -> None:
        first, last = (np.broadcast_to(np.asarray(corner, dtype=float), 3) for corner in (low, high))
        if not np.all((first < last) & np.isfinite(last - first)):
            raise ValueError("Implicit: each coordinate of low must be less than that of high")
        counts = np.ceil(samples * (last - first) / np.cbrt(np.prod(last - first)) - 1e-9).astype(int) + 1
        x, y, z = np.meshgrid(*map(np.linspace, first, last, counts), indexing="ij")
        values = np.asarray(function(x, y, z))
        if values.shape != x.shape or values.dtype.kind not in "iuf":
            raise TypeError("Implicit: the function must give a real number for each point, negative inside the body")
        scaled = np.asfortranarray(values / (last - first).max(), dtype=np.float32)
        super().__init__(given=Given(Samples(scaled, first.tolist(), last.tolist())), **placing)


@dataclass(frozen=True, eq=False)
class Samples:
    values: NDArray[np.float32] = field(repr=False)
    low: list[float]
    high: list[float]


@dataclass(frozen=True, eq=False)
class Given:
    """Arrays, which go beside the scene's text."""

    value: Any = field(repr=False)


class Scene:
    """A body as the text of a scene file, with what that text refers to by number or by name."""

    def __init__(self, body: Body) -> None:
        self.given: list[Given] = []
        self.materials: list[Any] = []
        self.variables: list[Vary] = []
        self.numbered = 0  # the entries of m that come before those materials
        self._domains: list[dict[str, Any]] = []  # entries whose numbers still count from the first of the materials
        bodies = self._plain(body, is_stencil=False)
        for entry in self._domains:
            entry["domain"] = [self.numbered + number for number in entry["domain"]]
        self.text = json.dumps({"version": 1, "bodies": [bodies]}, ensure_ascii=False)

    def _plain(self, value: Any, is_stencil: bool) -> Any:
        if isinstance(value, Body):
            return self._entry_of(dict(value._entry), is_stencil)
        if isinstance(value, Given):
            return _place_in(self.given, value)
        if isinstance(value, Vary):
            self.variables.append(value)
            return f"${value.name}"
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        if isinstance(value, np.ndarray | np.generic):
            return self._plain(value.tolist(), is_stencil)
        if isinstance(value, Iterable):
            return [self._plain(part, is_stencil) for part in value]
        if not isinstance(value, int | float):
            raise TypeError(f"a body cannot take {value!r} for a number")
        return value

    def _entry_of(self, entry: dict[str, Any], is_stencil: bool) -> dict[str, Any]:
        materials = [*entry.pop("materials", []), *([entry.pop("material")] if "material" in entry else [])]
        if materials and "domain" in entry:
            raise TypeError("a body takes either a material or a domain")
        plain = {key: self._plain(part, is_stencil or key in ("subtract", "intersect")) for key, part in entry.items()}
        if is_stencil:
            return plain | {"domain": 1} if materials else plain
        if materials:
            plain["domain"] = [_place_in(self.materials, material) + 1 for material in materials]
            self._domains.append(plain)
        elif "domain" in entry or entry.keys() & _KINDS:
            self.numbered = max(self.numbered, int(np.max(entry.get("domain", 1))))
        return plain


_KINDS = {"sphere", "ellipsoid", "box", "cylinder", "capsule", "prism", "polygon", "shape", "given"}


def _place_in(known: list[Any], item: Any) -> int:
    """Appends it if it is new. Arrays and functions are the same only if they are one object."""
    for place, other in enumerate(known):
        if other is item or (type(other) is type(item) and _is_equal(other, item)):
            return place
    known.append(item)
    return len(known) - 1


def _is_equal(one: Any, other: Any) -> bool:
    try:
        return (one == other) is True
    except ValueError:  # a list of arrays
        return False
