from __future__ import annotations

import json

from deepnlp import io
from deepnlp._models.language.language_model import BaseLanguageModel
from deepnlp.cli._data import Input


def evaluate(model: BaseLanguageModel, data: Input) -> str:
    found = model.likelihood(
        io.Corpus(data.source, encoding=data.encoding, **data.options(io.Corpus))
    )
    if data.option("as_json"):
        figures = {"perplexity": found.perplexity, "known_perplexity": found.known_perplexity}
        return json.dumps({**figures, **found._asdict()})
    return (
        f"perplexity {found.perplexity:.2f} on {found.tokens:,} tokens, with the ends of "
        f"{found.sentences:,} sentences\n"
        f"perplexity {found.known_perplexity:.2f} without the {found.unknown_tokens:,} unknown ones"
    )
