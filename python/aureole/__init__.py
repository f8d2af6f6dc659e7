"""Light scattering by particles of any shape, with the discrete-dipole approximation."""

from aureole.folder import load
from aureole.result import Result, Table

__all__ = ["Result", "Table", "load"]
