from __future__ import annotations

import json
import os
from typing import Any

import click

import deepnlp
from deepnlp.cli._models import remembered_reader
from deepnlp.cli._options import MODEL


def _describe(path: str) -> dict[str, Any]:
    model = deepnlp.load(path)
    native, notes = model._require_fitted()
    history = model.history_
    scores = [epoch["score"] for epoch in history if epoch["score"] is not None]
    return {
        "kind": native.kind,
        "bytes": os.path.getsize(path),
        "parameters": native.parameter_count,
        "labels": [str(label) for label in model.classes_],
        "scheme": getattr(model, "scheme_", None),
        "settings": json.loads(native.settings),
        "options": json.loads(notes.get("options", "{}")),
        "reader": remembered_reader(model),
        "epochs": len(history),
        "loss": history[-1]["loss"],
        "validation": max(scores, default=None),
    }


def _show(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={item}" for name, item in value.items())
    if isinstance(value, list):
        return " ".join(value)
    return format(value, {float: ".4f", int: ","}.get(type(value), ""))


@click.command(
    params=[MODEL, click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object.")]
)
def info(model_path: str, as_json: bool) -> None:
    """Describe a saved model."""
    facts = _describe(model_path)
    if as_json:
        print(json.dumps(facts, ensure_ascii=False))
        return
    for name, value in facts.items():
        if value not in (None, {}):
            print(f"{name:12}{_show(value)}")
