"""The command `python -m aureole.plot`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from aureole.plot import figures, save


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m aureole.plot", description="Draw whatever a run folder holds, aureole's or ADDA's."
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="the folder for the pictures (default: FOLDER/plots)")
    parser.add_argument("--format", default="png", choices=("png", "pdf", "svg", "eps"), help="default: png")
    parser.add_argument("--dpi", type=int, default=300, help="dots per inch (default: 300)")
    parser.add_argument("--unit", default="µm", help="the unit that the run's lengths were given in (default: µm)")
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="NAME",
        help="the pictures wanted, such as spectrum, or any scalars of a sweep, such as Qext_X",
    )
    parser.add_argument("--sheet", action="store_true", help="put all the pictures on one sheet, named overview")
    options = parser.parse_args(arguments)
    if not 20 <= options.dpi <= 2400:
        parser.error("--dpi must be from 20 to 2400")
    try:
        pictures = figures(options.folder, unit=options.unit, only=options.only, sheet=options.sheet)
        if not pictures:
            raise ValueError(f"{options.folder} holds nothing to draw")
        paths = save(pictures, options.output or options.folder / "plots", options.format, options.dpi)
    except (OSError, ValueError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    print(*paths, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
