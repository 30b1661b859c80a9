"""The kinds of model and their options, as the engine declares them."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from deepnlp import _core


class Kind(NamedTuple):
    name: str  # In model files and on the command line.
    class_name: str
    summary: str


class Option(NamedTuple):
    name: str
    type: Literal["integer", "integers", "number", "flag", "choice", "text", "resource"]
    choices: list[str]
    help: str


KINDS = {fields[0]: Kind(*fields) for fields in _core.kinds()}


@cache
def options_of(kind: str) -> dict[str, Option]:
    return {fields[0]: Option(*fields) for fields in _core.options_of(kind)}


def _entry(option: Option) -> str:
    """It names the choices, unless the help does."""
    text, quoted = option.help, [f'"{choice}"' for choice in option.choices]
    if not all(choice in text for choice in quoted):
        text += f" The choices are {', '.join(quoted[:-1])} and {quoted[-1]}."
    lines = textwrap.wrap(text, 88, break_on_hyphens=False)
    return "\n    ".join([option.name, *lines])


def with_parameters(docstring: str, kind: str, names: Iterable[str]) -> str:
    """Puts a section with the help of these options before any other section."""
    opening, *sections = re.split(r"\n\n(?=\w+\n-+\n)", inspect.cleandoc(docstring))
    entries = [_entry(options_of(kind)[name]) for name in names]
    return "\n\n".join([opening, "\n".join(["Parameters", "----------", *entries]), *sections])
