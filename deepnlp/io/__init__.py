"""Readers and writers.

A reader takes a path or an open file, plain or compressed with gzip, bzip2, xz or zstd. Text is
UTF-8 unless ``encoding=`` says otherwise.
"""

from deepnlp.io._conll import read_conll, write_conll
from deepnlp.io._corpus import Corpus
from deepnlp.io._labeled import read_labeled, stream_labeled
from deepnlp.io._pairs import read_pairs
from deepnlp.io._relations import read_relations
from deepnlp.io._spans import read_spans, write_spans
from deepnlp.io._trees import read_trees
from deepnlp.io._vectors import read_vectors, write_vectors
from deepnlp.io._word_tests import read_analogies, read_word_pairs

__all__ = [
    "Corpus",
    "read_analogies",
    "read_conll",
    "read_labeled",
    "read_pairs",
    "read_relations",
    "read_spans",
    "read_trees",
    "read_vectors",
    "read_word_pairs",
    "stream_labeled",
    "write_conll",
    "write_spans",
    "write_vectors",
]
