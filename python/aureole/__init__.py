"""Light scattering by particles of any shape, with the discrete-dipole approximation."""

import importlib
from types import ModuleType

from aureole._core import Error, version
from aureole.bodies import Body, Box, Capsule, Cylinder, Ellipsoid, Implicit, Polygon, Prism, Shape, Sphere, join
from aureole.folder import load
from aureole.gradients import Objective
from aureole.keywords import Index, Options, Vary, vary
from aureole.materials import NamedMaterial, bruggeman, material, maxwell_garnett
from aureole.result import Result
from aureole.result_files import FormatError
from aureole.solver import NotConvergedError, RunWarning, Solver, combine, solve
from aureole.table import Table
from aureole.variables import Variable

__all__ = [
    "Body",
    "Box",
    "Capsule",
    "Cylinder",
    "Ellipsoid",
    "Error",
    "FormatError",
    "Implicit",
    "Index",
    "NamedMaterial",
    "NotConvergedError",
    "Objective",
    "Options",
    "Polygon",
    "Prism",
    "Result",
    "RunWarning",
    "Shape",
    "Solver",
    "Sphere",
    "Table",
    "Variable",
    "Vary",
    "bruggeman",
    "combine",
    "join",
    "load",
    "material",
    "maxwell_garnett",
    "solve",
    "vary",
]
__version__ = version()


def __getattr__(name: str) -> ModuleType:
    """Matplotlib takes longer to import than a small solve takes, so `aureole.plot` is imported on first use. So is
    `aureole.torch`, whose PyTorch is optional.
    """
    if name in ("plot", "torch"):
        return importlib.import_module(f"aureole.{name}")
    raise AttributeError(f"module 'aureole' has no attribute {name!r}")
