"""The keywords of `solve`: their names, their types, and their help, which is that of the command's options."""

from __future__ import annotations

import difflib
import inspect
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aureole import _core

if TYPE_CHECKING:
    from aureole.bodies import Body


@dataclass(frozen=True)
class Vary:
    """A variable of a sweep; see `vary`."""

    name: str
    values: tuple[float, ...]


def vary(name: str, values: ArrayLike) -> Vary:
    """Stands for any number among the keywords of `solve`, which then runs through these values.

        solve(eq_rad=0.04, beam="dipole", beam_center=(0, 0, vary("h", [0.05, 0.06, 0.08])))

    Each variable gives the results an axis of its name. One variable may stand in several places.
    """
    numbers = np.asarray(values)
    if numbers.ndim != 1 or numbers.size == 0 or numbers.dtype.kind not in "iuf":
        raise TypeError(f"vary({name!r}) takes a list of real numbers; Index(n, k) varies the parts of a complex index")
    return Vary(name, tuple(numbers.tolist()))


@dataclass(frozen=True)
class Index:
    """The refractive index n + ik, for where either part is a variable: `m=Index(1.5, vary("k", [0, 0.1]))`."""

    n: float | Vary
    k: float | Vary = 0.0


Number: TypeAlias = float | Vary
Whole: TypeAlias = int  # within Options, int is the name of a keyword
Count: TypeAlias = int | Vary
File: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = NDArray[Any]
Numbers: TypeAlias = Sequence[Number] | Array
Arguments: TypeAlias = Sequence[Any]  # a name, and what it takes
Range: TypeAlias = tuple[float, float, int] | tuple[float, float, int, str]
Material: TypeAlias = complex | Vary | Index | File | Array | Callable[[float], Any]


class Options(TypedDict, total=False):
    """The keywords of `solve`, as a type for annotations. `help(aureole.solve)` explains them all."""

    # The particle
    shape: str | Arguments | Array | Body | None
    coat: Number | Arguments | None
    rotate: Numbers | None
    m: Material | Sequence[Material | Arguments] | None
    m_file: Material | Sequence[Material | Arguments] | None
    anisotr: bool | None
    eps_tensor: File | Array | Sequence[Any] | None
    size: Number | Numbers | None
    size_range: Range | None
    eq_rad: Number | Numbers | None
    eq_rad_range: Range | None
    size_dist: Arguments | None
    mixture: Sequence[Arguments] | None
    realizations: Whole | None
    grid: Count | Sequence[Count] | None
    dpl: Number | None
    jagged: Count | None
    period: Number | Numbers | None
    lattice: Numbers | None
    rect_dip: Numbers | None
    no_vol_cor: bool | None
    granul: Numbers | None
    seed: Count | None
    sym: str | None
    save_geom: bool | File | None
    sg_format: str | None
    store_grans: bool | None
    # The light and the surroundings
    wavelength: Number | Numbers | None
    wavelength_range: Range | None
    mhost: Material | Arguments | None
    prop: Numbers | None
    incidence: Number | Numbers | None
    beam: str | Arguments | None
    polarization: Sequence[complex | Vary] | Array | None
    beam_center: Numbers | None
    scan: Arguments | None
    power: Number | None
    orient: str | Numbers | Arguments | None
    surf: Sequence[complex | Vary | Index | str] | None
    substrate: Material | Arguments | None
    layers: Sequence[Sequence[Number | Material]] | None
    int_surf: str | None
    # The formulation and the solver
    scheme: str | None
    boundary: str | None
    refine: bool | Number | str | None
    pol: str | Arguments | None
    int: str | Arguments | None
    scat: str | None
    iter: str | None
    eps: Number | None
    maxiter: Count | None
    init_field: str | Arguments | None
    precision: str | None
    precond: str | None
    opt: str | None
    recalc_resid: bool | None
    # The results
    scat_matr: str | None
    ntheta: Whole | None
    elevation: float | Sequence[float] | Array | None
    elevation_range: Range | None
    yz: bool | None
    scat_plane: bool | None
    store_scat_grid: bool | None
    phi_integr: Whole | None
    scat_grid_inp: File | None
    expansion: bool | None
    export: str | Arguments | None
    Csca: bool | None
    vec: bool | None
    asym: bool | None
    alldir_inp: File | None
    collect: Arguments | None
    image: Arguments | None
    defocus: float | Sequence[float] | Array | None
    defocus_range: Range | None
    Cpr: bool | None
    derived: bool | None
    density: float | Sequence[float] | Array | None
    by_domain: bool | None
    geometry: bool | None
    gradient: Arguments | None
    multipoles: bool | Whole | None
    store_tmatrix: bool | Whole | None
    mie: bool | None
    torque: bool | None
    near_field: Arguments | None
    store_force: bool | None
    store_beam: bool | None
    store_int_field: bool | None
    store_dip_pol: bool | None
    # Running
    sweep: Arguments | None
    part: Sequence[Whole] | None
    dir: File | None
    netcdf: bool | None
    prognosis: bool | Whole | None
    chpoint: float | str | None
    chp_type: str | None
    chp_dir: File | None
    chp_load: bool | None
    backend: str | None
    gpu: Whole | None
    threads: Whole | None
    fft: str | None
    isa: str | None
    timing: str | None


