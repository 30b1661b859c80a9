from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from deepnlp import ParaphraseDetector
from deepnlp.cli._data import Input
from deepnlp.cli._pairs.data import PairModel, mention_batches, pair_batches
from deepnlp.cli._texts.data import with_bounded_scores

FORMATS = ("label", "jsonl")


def _is_blank(example: Any) -> bool:
    return isinstance(example, str) and not example.strip()


def _lines(model: PairModel, examples: list[Any], as_records: bool) -> Iterator[str]:
    """A blank line has no mentions, and gets no label."""
    labels = model.classes_.tolist()
    rows = iter(model.predict_proba([item for item in examples if not _is_blank(item)]).tolist())
    for example in examples:
        shares = {} if _is_blank(example) else dict(zip(labels, next(rows), strict=True))
        label = max(shares, key=shares.__getitem__, default=None)
        if not as_records:
            yield "" if label is None else str(label)
            continue
        is_text = isinstance(example, str)
        given = {"text": example} if is_text else {"first": example[0], "second": example[1]}
        rounded = {name: round(share, 4) for name, share in shares.items()}
        yield json.dumps({**given, "label": label, "probabilities": rounded}, ensure_ascii=False)


def results(model: PairModel, data: Input) -> Iterator[str]:
    kind, output = data.option("kind"), data.option("output")
    is_detector = isinstance(model, ParaphraseDetector)
    batches: Iterator[list[Any]] = (
        pair_batches(data) if is_detector else mention_batches(data, kind)
    )
    for examples in with_bounded_scores(batches, len(model.classes_)):
        yield "".join(f"{line}\n" for line in _lines(model, examples, output == "jsonl"))
