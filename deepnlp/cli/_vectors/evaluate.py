from __future__ import annotations

import json
from itertools import chain

from deepnlp import SenseEmbedding
from deepnlp._models.embedding.word_embedding import Embedding
from deepnlp.cli._data import Input
from deepnlp.io._word_tests import looks_like_analogies, parse_analogies, parse_word_pairs


def evaluate(model: Embedding, data: Input) -> str:
    is_analogies = looks_like_analogies(data.head[:20])
    lines = chain.from_iterable(data.batches)
    if is_analogies:
        metric, items = "accuracy", "analogies"
        found = model.vectors_.score_analogies(parse_analogies(lines, data.name))
    else:
        metric, items = "spearman", "pairs"
        scorer = model if isinstance(model, SenseEmbedding) else model.vectors_
        found = scorer.score_pairs(parse_word_pairs(lines, data.name))
    if data.option("as_json"):
        return json.dumps({"metric": metric, **found._asdict()}, ensure_ascii=False)
    width = max(map(len, found.sections), default=0)
    report = [f"{name:{width}}  {score:.4f}" for name, score in found.sections.items()]
    skipped = f"; {found.skipped} more have a word without a vector" if found.skipped else ""
    return "\n".join([*report, f"{metric} {found.score:.4f} on {found.scored} {items}{skipped}"])