OPTION_TABLE = _core.option_table()
# These concern the terminal, MPI, numbered folders or ADDA's scripts, none of which a call has.
COMMAND_LINE_ONLY = ("h", "V", "verbose", "quiet", "so_buf", "test", "no_mpi", "exchange", "no_reduced_fft", "ddscat")
COMBINE_ONLY = ("combine", "shares")  # the function `combine` has these
_OPTION_NAMES = {"wavelength": "lambda", "wavelength_range": "lambda_range"}  # lambda is a word of the language
_KEYWORDS = {option: keyword for keyword, option in _OPTION_NAMES.items()}

_PYTHON_HELP = {  # where Python takes more than the option does, or takes it in another form
    "shape": 'The particle: a name, or a name and its arguments, such as ("coated", 0.5), which are relative to its '
    'size along x. It may also be ("spheres", rows of x, y, z, the radius and perhaps a domain), ("mesh", triangles), '
    '("mesh", vertices, faces), or an array of domains, indexed [x, y, z], with 0 or False for empty cells. An '
    "array of floats gives the part of each cell that one material fills. Or it is a Body, such as "
    'Capsule(0.075, 0.025, material="Au").coated(0.005, "SiO2"); see help(aureole.bodies).',
    "m": "The material, or a list with one for each domain. Each is a refractive index, whose positive imaginary part "
    'absorbs; a name such as "Au"; what `material`, `maxwell_garnett` or `bruggeman` gives; '
    "a file of optical constants, perhaps with its unit; a table with rows of the wavelength and the index, "
    "or of the wavelength, n and k; or a function of the wavelength. It may also be an array with an index for each "
    "cell, whose cells are empty where they have the host's index. Default: 1.5.",
    "eps_tensor": "In place of m: a permittivity tensor, as a 3 x 3 array in its body's own axes; a list with one for "
    "each domain; a file of them; or an array indexed [x, y, z, row, column], whose cells are empty where they have "
    "the host's permittivity.",
    "m_file": "Another name for m.",
    "mhost": "The transparent medium around the particle, in any form of a material. Wavelengths are then in vacuum, "
    "and all refractive indices absolute.",
    "polarization": "Also solve for this mixture (x, y) of the X and Y polarizations, whose results end in _P. "
    "Circular light of positive helicity is (1, 1j).",
    "surf": '(h, index): a substrate at the depth h below the particle\'s centre. The index "inf" makes it a mirror.',
    "size_dist": "In place of eq_rad, a distribution of the number of particles over that radius: "
    '("lognormal", median, sigma_g), ("gamma", r_eff, v_eff), ("power", exponent, min, max), or ("table", a file or '
    "rows of the radius and the number). The first two may end in a least and a greatest radius. Results are means "
    "for one particle.",
    "mixture": 'In place of shape, a list of shapes, each after its share of the particles: [(3, "prism", 6, 2), '
    '(7, "sphere")]. Results are means for one particle, with the scatter of each number.',
    "substrate": 'A material, or (material, gap): a substrate under the particle, which touches it by default. "inf" '
    "makes it a mirror.",
    "period": "Repeat the particle without end: a period along x, or (x, y) with 0 for none. Two periods give R, T, A "
    "and the arrays order_*. Cross sections are for one cell.",
    "layers": "Films on the substrate, from the top down: a list of (thickness, material).",
    "orient": 'The Euler angles (alpha, beta, gamma) of the particle in degrees (z-y-z); "avg" for random orientation; '
    '("avg", file) for the rule in a file; or ("list", rows or a file) for the mean over rows of the three angles and '
    'perhaps a weight. ("horizontal", spread) lays the body flat, and ("spin", spread, tilt) turns it about its z '
    "axis, with Gaussian tilts; these give radar quantities and polarized extinction at each elevation.",
    "near_field": 'The total E and H at points in the particle\'s frame: ("plane", axis, at, half_width, count), '
    '("box", then min, max and count for x, y and z), or ("points", rows or a file).',
    "scan": 'Also move the beam or the dipole through these places in the laboratory: ("plane", axis, at, half_width, '
    'count), ("box", then min, max and count for x, y and z), or ("points", rows or a file). The results begin with '
    "scan_. With power, a plane or a box also gives trap_center and stiffness.",
    "sweep": "A variable that the text @name stands for, as on the command line. `vary` does the same, for any number "
    "of variables.",
    "gradient": 'Derivatives of scalar results, found with the results themselves: ("Cext", "wrt", "size") gives '
    "dCext_dsize. `Result.gradient` finds these and others afterwards.",
    "dir": "A folder for the files that the command would write. Default: none.",
    "save_geom": "Give the voxels, as `voxels` of the result and with dir as a file, whose name this may be.",
}


