"""Options cross into the engine as JSON. Their defaults and checks are there."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from deepnlp import optim
from deepnlp._errors import InputError


@dataclass(frozen=True)
class TracedCell:
    """What a saved model has in place of the Python function that composed its phrases."""

    program: str = field(repr=False)


def _plain(value: object) -> Any:
    if isinstance(value, TracedCell):
        return json.loads(value.program)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    if isinstance(value, optim.Optimizer):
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


def decode_options(text: str) -> dict[str, Any]:
    options = json.loads(text)
    if isinstance(options.get("optimizer"), dict):
        options["optimizer"] = optim.Optimizer._from_options(options["optimizer"])
    if isinstance(options.get("cell"), dict):
        options["cell"] = TracedCell(json.dumps(options["cell"], sort_keys=True))
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in options.items()
    }
