"""Fits the built-in materials to measured optical constants, and prints the tables of doc/materials.md.

    scripts/fit_materials.py DATABASE

DATABASE is the folder `database` of refractiveindex.info. This writes src/physics/material_fits.cpp.
"""

import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import yaml  # type: ignore[import-untyped]
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline, PchipInterpolator  # type: ignore[import-untyped]
from scipy.optimize import least_squares  # type: ignore[import-untyped]

Numbers: TypeAlias = NDArray[Any]

TARGET = Path(__file__).resolve().parent.parent / "src" / "physics" / "material_fits.cpp"
EV_TIMES_UM = 1.239841984
MOST_POLES, MOST_KNOTS = 7, 90
LOSS_WEIGHT = 0.2  # of the relative error in Im eps, which sets a resonance's width, beside that in eps


@dataclass(frozen=True)
class Page:
    path: str
    shortest: float = 0
    longest: float = np.inf
    parts: str = "nk"

    def blocks(self) -> Any:
        return yaml.safe_load((Path(sys.argv[1]) / "data" / f"{self.path}.yml").read_text())["DATA"]

    def points(self, part: str) -> Numbers:
        """Rows of the wavelength and n or k."""
        rows: Numbers = np.empty((0, 2))
        for block in self.blocks() if part in self.parts else []:
            kind, columns = block["type"].split()
            if kind == "tabulated" and part in columns:
                rows = np.loadtxt(block["data"].splitlines())[:, [0, 1 + columns.index(part)]]
            elif kind == "formula" and part == "n":
                shortest, longest = map(float, block["wavelength_range"].split())
                x = np.geomspace(shortest, longest, 100)
                rows = np.column_stack([x, sellmeier(int(columns), block["coefficients"], x)])
        return rows[(rows[:, 0] >= self.shortest) & (rows[:, 0] <= self.longest)]


def sellmeier(number: int, coefficients: str, x: Numbers) -> Any:
    c = np.array(coefficients.split(), dtype=float)
    power = {1: 2, 2: 1}[number]
    return np.sqrt(1 + c[0] + sum(b * x**2 / (x**2 - pole**power) for b, pole in c[1:].reshape(-1, 2)))


def main_page(name: str, shortest: float = 0, longest: float = np.inf, parts: str = "nk") -> Page:
    book, page = name.split("/")
    return Page(f"main/{book}/nk/{page}", shortest, longest, parts)


def joined(pages: list[Page], part: str) -> Numbers:
    rows = np.concatenate([page.points(part) for page in pages])
    return rows[np.unique(rows[:, 0], return_index=True)[1]].T


def rms(values: Numbers) -> float:
    return float(np.sqrt(np.mean(np.abs(values) ** 2)))


def rounded(values: Numbers) -> Numbers:
    return np.array([float(f"{value:.6g}") for value in np.ravel(values)])


@dataclass
class Fit:
    form: str
    shortest: float
    longest: float
    numbers: Numbers
    loss_numbers: Numbers
    remark: str


def pole_terms(poles: Numbers, energy: Numbers) -> Numbers:
    """The columns that eps_inf, and each pole's a and b, multiply in eps. The first pole, Drude's, has no b."""
    columns = [np.ones_like(energy) + 0j, -1 / (energy * (energy + 1j * poles[0]))]
    for centre, width in poles[1:].reshape(-1, 2):
        denominator = centre**2 - energy * (energy + 1j * width)
        columns += [1 / denominator, -1j * energy / denominator]
    return np.column_stack(columns)


