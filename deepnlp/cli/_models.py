"""Opening a model for a command, with the reader's options that it remembers."""

from __future__ import annotations

import json
from typing import Any

import deepnlp
from deepnlp._estimator import Estimator
from deepnlp.cli._options import derive_options, given_options

READER_OPTIONS = derive_options(deepnlp.io.read_conll)
RUN_OPTIONS = [
    option for option in derive_options(deepnlp.Tagger) if option.name in ("n_threads", "device")
]


def remember_reader(model: Estimator[Any], options: dict[str, Any]) -> None:
    """The encoding is left out, being a fact about one file and not about the task."""
    columns = {name: value for name, value in options.items() if name != "encoding"}
    model._require_fitted().notes["reader"] = json.dumps(columns)


def remembered_reader(model: Estimator[Any]) -> dict[str, Any]:
    return dict(json.loads(model._require_fitted().notes.get("reader", "{}")))


def open_tagger(path: str, values: dict[str, Any]) -> tuple[deepnlp.Tagger, dict[str, Any]]:
    """Returns the model and its reader's options, both updated from the command line."""
    model = deepnlp.load(path)
    if not isinstance(model, deepnlp.Tagger):
        raise deepnlp.InputError(
            f"{path} holds a {type(model).__name__}, which is used from Python"
        )
    model.set_params(**given_options(deepnlp.Tagger, values))
    return model, {**remembered_reader(model), **given_options(deepnlp.io.read_conll, values)}
