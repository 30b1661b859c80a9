from __future__ import annotations

import json

from deepnlp import KnowledgeEmbedding
from deepnlp.cli._data import Input
from deepnlp.cli._triples.data import read, read_all


def evaluate(model: KnowledgeEmbedding, data: Input) -> str:
    known, _ = read_all(model, data.option("known"), {"encoding": data.encoding})
    report = model.rank(read(data), known=known)
    return json.dumps(report.to_dict()) if data.option("as_json") else str(report)
