"""CRFsuite and spaCy, each with its input prepared beforehand."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycrfsuite

from benchmarks.measure import seconds

Sentences = list[list[str]]


def _shape(word: str) -> str:
    classes = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1\1", classes)


def crfsuite_features(sentence: list[str]) -> Any:
    """Words and shapes at -2..2, affixes, two word bigrams, and the neighbours' suffixes."""
    words = ["<s>", "<s>", *(word.lower() for word in sentence), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *map(_shape, sentence), "</s>", "</s>"]
    items = []
    for at in range(2, len(words) - 2):
        before, word, after = words[at - 1 : at + 2]
        features = ["bias", f"pair-={before} {word}", f"pair+={word} {after}"]
        features += [f"ending-={before[-3:]}", f"ending+={after[-3:]}"]
        features += [f"word{offset}={words[at + offset]}" for offset in range(-2, 3)]
        features += [f"shape{offset}={shapes[at + offset]}" for offset in range(-2, 3)]
        features += [f"suffix{size}={word[-size:]}" for size in range(1, 5)]
        features += [f"prefix{size}={word[:size]}" for size in range(1, 4)]
        items.append(features)
    return pycrfsuite.ItemSequence(items)


class CRFsuite:
    """Trained by 100 iterations of L-BFGS with elastic-net penalties, on its one thread."""

    def __init__(self, sentences: Sentences, tags: Sentences) -> None:
        settings = {
            "c1": 0.1,
            "c2": 0.1,
            "max_iterations": 100,
            "feature.possible_transitions": True,
        }
        trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
        for sentence, sentence_tags in zip(sentences, tags, strict=True):
            trainer.append(crfsuite_features(sentence), sentence_tags)
        with TemporaryDirectory() as folder:
            path = Path(folder, "model")
            self.training_seconds = seconds(partial(trainer.train, str(path)))
            self._model = path.read_bytes()
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._model)

    def prepare(self, sentences: Sentences) -> Callable[[], Sentences]:
        items = [crfsuite_features(sentence) for sentence in sentences]
        return lambda: [self._tagger.tag(item) for item in items]


def prepare_spacy(sentences: Sentences) -> Callable[[], Sentences] | None:
    """The tagger of en_core_web_sm alone, which gives Penn tags; None if that is not installed."""
    import spacy

    if not spacy.util.is_package("en_core_web_sm"):
        return None
    pipeline = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    documents = [spacy.tokens.Doc(pipeline.vocab, words=sentence) for sentence in sentences]
    return lambda: [[token.tag_ for token in document] for document in pipeline.pipe(documents)]