def nearest(word: str, known: Iterable[str]) -> str:
    """A suggestion to end a message with, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    found = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[found[0]]}?" if found else ""


def option_of(keyword: str) -> str:
    option = _OPTION_NAMES.get(keyword, keyword)
    if option in ("h", "V", "verbose"):
        raise _core.Error(f"{keyword} is for the command line")
    if option not in OPTION_TABLE:
        hint = nearest(keyword, Options.__annotations__) or "; help(aureole.solve) lists them"
        raise _core.Error(f"unknown keyword {keyword!r}{hint}")
    return option


def in_keywords(text: str, spelling: Mapping[str, str] | None = None) -> str:
    """A message with a keyword in the place of each -option, as this call spelt it. Quoted text stays as it is."""

    def keyword(found: re.Match[str]) -> str:
        option = found[1]
        return {**_KEYWORDS, **(spelling or {})}.get(option, option) if option in OPTION_TABLE else found[0]

    return re.sub(r"(?<!\w)'[^']*'|(?<![^\s(])-([A-Za-z]\w*)(?![\w/-]|\.\w)", keyword, text)


def declare_keywords(function: Callable[..., Any]) -> None:
    """Spells out the **options of a function, for help() and for the completion of notebooks."""
    signature = inspect.signature(function)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    paragraphs = [inspect.cleandoc(function.__doc__ or ""), "", "Parameters", "----------"]
    for keyword, annotation in Options.__annotations__.items():
        kind = annotation.__forward_arg__.replace("Whole", "int")
        parameters.append(inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind))
        paragraphs.append(f"{keyword} : {kind.removesuffix(' | None')}\n{_help_of(keyword)}")
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    function.__doc__ = "\n".join(paragraphs)


def _help_of(keyword: str) -> str:
    usage, text, choices = OPTION_TABLE[option_of(keyword)]
    text = _PYTHON_HELP.get(keyword) or (f"{usage}: " if " " in usage else "") + in_keywords(text)
    if choices and keyword != "near_field":
        text += f" The names are {', '.join(choices)}."
    return textwrap.fill(text, 116, initial_indent="    ", subsequent_indent="    ")
