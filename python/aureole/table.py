"""The rows of a result file."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas

RealArray = NDArray[np.float64]
ComplexArray = NDArray[np.complex128]

SWEEP_STATUSES = ("ok", "unconverged", "failed")  # a status is the index of one of these


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of a result file. `columns` has their names and `values` the numbers; `table["s11"]` is one column."""

    columns: tuple[str, ...]
    values: RealArray

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or self.values.shape[1] != len(self.columns):
            raise ValueError(f"values of shape {self.values.shape} do not fit {len(self.columns)} columns")

    def __getitem__(self, column: str) -> RealArray:
        if column not in self.columns:
            raise KeyError(f"no column {column}; the table has {', '.join(self.columns)}")
        return self.values[:, self.columns.index(column)]

    def __contains__(self, column: object) -> bool:
        return column in self.columns

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Table of {len(self)} rows: {' '.join(self.columns)}>"

    def stack(self, *columns: str) -> RealArray:
        """These columns side by side."""
        return np.column_stack([self[column] for column in columns])

    def complex_stack(self, *names: str) -> ComplexArray:
        """Complex columns side by side: `Ex` stands for `Ex.r` + i `Ex.i`."""
        parts = self.stack(*(name + part for name in names for part in (".r", ".i")))
        return np.ascontiguousarray(parts, dtype=np.float64).view(np.complex128)

    def to_pandas(self) -> "pandas.DataFrame":
        """The same rows as a DataFrame."""
        import pandas

        return pandas.DataFrame(self.values, columns=list(self.columns))
