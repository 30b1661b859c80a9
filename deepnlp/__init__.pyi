from . import datasets, distributed, distributional, graph, io, metrics, optim, viz
from ._annotation import AnnotatedSentence, Annotation, Proposition, Word
from ._annotator import Annotator, annotate, english
from ._autoencoders import Autoencoder, SparseCoder, StackedAutoencoder
from ._boltzmann import DBN, RBM
from ._classification import MLPClassifier
from ._document import Document, Sentence, Span, Token, tokenize
from ._embedding import SenseEmbedding, WordEmbedding
from ._errors import (
    DataWarning,
    DeepNLPError,
    DeviceError,
    DivergenceError,
    FileError,
    InputError,
    ModelFileError,
    NotFittedError,
)
from ._frames import Argument, Frame
from ._interpolation import InterpolatedModel
from ._knowledge import Completion, KnowledgeEmbedding
from ._language import Likelihood, ScoredWord
from ._links import LinkReport, RankScores
from ._loading import load
from ._multitask import MultiTaskTagger
from ._neural_language import LanguageModel
from ._ngrams import NgramModel
from ._paraphrase import Comparison, ParaphraseDetector
from ._parsing import Parse, Parser
from ._paths import get_cmake_dir, get_english_model, get_include, get_library_dir
from ._phrases import Phrase
from ._recursive import RecursiveAutoencoder, TreeClassifier
from ._relations import Mentions, RelationClassifier
from ._rescoring import Hypothesis, RescoringWeights
from ._roles import RoleLabeler
from ._scenes import Scene, SceneParse, SceneParser
from ._semantics import Clause, Meaning, SemanticParser
from ._speech import AcousticModel
from ._tagging import Tagger
from ._texts import Evidence, TextClassifier
from ._tree import Tree
from ._tuning.search import Search, tune
from ._tuning.trials import Trial
from ._vectors import WordVectors
from ._word_scores import Analogy, WordPair, WordScore

__version__: str

__all__ = [
    "DBN",
    "RBM",
    "AcousticModel",
    "Analogy",
    "AnnotatedSentence",
    "Annotation",
    "Annotator",
    "Argument",
    "Autoencoder",
    "Clause",
    "Comparison",
    "Completion",
    "DataWarning",
    "DeepNLPError",
    "DeviceError",
    "DivergenceError",
    "Document",
    "Evidence",
    "FileError",
    "Frame",
    "Hypothesis",
    "InputError",
    "InterpolatedModel",
    "KnowledgeEmbedding",
    "LanguageModel",
    "Likelihood",
    "LinkReport",
    "MLPClassifier",
    "Meaning",
    "Mentions",
    "ModelFileError",
    "MultiTaskTagger",
    "NgramModel",
    "NotFittedError",
    "ParaphraseDetector",
    "Parse",
    "Parser",
    "Phrase",
    "Proposition",
    "RankScores",
    "RecursiveAutoencoder",
    "RelationClassifier",
    "RescoringWeights",
    "RoleLabeler",
    "Scene",
    "SceneParse",
    "SceneParser",
    "ScoredWord",
    "Search",
    "SemanticParser",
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
    "Trial",
    "Word",
    "WordEmbedding",
    "WordPair",
    "WordScore",
    "WordVectors",
    "annotate",
    "datasets",
    "distributed",
    "distributional",
    "english",
    "get_cmake_dir",
    "get_english_model",
    "get_include",
    "get_library_dir",
    "graph",
    "io",
    "load",
    "metrics",
    "optim",
    "tokenize",
    "tune",
    "viz",
]