def fit_poles(pages: list[Page]) -> Fit:
    """Adds one pole at a time, from the best of several starts. The residues follow by linear least squares."""
    (x, n), (_, k) = joined(pages, "n"), joined(pages, "k")
    # Evenly spaced points keep the fit from swinging where rows are sparse, and dense tables from outweighing others.
    # The first source has most of them, and is the one that the fit is scored on.
    first_ends = pages[0].points("n")[:, 0].max()
    even = np.linspace(np.log(x[0]), np.log(first_ends), 150)
    even = np.append(even, np.arange(np.log(x[-1]), even[-1], -0.1))
    energy, eps = EV_TIMES_UM / np.exp(even), np.exp(PchipInterpolator(np.log(x), np.log([n, k]).T)(even)) @ [1, 1j]
    eps = eps**2

    def rows(values: Numbers) -> Numbers:
        relative = values / np.abs(eps)
        return np.concatenate([relative.real, relative.imag, LOSS_WEIGHT * values.imag / eps.imag], axis=-1)

    def solve(logarithms: Numbers) -> tuple[Numbers, Numbers]:
        terms = pole_terms(np.exp(logarithms), energy)
        matrix = rows(terms.T).T
        norms = np.linalg.norm(matrix, axis=0)
        # A little regularisation keeps poles from cancelling each other with huge residues.
        matrix = np.vstack([matrix / norms, 1e-3 * np.eye(len(norms))])
        target = np.concatenate([rows(eps), np.zeros(len(norms))])
        residues = np.linalg.lstsq(matrix, target)[0]
        return residues / norms, matrix @ residues - target

    def improved(start: Numbers) -> Any:
        # A pole no narrower than this cannot hide between two rows of a table.
        low = np.log([1e-3] + [1e-2, 0.12] * (len(start) // 2))
        return least_squares(lambda p: solve(p)[1], np.maximum(start, low + 1e-6), bounds=(low, 4), max_nfev=25)

    def is_passive(logarithms: Numbers) -> Any:
        dense = np.geomspace(energy.min(), energy.max(), 3000)
        return np.all((pole_terms(np.exp(logarithms), dense) @ solve(logarithms)[0]).imag > 0)

    best = last = improved(np.log([0.05]))
    for _ in range(MOST_POLES):
        centres = np.geomspace(max(energy.min(), 0.3), 1.3 * energy.max(), 24)
        starts = [np.append(last.x, np.log([at, share * at])) for at in centres for share in (0.07, 0.2, 0.6)]
        starts.sort(key=lambda start: rms(solve(start)[1]))
        last = min(map(improved, starts[:4]), key=lambda result: result.cost)
        if last.cost < 0.9 * best.cost and is_passive(last.x):
            best = last
        if rms(best.fun) < 0.002:
            break
    poles, residues = rounded(np.exp(best.x)), rounded(solve(best.x)[0])
    x_first, n, k = (part[x <= first_ends] for part in (x, n, k))
    fitted = pole_terms(poles, EV_TIMES_UM / x_first) @ residues
    error, loss_error = np.sqrt(fitted) / (n + 1j * k) - 1, fitted.imag / (2 * n * k) - 1
    numbers = [residues[0], residues[1], 0, 0, poles[0]]
    numbers += np.column_stack([residues[2:].reshape(-1, 2), poles[1:].reshape(-1, 2)]).ravel().tolist()
    remark = f"{len(poles) // 2 + 1} poles | {100 * rms(error):.2g}% | {100 * rms(loss_error):.2g}%"
    return Fit("poles", x[0], x[-1], np.array(numbers), np.empty(0), remark)


def fit_spline(x: Numbers, values: Numbers, tolerance: Callable[[Numbers], Numbers]) -> tuple[Numbers, Numbers]:
    """A natural cubic spline of ln(value) over ln(x), with knots added where it errs most: its knots, and its fit."""
    u, y = np.log(x), np.log(values)
    # Points between the data keep it from swinging where they are sparse.
    everywhere = np.unique(np.concatenate([u, (u[1:] + u[:-1]) / 2, np.linspace(u[0], u[-1], 300)]))
    target, allowed = PchipInterpolator(u, y)(everywhere), tolerance(np.exp(everywhere))
    knots = np.array([u[0], u[-1]])
    while True:
        basis = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(everywhere)
        heights = np.linalg.lstsq(basis / allowed[:, None], target / allowed)[0]
        excess = (basis @ heights - target) / allowed
        if np.abs(excess).max() < 1 or len(knots) == MOST_KNOTS:
            break
        interval = np.clip(np.searchsorted(knots, everywhere) - 1, 0, len(knots) - 2)
        sums = np.bincount(interval, excess**4, len(knots) - 1) * (np.bincount(interval, None, len(knots) - 1) > 3)
        if not sums.any():
            break
        knots = np.sort(np.append(knots, np.median(everywhere[interval == sums.argmax()])))
    pairs = rounded(np.exp(np.column_stack([knots, heights])))
    return pairs, np.exp(CubicSpline(*np.log(pairs.reshape(-1, 2)).T, bc_type="natural")(u))


def fit_splines(pages: list[Page], precise: tuple[float, float] = (0, 0)) -> Fit:
    """Between the wavelengths `precise`, n is followed a hundred times as closely."""
    (x, n), (xk, k) = joined(pages, "n"), joined(pages, "k")
    count = np.argmin(np.append(k, 0) > 0)  # it is clear from the first zero on
    xk, k = xk[:count], k[:count]
    n_pairs, n_fit = fit_spline(x, n, lambda at: np.where((precise[0] < at) & (at < precise[1]), 1e-4, 1e-2))
    k_pairs, k_fit = fit_spline(xk, k, lambda at: np.where(np.interp(at, xk, k) > 0.1, 0.04, 0.15))
    remark = f"{len(n_pairs) // 2} + {len(k_pairs) // 2} knots | {100 * rms(n_fit / n - 1):.2f}% | "
    return Fit("splines", max(x[0], xk[0]), x[-1], n_pairs, k_pairs, f"{remark}{100 * rms(np.log(k_fit / k)):.1f}%")


def published(pages: list[Page]) -> Fit:
    """The page's own formula: its number, and then its coefficients."""
    (page,) = pages
    block = page.blocks()[0]
    shortest, longest = map(float, block["wavelength_range"].split())
    numbers = np.array([block["type"].split()[1], *block["coefficients"].split()], dtype=float)
    return Fit("formula", max(shortest, page.shortest), min(longest, page.longest), numbers, np.empty(0), "")


def water(pages: list[Page]) -> Fit:
    return fit_splines(pages, precise=(0.2, 1.1))


def ice(pages: list[Page]) -> Fit:
    return fit_splines(pages, precise=(0.3, 1.4))


JC72, JC74 = "Johnson and Christy 1972", "Johnson and Christy 1974"
PMMA, STYRENE = "organic/(C5H8O2)n - poly(methyl methacrylate)", "organic/(C8H8)n - polystyrene"
# fmt: off
MATERIALS: list[tuple[str, Callable[[list[Page]], Fit], str, list[Page]]] = [  # names, method, source, pages
    ("Ag silver", fit_poles, f"{JC72}; from 5 um Yang et al. 2015", [main_page("Ag/Johnson"), main_page("Ag/Yang", 5)]),
    ("Al aluminium aluminum", fit_poles, "Rakic 1995", [main_page("Al/Rakic", 0.1, 25)]),
    ("Au gold", fit_poles, f"{JC72}; from 5 um Olmon et al. 2012",
     [main_page("Au/Johnson"), main_page("Au/Olmon-ev", 5)]),
    ("Co cobalt", fit_poles, JC74, [main_page("Co/Johnson")]),
    ("Cr chromium", fit_poles, JC74, [main_page("Cr/Johnson")]),
    ("Cu copper", fit_poles, f"{JC72}; from 5 um Ordal et al. 1985",
     [main_page("Cu/Johnson"), main_page("Cu/Ordal", 5, 25)]),
    ("Fe iron", fit_poles, JC74, [main_page("Fe/Johnson")]),
    ("Mg magnesium", fit_poles, "Palm et al. 2018", [main_page("Mg/Palm")]),
    ("Ni nickel", fit_poles, JC74, [main_page("Ni/Johnson")]),
    ("Pd palladium", fit_poles, JC74, [main_page("Pd/Johnson")]),
    ("Pt platinum", fit_poles, "Tselin et al. 2024", [main_page("Pt/Tselin")]),
    ("Ti titanium", fit_poles, JC74, [main_page("Ti/Johnson")]),
    ("W tungsten", fit_poles, "Weaver et al. 1975", [main_page("W/Weaver", 0.2)]),
    ("TiN", fit_poles, "Pfluger et al. 1984", [main_page("TiN/Pfluger", 0.15)]),
    ("ITO", fit_splines, "Minenkov et al. 2024, on glass", [Page("other/mixed crystals/In2O3-SnO2/nk/Minenkov-glass")]),
    ("Si silicon", fit_splines, "Green 2008; from 1.6 um Li 1980",
     [main_page("Si/Green-2008"), main_page("Si/Li-293K", 1.6)]),
    ("a-Si", fit_splines, "Pierce and Spicer 1972, amorphous", [main_page("Si/Pierce", 0.2)]),
    ("Ge germanium", fit_splines, "Nunley et al. 2016; from 3 um Li 1980",
     [main_page("Ge/Nunley"), main_page("Ge/Li-293K", 3, 14)]),
    ("GaAs", fit_splines, "Papatryfonos et al. 2021; from 2.5 um Skauli et al. 2003",
     [main_page("GaAs/Papatryfonos"), main_page("GaAs/Skauli", 2.5)]),
    ("GaP", fit_splines, "Khmelevskaia et al. 2021", [main_page("GaP/Khmelevskaia")]),
    ("InP", fit_splines, "Aspnes and Studna 1983", [main_page("InP/Aspnes")]),
    ("TiO2 titania", fit_splines, "Sarkar et al. 2019, a thin film", [main_page("TiO2/Sarkar")]),
    ("water H2O", water, "Segelstein 1981, at 25 C; n to 2.6 um from Daimon and Masumura 2007 and Hale and Querry 1973",
     [main_page("H2O/Daimon-24.0C", 0.2), main_page("H2O/Hale", 1.4, 2.6, "n"),
      main_page("H2O/Segelstein", 2.7, 1100, "n"), main_page("H2O/Segelstein", 0.199, 1100, "k")]),
    ("ice", ice, "Warren and Brandt 2008, at 266 K", [main_page("H2O/Warren-2008", 0.2, 500)]),
    ("glass soda-lime", published, "Rubin 1985", [Page("glass/misc/soda-lime/nk/Rubin-clear", 0.35, 2.5)]),
    ("BK7 N-BK7", published, "Schott's catalogue", [Page("specs/schott/optical/N-BK7")]),
    ("SF11 N-SF11", published, "Schott's catalogue", [Page("specs/schott/optical/N-SF11")]),
    ("SiO2 silica", published, "Malitson 1965, fused", [main_page("SiO2/Malitson")]),
    ("Al2O3 sapphire", published, "Malitson and Dodge 1972, ordinary ray", [main_page("Al2O3/Malitson-o")]),
    ("Si3N4", published, "Luke et al. 2015", [main_page("Si3N4/Luke")]),
    ("MgF2", published, "Dodge 1984, ordinary ray", [main_page("MgF2/Dodge-o")]),
    ("CaF2", published, "Malitson 1963", [main_page("CaF2/Malitson")]),
    ("NaCl", published, "Li 1976", [main_page("NaCl/Li", 0.2, 16)]),
    ("diamond", published, "Peter 1923", [main_page("C/Peter")]),
    ("PMMA", published, "Beadie et al. 2015", [Page(f"{PMMA}/nk/Beadie")]),
    ("polystyrene PS", published, "Sultanova et al. 2009", [Page(f"{STYRENE}/nk/Sultanova")]),
    ("ethanol", published, "Sani and Dell'Oro 2016", [Page("organic/C2H6O - ethanol/nk/Sani-formula", 0.25, 2)]),
]
# fmt: on


def array_text(name: str, numbers: Numbers) -> str:
    text = f"constexpr double {name}[] = {{{', '.join(f'{number:.12g}' for number in numbers)}}};"
    return textwrap.fill(text, 120, subsequent_indent="    ")


def main() -> None:
    arrays, records = [], []
    for names, how, source, pages in MATERIALS:
        fit = how(pages)
        name, *aliases = names.split()
        stem = name.lower().replace("-", "_")
        arrays.append(array_text(f"{stem}_numbers", fit.numbers))
        losses = f"{stem}_losses" if fit.loss_numbers.size else "{}"
        if fit.loss_numbers.size:
            arrays.append(array_text(losses, fit.loss_numbers))
        records.append(
            f'    {{"{names}", MaterialForm::{fit.form}, {fit.shortest:.6g}, {fit.longest:.6g}, {stem}_numbers, '
            f'{losses},\n     "{source}"}},'
        )
        shown = ", ".join(f"`{each}`" for each in [name, *aliases])
        print(f"| {shown} | {fit.shortest:.3g} to {fit.longest:.3g} | {source} | {fit.remark} |", flush=True)
    TARGET.write_text(
        "// Written by scripts/fit_materials.py, from data in refractiveindex.info's public-domain database.\n"
        '#include "physics/material_fits.hpp"\n\nnamespace aureole {\nnamespace {\n\n// clang-format off\n'
        + "\n".join(arrays)
        + "\n\nconstexpr MaterialFit all_fits[] = {\n"
        + "\n".join(records)
        + "\n};\n// clang-format on\n\n}  // namespace\n\n"
        "std::span<const MaterialFit> material_fits() { return all_fits; }\n\n}  // namespace aureole\n"
    )


if __name__ == "__main__":
    main()
