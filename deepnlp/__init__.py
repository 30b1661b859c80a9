"""Small neural NLP models that train in seconds on a CPU."""

from deepnlp import _core, io, metrics, optim
from deepnlp._classification import MLPClassifier
from deepnlp._document import Document, Sentence, Span, Token, tokenize
from deepnlp._errors import (
    DeepNLPError,
    DivergenceError,
    FileError,
    InputError,
    ModelFileError,
    NotFittedError,
)
from deepnlp._estimator import load
from deepnlp._tagging import Tagger
from deepnlp._vectors import WordVectors

__version__ = _core.version

__all__ = [
    "DeepNLPError",
    "DivergenceError",
    "Document",
    "FileError",
    "InputError",
    "MLPClassifier",
    "ModelFileError",
    "NotFittedError",
    "Sentence",
    "Span",
    "Tagger",
    "Token",
    "WordVectors",
    "io",
    "load",
    "metrics",
    "optim",
    "tokenize",
]
