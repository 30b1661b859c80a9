from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from deepnlp._models.phrases import PhraseEstimator, text_of
from deepnlp.cli._data import Input
from deepnlp.cli._phrases.data import example_batches
from deepnlp.cli._texts.data import with_bounded_scores

FORMATS = ("label", "trees", "jsonl")


def _records(model: PhraseEstimator, examples: list[Any]) -> Iterator[str]:
    labels = model.classes_.tolist()
    rows = model.predict_proba(examples).tolist() if labels else [[]] * len(examples)
    for example, tree, row in zip(examples, model.annotate(examples), rows, strict=True):
        shares = dict(zip(labels, row, strict=True))
        record = {
            "text": text_of(example),
            "label": max(shares, key=shares.__getitem__, default=None),
            "probabilities": {label: round(share, 4) for label, share in shares.items()},
            "tree": str(tree),
        }
        yield json.dumps(record, ensure_ascii=False)


def results(model: PhraseEstimator, data: Input) -> Iterator[str]:
    kind, output = data.option("kind"), data.option("output")
    output = output or ("label" if len(model.classes_) else "trees")
    for examples in with_bounded_scores(example_batches(model, data, kind), len(model.classes_)):
        if output == "jsonl":
            lines: Any = _records(model, examples)
        else:
            lines = model.predict(examples) if output == "label" else model.annotate(examples)
        yield "".join(f"{line}\n" for line in lines)
