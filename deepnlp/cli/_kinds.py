"""The kinds of model, from which the commands of ``train`` and ``tune`` are made."""

from __future__ import annotations

from operator import attrgetter
from typing import Any, NamedTuple

import deepnlp
from deepnlp._base.registry import KINDS


class Kind(NamedTuple):
    cls: type[Any]
    summary: str


def kinds() -> dict[str, Kind]:
    """Every kind that a model file may hold, by its name."""
    return {
        name: Kind(attrgetter(kind.class_name)(deepnlp), kind.summary)
        for name, kind in KINDS.items()
    }
