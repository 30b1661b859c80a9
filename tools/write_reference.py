"""Writes docs/reference.md from the public names' signatures and docstrings."""

import importlib
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import deepnlp
from deepnlp._base.estimator import Estimator
from deepnlp._base.registry import KINDS, options_of

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
OPENING = """\
# Python reference

These names are the public surface. `tools/write_reference.py` makes this page from the code.
For [C++ and C](embedding.md) see the headers, and for [the commands](cli.md) their `--help`.
"""


def _shared_options() -> dict[str, str]:
    """The help of each option that at least half of the kinds have alike."""
    uses = Counter((own.name, own.help) for kind in KINDS for own in options_of(kind).values())
    return {name: text for (name, text), count in uses.items() if 2 * count >= len(KINDS)}


SHARED = _shared_options()


def _without_shared(docstring: str) -> str:
    def keep(entry: re.Match[str]) -> str:
        return "" if SHARED.get(entry[1]) == " ".join(entry[2].split()) else entry[0]

    return re.sub(r"\n(\w+)((?:\n    .*)+)", keep, docstring)


def _as_markdown(docstring: str) -> str:
    text = re.sub(r":\w+:`", "`", inspect.cleandoc(docstring)).replace("``", "`")
    text = re.sub(r"^Examples\n-+\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"(^>>> .*\n?(.+\n?)*)", r"```pycon\n\1\n```\n", text, flags=re.MULTILINE)
    text = re.sub(r"^Parameters\n-+\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"^(\w+)\n-+\n", r"\1: ", text, flags=re.MULTILINE)
    text = re.sub(r"^(\w+)\n    ", r"- `\1`: ", text, flags=re.MULTILINE)
    return text.replace("\n    ", "\n  ").replace("\n\n```\n", "\n```\n").strip()


def _call(name: str, target: Any) -> str:
    """Without the annotations, which the source and an editor show."""
    try:
        parameters = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):
        return name
    bare = [item.replace(annotation=item.empty) for item in parameters if item.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def _members(cls: type, described: type | None) -> Iterator[str]:
    for name, member in inspect.getmembers(cls):
        owner = next((base for base in cls.__mro__ if name in vars(base)), object)
        if name.startswith("_") or owner is described or not owner.__module__.startswith("deepnlp"):
            continue
        if callable(member) or isinstance(member, property):
            text = " ".join(_as_markdown(member.__doc__ or "").partition("\n\n")[0].split())
            yield f"- `{_call(name, member)}`" + (f": {text}" if text else "")


def _entry(name: str, target: Any) -> Iterator[str]:
    yield f"### {name}"
    is_error = inspect.isclass(target) and issubclass(target, BaseException)
    if callable(target) and not is_error:
        yield f"`{_call(name, target)}`"
    text = target.__doc__ or ""
    if target is Estimator:
        entries = [f"{option}\n    {own}" for option, own in SHARED.items()]
        opening = "Most models also have these options. One that differs lists them again."
        text = "\n".join([inspect.cleandoc(text), "", opening, "", *entries])
    elif inspect.isclass(target) and issubclass(target, Estimator):
        text = _without_shared(text)
    if text and not text.startswith(f"{name}("):  # A tuple's own only repeats its fields.
        yield _as_markdown(text)
    if inspect.isclass(target):
        members = _members(target, None if target is Estimator else Estimator)
        if listed := "\n".join(members):
            yield f"Members:\n\n{listed}"


def reference() -> str:
    everything = {name: getattr(deepnlp, name) for name in dir(deepnlp)}
    modules = [name for name, target in everything.items() if inspect.ismodule(target)]
    parts = [OPENING.strip(), "## What the models share", *_entry("Estimator", Estimator)]
    for module in [deepnlp, *(importlib.import_module(f"deepnlp.{name}") for name in modules)]:
        parts.append(f"## {module.__name__}")
        for name in sorted(module.__all__):
            if callable(target := getattr(module, name)) and name != "Estimator":
                parts += _entry(name, target)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
