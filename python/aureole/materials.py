"""Materials by name, and their mixtures. The library evaluates them."""

import os
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aureole import _core
from aureole.keywords import Vary


@dataclass(frozen=True)
class NamedMaterial:
    """A material that `solve` takes. Call it with vacuum wavelengths in um to get its refractive index."""

    words: tuple[str | float | Vary, ...]

    def __call__(self, wavelength: ArrayLike) -> NDArray[np.complex128]:
        if any(isinstance(word, Vary) for word in self.words):
            raise ValueError("a material with a variable in it has no one index")
        wavelengths = np.asarray(wavelength, dtype=float)
        indices = _core.material_indices([os.fsencode(str(word)) for word in self.words], wavelengths.ravel().tolist())
        return np.array(indices, dtype=np.complex128).reshape(wavelengths.shape)[()]


Ingredient: TypeAlias = NamedMaterial | str | os.PathLike[str] | complex | Vary


def material(name: str | os.PathLike[str], temperature: float | Vary | None = None) -> NamedMaterial:
    """A built-in material such as "Au", a page of refractiveindex.info such as "main/Au/Johnson", or a file.

    Water and ice take a temperature in K, which limits them to microwaves.
    """
    return NamedMaterial((os.fspath(name),) if temperature is None else (os.fspath(name), temperature, "K"))


def maxwell_garnett(host: Ingredient, inclusion: Ingredient, fraction: float | Vary) -> NamedMaterial:
    """A mixture in which small, separate spheres of the inclusion take up this fraction of the volume."""
    return NamedMaterial(("maxwell_garnett", *_words_of(host), *_words_of(inclusion), fraction))


def bruggeman(first: Ingredient, second: Ingredient, fraction: float | Vary) -> NamedMaterial:
    """A mixture of grains of two materials, of which the second takes up this fraction of the volume."""
    return NamedMaterial(("bruggeman", *_words_of(first), *_words_of(second), fraction))


def _words_of(part: Ingredient) -> tuple[str | float | Vary, ...]:
    if isinstance(part, NamedMaterial):
        return part.words
    if isinstance(part, Vary):
        return (part,)
    if isinstance(part, str | os.PathLike):
        return (os.fspath(part),)
    if not isinstance(part, int | float | complex | np.number):
        raise TypeError(f"a mixture takes names, files, numbers and other mixtures, not {part!r}")
    index = complex(part)
    return (f"{index.real!r}{index.imag:+}i",)
