"""What the commands do with a scene parser."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from deepnlp import SceneParse, SceneParser, metrics
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation, label_mistakes
from deepnlp.cli._manifests import entry_batches, manifest_reader
from deepnlp.io._manifests import Entry, parse_scenes
from deepnlp.io._row_batches import blaming

FORMATS = ("label", "jsonl")

read = manifest_reader(parse_scenes)


def summary(model: SceneParser, X: list[Any]) -> str:
    return f"{len(model.classes_)} labels from {len(X):,} scenes"


def _parses(model: SceneParser, entries: list[Entry]) -> list[SceneParse]:
    return blaming(model.parse, [own.example for own in entries], [own.origin for own in entries])


def _line(parse: SceneParse, output: str | None) -> str:
    if output != "jsonl":
        return "\t".join(map(str, parse.labels))
    return json.dumps({"labels": parse.labels, "merges": parse.merges.tolist()}, ensure_ascii=False)


def results(model: SceneParser, data: Input) -> Iterator[str]:
    output = data.option("output")
    for entries in entry_batches(parse_scenes, data, labeled=False):
        yield "".join(f"{_line(parse, output)}\n" for parse in _parses(model, entries))


def evaluate(model: SceneParser, data: Input) -> Evaluation:
    gold: list[str] = []
    predicted: list[str] = []
    origins: list[str] = []
    for entries in entry_batches(parse_scenes, data, labeled=True):
        for entry, parse in zip(entries, _parses(model, entries), strict=True):
            gold += map(str, entry.labels)
            predicted += map(str, parse.labels)
            origins += (f"{entry.origin}, segment {at}" for at in range(len(entry.labels)))
    report = metrics.label_report(gold, predicted)
    return Evaluation(report, *label_mistakes(data, origins, gold, predicted), {})
