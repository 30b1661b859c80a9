"""The kinds of model, from which the commands of ``train`` and ``tune`` are made."""

from __future__ import annotations

from operator import attrgetter
from typing import Any, NamedTuple

import deepnlp
from deepnlp._base.loading import _CLASSES

_SUMMARIES = {
    "acoustic": "Learn to recognise speech, from JSON Lines of frames and their transcripts.",
    "autoencoder": "Learn codes for rows of numbers, by reconstructing them.",
    "classifier": "Learn to label texts, from CSV, TSV, JSON Lines, fastText's lines or folders.",
    "dbn": "Learn a stack of RBMs from rows of numbers, and then any labels that they have.",
    "interpolated": "Mix the language models --models, with the weights that suit some held-out "
    "text.",
    "kb": "Learn vectors for a knowledge base, from lines of a head, a relation and a tail.",
    "lm": "Learn a neural language model from plain text, with a sentence on each line.",
    "mlp": "Learn to label rows of numbers, from CSV, TSV, NumPy's files or svmlight.",
    "multitask": "Learn several kinds of tags at once, from the columns --tasks of a file, or "
    "from a TASK=FILE for each.",
    "ngram": "Count a Kneser-Ney n-gram model from plain text, with a sentence on each line.",
    "paraphrase": "Learn to label pairs of sentences, from CSV, TSV or JSON Lines.",
    "parser": "Learn to parse sentences from a treebank in brackets.",
    "rae": "Learn phrase vectors and labels from texts or trees, with a recursive autoencoder.",
    "rbm": "Learn codes for rows of numbers, with a restricted Boltzmann machine.",
    "relations": "Learn the relation between two mentions, from sentences with <e1> and <e2> "
    "marked.",
    "roles": "Learn to find predicates and their arguments, from CoNLL-2005's columns of brackets.",
    "scenes": "Learn to label and merge the segments of scenes, from JSON Lines.",
    "semantics": "Learn word senses and clauses, from WordNet and sense-tagged XML.",
    "senses": "Learn several vectors for each common word from plain text.",
    "sparse-coder": "Learn a dictionary that gives sparse codes for rows of numbers.",
    "stacked-autoencoder": "Learn a stack of autoencoders from rows of numbers, and then any "
    "labels that they have.",
    "tagger": "Learn tags from CoNLL or CoNLL-U columns, or spans from an annotation tool's JSON.",
    "trees": "Learn a label for every node from trees in brackets, or with --parser from labelled "
    "texts.",
    "vectors": "Learn a vector for each word from plain text, in files or folders of any size.",
}


class Kind(NamedTuple):
    cls: type[Any]
    summary: str


def kinds() -> dict[str, Kind]:
    """Every kind that a model file may hold, by its name."""
    classes = {name: attrgetter(path)(deepnlp) for name, path in _CLASSES.items()}
    return {
        name: Kind(cls, _SUMMARIES.get(name) or (cls.__doc__ or "").partition("\n")[0])
        for name, cls in classes.items()
    }
