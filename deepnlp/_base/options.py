"""Options cross into the engine as JSON. Their defaults and checks are there."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from deepnlp import _core
from deepnlp._base.errors import InputError, ModelFileError
from deepnlp._base.optimizers import Optimizer
from deepnlp._base.public import public

# In a saved model's options, it stands for a folder, or for an object that was copied into it.
_LEFT_OUT = "..."


@public("deepnlp.graph")
@dataclass(frozen=True)
class TracedCell:
    """What a saved model has in place of the Python function that composed its phrases."""

    program: str = field(repr=False)


def _plain(value: object) -> Any:
    if isinstance(value, TracedCell):
        return json.loads(value.program)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    if isinstance(value, Optimizer):
        return value._to_options()
    raise TypeError


def encode_options(options: Mapping[str, object]) -> str:
    """Leaves out the options that are None."""
    members = []
    for name, value in options.items():
        if value is None:
            continue
        try:
            members.append(f'"{name}": {json.dumps(value, default=_plain, allow_nan=False)}')
        except (TypeError, ValueError):
            raise InputError(f"{name} cannot be {value!r}") from None
    return "{" + ", ".join(members) + "}"


def name_sources(given: object) -> str | list[Any] | None:
    """What a model notes of the files or objects that it copies. Saving leaves out the folders."""
    if isinstance(given, list | tuple):
        return [_name_source(item) for item in given]
    return (
        None if given is None or (isinstance(given, Mapping) and not given) else _name_source(given)
    )


def _name_source(given: object) -> str:
    if isinstance(given, str | os.PathLike):
        return os.fsencode(given).decode(errors="replace")
    return _LEFT_OUT


def file_names(sources: str | list[str] | None) -> list[str]:
    """Of the files among what :func:`name_sources` gave, without their folders."""
    paths = [sources] if isinstance(sources, str) else sources or []
    return [os.path.basename(path) for path in paths if path != _LEFT_OUT]


def require_sources(options: Mapping[str, object]) -> None:
    """Or a loaded model would be trained anew without the vectors, say, that it was made with."""
    for name, value in options.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str) and item.partition("/")[0] == _LEFT_OUT:
                raise InputError(
                    f"{name} is {value!r}, as a saved model does not say where its {name} came "
                    f"from; set {name} again or to None, or use partial_fit, which has a copy"
                )


def decode_options(text: str) -> dict[str, Any]:
    options = json.loads(text)
    if isinstance(options.get("optimizer"), dict):
        options["optimizer"] = Optimizer._from_options(options["optimizer"])
    if isinstance(options.get("cell"), dict):
        options["cell"] = TracedCell(json.dumps(options["cell"], sort_keys=True))
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in options.items()
    }


def read_options(model: _core.Model) -> dict[str, Any]:
    """Those that it was trained with, or its settings if it has no record of them."""
    try:
        return decode_options(model.notes.get("options", model.settings))
    except (json.JSONDecodeError, AttributeError) as error:
        raise ModelFileError("the model's record of its options is damaged") from error
