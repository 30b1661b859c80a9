"""Small neural NLP models that train in seconds on a CPU."""

from deepnlp import _core, distributional, graph, io, metrics, optim, viz
from deepnlp._autoencoders import Autoencoder, SparseCoder, StackedAutoencoder
from deepnlp._boltzmann import DBN, RBM
from deepnlp._classification import MLPClassifier
from deepnlp._document import Document, Sentence, Span, Token, tokenize
from deepnlp._embedding import SenseEmbedding, WordEmbedding
from deepnlp._errors import (
    DataWarning,
    DeepNLPError,
    DeviceError,
    DivergenceError,
    FileError,
    InputError,
    ModelFileError,
    NotFittedError,
)
from deepnlp._loading import load
from deepnlp._paraphrase import Comparison, ParaphraseDetector
from deepnlp._parsing import Parse, Parser
from deepnlp._paths import get_cmake_dir, get_include, get_library_dir
from deepnlp._phrases import Phrase
from deepnlp._recursive import RecursiveAutoencoder, TreeClassifier
from deepnlp._relations import Mentions, RelationClassifier
from deepnlp._scenes import Scene, SceneParse, SceneParser
from deepnlp._speech import AcousticModel
from deepnlp._tagging import Tagger
from deepnlp._texts import Evidence, TextClassifier
from deepnlp._tree import Tree
from deepnlp._vectors import WordVectors
from deepnlp._word_scores import Analogy, WordPair, WordScore

__version__ = _core.version

__all__ = [
    "DBN",
    "RBM",
    "AcousticModel",
    "Analogy",
    "Autoencoder",
    "Comparison",
    "DataWarning",
    "DeepNLPError",
    "DeviceError",
    "DivergenceError",
    "Document",
    "Evidence",
    "FileError",
    "InputError",
    "MLPClassifier",
    "Mentions",
    "ModelFileError",
    "NotFittedError",
    "ParaphraseDetector",
    "Parse",
    "Parser",
    "Phrase",
    "RecursiveAutoencoder",
    "RelationClassifier",
    "Scene",
    "SceneParse",
    "SceneParser",
    "SenseEmbedding",
    "Sentence",
    "Span",
    "SparseCoder",
    "StackedAutoencoder",
    "Tagger",
    "TextClassifier",
    "Token",
    "Tree",
    "TreeClassifier",
    "WordEmbedding",
    "WordPair",
    "WordScore",
    "WordVectors",
    "distributional",
    "get_cmake_dir",
    "get_include",
    "get_library_dir",
    "graph",
    "io",
    "load",
    "metrics",
    "optim",
    "tokenize",
    "viz",
]
