"""Prints doc/python.md, from the docstrings of the package.

Run `PYTHONPATH=build/python python scripts/python_reference.py > doc/python.md` after `make python`.
"""

import inspect
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import aureole
from aureole import compare, keywords, plot

HEADING = """# Python reference

This page is made from the package's docstrings by `scripts/python_reference.py`. `help()` shows the same text, with the
types of the arguments. [Calling from Python](library.md#python) has examples."""

# The page's sections, each with the modules whose public names it shows. Any other module gets a section of its own.
SECTIONS = {
    "Solving": ("solver", "keywords"),
    "Materials": ("materials",),
    "Bodies": ("bodies",),
    "Results": ("folder", "result", "table", "variables"),
    "Gradients": ("gradients",),
    "Pictures": ("plot",),
    "Comparing": ("compare",),
}


def public_objects() -> dict[str, Any]:
    objects = {f"aureole.{name}": getattr(aureole, name) for name in aureole.__all__}
    objects |= {f"aureole.plot.{name}": getattr(plot, name) for name in plot.__all__}
    return objects | {"aureole.compare.compare_run": compare.compare_run}


def is_exception(thing: Any) -> bool:
    return inspect.isclass(thing) and issubclass(thing, BaseException)


def section_of(thing: Any) -> str:
    if is_exception(thing):
        return "Exceptions and warnings"
    module = thing.__module__.removeprefix("aureole.")
    return next((title for title, modules in SECTIONS.items() if module in modules), module.capitalize())


def arguments_of(function: Any) -> str:
    """Without types, whose spelling changes between releases of Python. The many keywords of `solve` are one."""
    given = inspect.signature(function).parameters
    is_solve = keywords.Options.__annotations__.keys() <= given.keys()
    shown = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in given.items()
        if name != "self" and not (is_solve and name in keywords.Options.__annotations__)
    ]
    options = [inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)] if is_solve else []
    return str(inspect.Signature(shown + options))


def text_of(name: str, thing: Any) -> str:
    """Its own docstring, without the list of keywords that `solve` appends."""
    if not thing.__doc__:
        raise SystemExit(f"{name} has no docstring")
    return inspect.cleandoc(thing.__doc__).partition("\n\nParameters\n")[0]


def members_of(owner: type) -> Iterator[str]:
    for name, member in vars(owner).items():
        is_property = isinstance(member, property | cached_property)
        if not name.startswith("_") and (is_property or inspect.isfunction(member)):
            text = " ".join(text_of(f"{owner.__name__}.{name}", member).split())
            yield f"| `{name}{'' if is_property else arguments_of(member)}` | {text} |"


def entry_of(name: str, thing: Any) -> Iterator[str]:
    """A class shows its arguments only if users pass them."""
    is_called = inspect.isfunction(thing) or thing is aureole.Index or aureole.Body in thing.__bases__
    yield f"### `{name}{arguments_of(thing) if is_called else ''}`"
    yield text_of(name, thing)
    if thing is aureole.Options:
        yield from keyword_paragraphs()
    elif inspect.isclass(thing) and (rows := list(members_of(thing))):
        yield "\n".join(["| Member | Description |", "|---|---|", *rows])


def keyword_paragraphs() -> Iterator[str]:
    names = list(keywords.Options.__annotations__)
    rows = [f"| `{name}` | {keywords._PYTHON_HELP[name]} |" for name in names if name in keywords._PYTHON_HELP]
    yield "\n".join(["| Keyword | Value |", "|---|---|", *rows])
    others = ", ".join(f"`{name}`" for name in names if name not in keywords._PYTHON_HELP)
    yield textwrap.fill(f"The other keywords take the arguments of their [options](options.md): {others}.", 120)


def main() -> None:
    sections: dict[str, list[str]] = {title: [] for title in SECTIONS}
    for name, thing in sorted(public_objects().items(), key=lambda item: inspect.isclass(item[1])):
        sections.setdefault(section_of(thing), []).extend(entry_of(name, thing))
    print("\n\n".join([HEADING, *(f"## {title}\n\n" + "\n\n".join(texts) for title, texts in sections.items())]))


if __name__ == "__main__":
    main()
