"""How a result shows itself in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from aureole.variables import ERROR, POLARIZATIONS, stem_of

if TYPE_CHECKING:
    from aureole.result import Result


def number_text(result: "Result", name: str) -> str:
    """A scalar or a vector, with its error if it has one."""

    def text(values: object, digits: int) -> str:
        words = [f"{value:.{digits}g}" for value in np.atleast_1d(np.asarray(values))]
        return words[0] if len(words) == 1 else f"({', '.join(words)})"

    return text(result[name], 6) + (f" ± {text(result[name + ERROR], 2)}" if name + ERROR in result else "")


def html_of(result: "Result") -> str:
    """A row for each quantity, and a column for each polarization. An array shows its axes in place of its numbers."""

    def cell(name: str) -> str:
        if name not in result.variables:
            return ""
        axes, values, *_ = result.variables[name]
        if axes in ((), ("component",)):
            return number_text(result, name)
        if axes == (name,):
            return f"{len(values)} from {values[0]:.6g} to {values[-1]:.6g}"
        return " × ".join(f"{axis}: {size}" for axis, size in zip(axes, values.shape, strict=True))

    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag} style='text-align:left'>{escape(text)}</{tag}>" for text in cells) + "</tr>"

    endings = ["", *(ending for ending in POLARIZATIONS if any(name.endswith(ending) for name in result))]
    shown = {
        stem_of(name): variable
        for name, variable in result.variables.items()
        if (variable.is_listed or stem_of(name) in ("Csca", "Qsca", "wavelength", "eq_rad"))
        and not name.endswith(ERROR)
        and name not in ("row", "column", "element")
    }
    rows = [row("th", ["", *(ending[1:] or "unpolarized" for ending in endings), "units", "meaning"])]
    for stem, variable in shown.items():
        units = "" if variable.units == "1" else variable.units
        rows.append(row("td", [stem, *(cell(stem + ending) for ending in endings), units, variable.meaning]))
    warnings = "".join(f"<p>Warning: {escape(text)}</p>" for text in result.warnings)
    return f"<div><p><b>{escape(repr(result)[1:-1])}</b></p>{warnings}<table>{''.join(rows)}</table></div>"
