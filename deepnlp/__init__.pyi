from . import datasets, distributed, distributional, graph, io, metrics, optim, viz
from ._base.errors import (
    DataWarning,
    DeepNLPError,
    DeviceError,
    DivergenceError,
    FileError,
    InputError,
    MissingFileError,
    ModelFileError,
    NotFittedError,
)
from ._base.loading import load
from ._base.paths import get_cmake_dir, get_english_model, get_include, get_library_dir
from ._data.annotated_sentence import AnnotatedSentence, Proposition, UntaggedWord, Word
from ._data.annotation import Annotation
from ._data.document import Document, Sentence, Span, Token, tokenize
from ._data.frames import Argument, Frame
from ._data.hypothesis import Hypothesis
from ._data.spans import LocatedSpans
from ._data.tree import Tree
from ._data.vectors import MissingWordError, WordVectors
from ._data.word_scores import Analogy, WordPair, WordScore
from ._models.annotation.annotator import Annotator, annotate, english
from ._models.autoencoders.autoencoders import Autoencoder, SparseCoder, StackedAutoencoder
from ._models.boltzmann.machines import DBN, RBM
from ._models.classification.mlp import MLPClassifier
from ._models.classification.text_classifier import TextClassifier
from ._models.classification.text_model import Evidence
from ._models.embedding.word_embedding import SenseEmbedding, WordEmbedding
from ._models.knowledge.knowledge_embedding import Completion, KnowledgeEmbedding
from ._models.knowledge.link_prediction import LinkReport, RankScores
from ._models.language.interpolated import InterpolatedModel
from ._models.language.language_model import Likelihood, ScoredWord
from ._models.language.neural_model import LanguageModel
from ._models.language.rescoring import RescoringWeights
from ._models.ngrams.ngram_model import NgramModel
from ._models.paraphrase.detector import Comparison, ParaphraseDetector
from ._models.parsing.parser import Parse, Parser
from ._models.phrases import Phrase
from ._models.recursive.tree_models import RecursiveAutoencoder, TreeClassifier
from ._models.relations.classifier import Mentions, RelationClassifier
from ._models.roles.role_labeler import RoleLabeler
from ._models.scenes.scene_parser import Scene, SceneParse, SceneParser
from ._models.semantics.semantic_parser import Clause, Meaning, SemanticParser
from ._models.speech.acoustic_model import AcousticModel
from ._models.tagging.multitask import MultiTaskTagger
from ._models.tagging.tagger import Tagger
from ._tuning.search import Search, tune
from ._tuning.trials import Trial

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
    "LocatedSpans",
    "MLPClassifier",
    "Meaning",
    "Mentions",
    "MissingFileError",
    "MissingWordError",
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
    "UntaggedWord",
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
