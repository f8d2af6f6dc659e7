from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

class Error(RuntimeError): ...

class Outcome(TypedDict):
    record: str
    tables: dict[str, tuple[list[str], NDArray[np.float64]]]
    residuals: dict[str, NDArray[np.float64]]
    voxels: NDArray[np.int32]
    t_matrix: NDArray[np.complex128]

class Solver:
    def solve(
        self, options: list[list[bytes]], domains: NDArray[np.int32] | None, indices: NDArray[np.complex128] | None
    ) -> Outcome: ...
    def progress(self) -> float: ...
    def set_cancelled(self, cancelled: bool, /) -> None: ...

def version() -> str: ...
