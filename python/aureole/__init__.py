"""Light scattering by particles of any shape, with the discrete-dipole approximation."""

from aureole._core import Error, version
from aureole.folder import load
from aureole.result import Result, Table
from aureole.result_files import FormatError
from aureole.solver import NotConvergedError, RunWarning, Solver, solve

__all__ = ["Error", "FormatError", "NotConvergedError", "Result", "RunWarning", "Solver", "Table", "load", "solve"]
__version__ = version()
