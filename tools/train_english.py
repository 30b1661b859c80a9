"""Trains the bundled English pipeline: ``python tools/train_english.py [OUTPUT]``.

It reads only data whose terms allow the weights to be shared; deepnlp/data/english.md gives the
credits. ``python -m benchmarks.compare english-accuracy`` scores the result.
"""

import sys
from typing import Any

import deepnlp
from deepnlp import Annotator, MultiTaskTagger, Parser, RoleLabeler, WordVectors, datasets

# The vectors are over half of the file, which is to stay within 20 MB.
MOST_WORDS = 110_000


def common_vectors() -> WordVectors:
    """The file lists the commonest words first."""
    vectors: WordVectors = datasets.load("english-vectors")
    return WordVectors(vectors.words[:MOST_WORDS], vectors.matrix[:MOST_WORDS])


def tagging_tasks(split: str) -> dict[str, Any]:
    return {
        "upos": datasets.load("ud-ewt", split, tag="upos"),
        "xpos": datasets.load("ud-ewt", split, tag="xpos"),
        "chunks": datasets.load("ewt-chunks", split),
        "names": datasets.load("uner-ewt", split),
    }


def train_tagger(**shared: Any) -> MultiTaskTagger:
    """It is narrow for speed, and makes up for that with more epochs. It splits text by rules."""
    shape: dict[str, Any] = {"dim": 48, "hidden": 96, "min_count": 9, "tokenizer": "unicode"}
    tagger = MultiTaskTagger(
        **shape, **shared, epochs=25, learning_rate=0.003, dropout=0.2, feature_dropout=40
    )
    return tagger.fit(tagging_tasks("train"), validation=tagging_tasks("dev"))


def train_roles(**shared: Any) -> RoleLabeler:
    roles = RoleLabeler(**shared, recurrent=96, min_count=3, epochs=20)
    return roles.fit(*datasets.load("ewt-roles"), validation=datasets.load("ewt-roles", "dev"))


def train_parser(**shared: Any) -> Parser:
    parser = Parser(**shared, dim=64, min_count=4)
    return parser.fit(datasets.load("ewt-trees"), validation=datasets.load("ewt-trees", "dev"))


def main(output: str = deepnlp.get_english_model()) -> None:
    shared = {"vectors": common_vectors(), "verbose": True}
    tagger, roles, parser = train_tagger(**shared), train_roles(**shared), train_parser(**shared)
    Annotator(tagger, roles, parser).quantize().save(output)  # type: ignore[call-arg, arg-type]


if __name__ == "__main__":
    main(*sys.argv[1:])
