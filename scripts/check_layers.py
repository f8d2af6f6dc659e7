"""Check that each folder of src/ includes only those before it, and that MPI and OpenCL stay in their places."""

import re
import sys
from pathlib import Path

LAYERS = (
    "core parallel shapes physics linalg solvers matvec ocl observables model tuning system results gradients "
    "jobs io ddscat cli api"
).split()
CONFINED = {r"mpi\.h": "parallel/mpi_communicator.cpp", r"CL/|clFFT|clblast": "ocl/"}


def faults(source: Path) -> list[str]:
    found = []
    for path in sorted(source.rglob("*.[ch]pp")):
        name = path.relative_to(source)
        for header in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE):
            folder = header.split("/")[0]
            upward = folder in LAYERS and LAYERS.index(folder) > LAYERS.index(name.parts[0])
            astray = any(re.match(form, header) and not str(name).startswith(home) for form, home in CONFINED.items())
            if upward or astray:
                found.append(f"src/{name} must not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src")) or None)
