"""Trains the bundled English pipeline: ``python tools/train_english.py [OUTPUT]``.

It reads only data whose terms allow the weights to be shared; deepnlp/data/english.md gives the
credits. ``python -m benchmarks.compare english`` scores the result.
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
    tagger = MultiTaskTagger(**shared)
    return tagger.fit(tagging_tasks("train"), validation=tagging_tasks("dev"))


def train_roles(**shared: Any) -> RoleLabeler:
    roles = RoleLabeler(**shared)
    return roles.fit(*datasets.load("ewt-roles"), validation=datasets.load("ewt-roles", "dev"))


def train_parser(**shared: Any) -> Parser:
    parser = Parser(**shared)
    return parser.fit(datasets.load("ewt-trees"), validation=datasets.load("ewt-trees", "dev"))


def main(output: str = deepnlp.get_english_model()) -> None:
    shared = {"vectors": common_vectors(), "verbose": True}
    tagger, roles, parser = train_tagger(**shared), train_roles(**shared), train_parser(**shared)
    Annotator(tagger.quantize(), roles.quantize(), parser.quantize()).save(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
