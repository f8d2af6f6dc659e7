"""Writes DDSCAT's input files for the tests."""

# A heading is an empty name. Each item is a line, and may be changed by its name.
ITEMS = [
    ("title", "'a test'"),
    *[("", ""), ("torque", "'NOTORQ'"), ("solver", "'PBCGS2'"), ("fft", "'GPFAFT'"), ("pol", "'GKDLDR'")],
    *[("dump", "'NOTBIN'"), ("", ""), ("room", "9 9 9")],
    *[("", ""), ("target", "'ELLIPSOID'"), ("shape", "4 5 6"), ("ncomp", None), ("tables", None)],
    *[("", ""), ("nrfld", "0"), ("margins", "0 0 0 0 0 0")],
    *[("", ""), ("tol", "1e-7"), ("", ""), ("mxiter", "300"), ("", ""), ("gamma", "1e-2"), ("", ""), ("etasca", "0.5")],
    *[("", ""), ("waves", "0.6 0.6 1 'LIN'"), ("", ""), ("ambient", "1.0"), ("", ""), ("radii", "0.08 0.08 1 'LIN'")],
    *[("", ""), ("e01", "(0,0) (1,0) (0,0)"), ("iorth", "2"), ("", ""), ("iwrksc", "1")],
    *[("", ""), ("beta", "0 0 1"), ("theta", "0 0 1"), ("phi", "0 0 1"), ("", ""), ("restart", "0 0 0")],
    *[("", ""), ("nsmelts", "6"), ("elements", "11 12 21 33 34 44")],
    *[("", ""), ("frame", "'LFRAME'"), ("rows", "1"), ("row", "0 0 180 30")],
]


def write_input(folder, indices=(1.5 + 0.1j,), without=(), **changes):
    """Returns the line of each item. `without` names items to leave out, with the heading above each."""
    folder.mkdir(exist_ok=True)
    for number, m in enumerate(indices):
        rows = "".join(f"{wavelength} {m.real} {m.imag}\n" for wavelength in (0.01, 1, 100))
        (folder / f"m{number}").write_text(f"a material\n1 2 3 0 0\nwavelength n k\n{rows}")
    changes = {"ncomp": len(indices), "tables": "\n".join(f"'m{i}'" for i in range(len(indices)))} | changes
    assert set(changes) <= {name for name, _ in ITEMS}
    lines, places = [], {}
    for i, (name, text) in enumerate(ITEMS):
        if (name or ITEMS[i + 1][0]) not in without:
            places[name] = len(lines) + 1
            lines += f"{changes.get(name, text)} = {name}".split("\n") if name else ["'**** a heading ****'"]
    (folder / "ddscat.par").write_text("\n".join(lines) + "\n")
    return places


def sites_text(rows):
    """A shape.dat."""
    numbered = "".join(f"{i} {' '.join(map(str, row))}\n" for i, row in enumerate(rows))
    return f"sites\n{len(rows)}\n1 0 0\n0 1 0\n1 1 1\n0 0 0\ncolumns\n{numbered}"
