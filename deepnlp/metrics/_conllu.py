"""The scores of the CoNLL 2018 shared task on Universal Dependencies."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.annotated_sentence import LAYERS
from deepnlp._data.conllu_sentence import ConlluRow, ConlluSentence
from deepnlp.metrics._alignment import align, segment_both
from deepnlp.metrics._scores import Scores

# The shared task fixed these three lists.
_FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_CONTENT_RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep",
    "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj",
    "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
})  # fmt: skip
_UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
})  # fmt: skip

_LAYER_OF_COLUMN = {
    "upos": "tags",
    "xpos": "tags",
    "feats": "features",
    "lemma": "lemmas",
    "head": "dependencies",
    "deprel": "dependencies",
}

# Heads that are no word's number.
_ROOT, _BLANK, _UNALIGNED = -1, -2, -3


class _Metric(NamedTuple):
    title: str
    compared: tuple[str, ...]  # Fields of _Analysis.
    needed: tuple[str, ...]  # Columns that the gold sentences must have.
    content_words: bool = False


_ARC = ("head", "deprel")
_METRICS = (
    _Metric("UPOS", ("upos",), ("upos",)),
    _Metric("XPOS", ("xpos",), ("xpos",)),
    _Metric("UFeats", ("feats",), ("feats",)),
    _Metric("AllTags", ("upos", "xpos", "feats"), ("upos",)),
    _Metric("Lemmas", ("lemma",), ("lemma",)),
    _Metric("UAS", ("head",), ("head",)),
    _Metric("LAS", _ARC, _ARC),
    _Metric("CLAS", _ARC, _ARC, True),
    _Metric("MLAS", (*_ARC, "upos", "feats", "function_words"), (*_ARC, "upos"), True),
    _Metric("BLEX", (*_ARC, "lemma"), (*_ARC, "lemma"), True),
)
_TITLES = ("Tokens", "Sentences", "Words", *(metric.title for metric in _METRICS))


@public("deepnlp.metrics")
@dataclass(frozen=True)
class AlignedScores(Scores):
    """Also counts the gold words that were found, whether or not their annotation is right."""

    aligned: int

    @property
    def aligned_accuracy(self) -> float:
        """The share of those that are right, which leaves out the mistakes in splitting."""
        return self.correct / max(self.aligned, 1)

    def to_dict(self) -> dict[str, float]:
        return {**super().to_dict(), "aligned_accuracy": self.aligned_accuracy}


@public("deepnlp.metrics")
@dataclass(frozen=True)
class ConlluReport:
    """The scores of ``conllu_report``, and None for any left out. ``str`` gives a table."""

    tokens: Scores
    sentences: Scores
    words: Scores
    upos: AlignedScores | None = None
    xpos: AlignedScores | None = None
    ufeats: AlignedScores | None = None
    alltags: AlignedScores | None = None
    lemmas: AlignedScores | None = None
    uas: AlignedScores | None = None
    las: AlignedScores | None = None
    clas: AlignedScores | None = None
    mlas: AlignedScores | None = None
    blex: AlignedScores | None = None

    @property
    def metric(self) -> str:
        """What :attr:`score` is the F1 of: "las" if there is one, or else the nearest to it."""
        by_preference = ("las", "uas", "upos", "xpos", "ufeats", "lemmas", "words")
        return next(name for name in by_preference if getattr(self, name))

    @property
    def score(self) -> float:
        return float(getattr(self, self.metric).f1)

    def _present(self) -> dict[str, Scores]:
        return {title: own for title in _TITLES if (own := getattr(self, title.lower()))}

    def to_dict(self) -> dict[str, Any]:
        scores = {title.lower(): own.to_dict() for title, own in self._present().items()}
        return {"metric": self.metric, "score": self.score, **scores}

    def __str__(self) -> str:
        width = max(map(len, _TITLES))
        lines = [f"{'':{width}}  precision  recall      F1  aligned     gold"]
        for title, own in self._present().items():
            ratios = f"{own.precision:9.4f}  {own.recall:6.4f}  {own.f1:6.4f}"
            aligned = f"{own.aligned_accuracy:.4f}" if isinstance(own, AlignedScores) else ""
            lines.append(f"{title:{width}}  {ratios}  {aligned:>7}  {own.gold:7}")
        return "\n".join(lines)


@dataclass(slots=True)
class _Analysis:
    """What is compared of a word. Both sides name other words by their gold numbers."""

    upos: str
    xpos: str
    feats: tuple[str, ...]
    lemma: str
    head: int
    deprel: str
    function_words: list[tuple[int, str, str, tuple[str, ...]]]


@lru_cache(maxsize=4096)
def _universal(feats: str) -> tuple[str, ...]:
    pairs = feats.split("|")
    return tuple(sorted(own for own in pairs if own.partition("=")[0] in _UNIVERSAL_FEATURES))


def _analyses(rows: list[ConlluRow], gold_numbers: Mapping[int, int]) -> list[_Analysis]:
    words = []
    attached = []
    for number, row in enumerate(rows):
        deprel = row.deprel.partition(":")[0]
        head = _BLANK if row.head == "_" else _ROOT
        if row.head != "_" and int(row.head):
            own_head = number + int(row.head) - int(row.id)
            head = gold_numbers.get(own_head, _UNALIGNED)
            if deprel in _FUNCTION_RELATIONS:
                attached.append((number, own_head))
        lemma = unicodedata.normalize("NFC", row.lemma)
        words.append(_Analysis(row.upos, row.xpos, _universal(row.feats), lemma, head, deprel, []))
    for number, own_head in attached:
        word, gold_number = words[number], gold_numbers.get(number, _UNALIGNED)
        words[own_head].function_words.append((gold_number, word.deprel, word.upos, word.feats))
    return words


def score_ranges(gold: list[tuple[int, int]], predicted: list[tuple[int, int]]) -> Scores:
    return Scores((Counter(gold) & Counter(predicted)).total(), len(predicted), len(gold))


def _score_words(
    metric: _Metric,
    gold: list[_Analysis],
    predicted: list[_Analysis],
    pairs: list[tuple[_Analysis, _Analysis]],
) -> AlignedScores:
    if metric.content_words:
        gold = [word for word in gold if word.deprel in _CONTENT_RELATIONS]
        predicted = [word for word in predicted if word.deprel in _CONTENT_RELATIONS]
        pairs = [pair for pair in pairs if pair[0].deprel in _CONTENT_RELATIONS]
    compared = attrgetter(*metric.compared)
    correct = sum(compared(wanted) == compared(found) for wanted, found in pairs)
    return AlignedScores(correct, len(predicted), len(gold), len(pairs))


def _listed(sentences: Iterable[ConlluSentence], side: str) -> list[ConlluSentence]:
    expected = f"{side} must be a list of ConlluSentence, as io.read_conllu gives"
    if isinstance(sentences, str) or not isinstance(sentences, Iterable):
        raise InputError(f"{expected}, not {type(sentences).__name__}")
    items = list(sentences)
    for index, item in enumerate(items):
        if not isinstance(item, ConlluSentence):
            raise InputError(f"{expected}, but item {index} is {type(item).__name__}")
    return items


def _chosen_metrics(rows: list[ConlluRow], layers: Iterable[str] | None) -> list[_Metric]:
    known = dict.fromkeys([*_LAYER_OF_COLUMN.values(), *LAYERS])
    chosen = list(known if layers is None else [layers] if isinstance(layers, str) else layers)
    for layer in chosen:
        if layer not in known:
            raise InputError(f"there is no layer {layer!r}; there are {', '.join(known)}")
    left_out = {column for column, layer in _LAYER_OF_COLUMN.items() if layer not in chosen}
    blank = {own for own in _LAYER_OF_COLUMN if all(getattr(row, own) == "_" for row in rows)}
    return [
        metric
        for metric in _METRICS
        if left_out.isdisjoint(metric.compared) and blank.isdisjoint(metric.needed)
    ]


@public("deepnlp.metrics")
def conllu_report(
    gold: Iterable[ConlluSentence],
    predicted: Iterable[ConlluSentence],
    *,
    layers: Iterable[str] | None = None,
) -> ConlluReport:
    """Compares two analyses of one text as the scorer of the CoNLL 2018 shared task does.

    They may split it into other tokens and sentences. Subtypes of relations, features that are not
    universal, and empty nodes do not count. Any lemma is right where the gold one is blank, and a
    word whose gold head is blank is not counted in the scores of dependencies. A score whose gold
    column is blank throughout is left out.

    Parameters
    ----------
    layers
        Gives only the scores of these: "tags", "features", "lemmas" or "dependencies".

    Examples
    --------
    >>> from deepnlp import ConlluSentence
    >>> gold = ConlluSentence.from_rows([(1, "Go", "go", "VERB"), (2, "on", "on", "ADV")])
    >>> found = ConlluSentence.from_rows([(1, "Go", "go", "VERB"), (2, "on", "on", "ADP")])
    >>> print(conllu_report([gold], [found], layers=["tags"]))
               precision  recall      F1  aligned     gold
    Tokens        1.0000  1.0000  1.0000                 2
    Sentences     1.0000  1.0000  1.0000                 1
    Words         1.0000  1.0000  1.0000                 2
    UPOS          0.5000  0.5000  0.5000   0.5000        2

    References
    ----------
    Zeman, Hajič, Popel, Potthast, Straka, Ginter, Nivre and Petrov (2018), "CoNLL 2018 shared
    task: multilingual parsing from raw text to Universal Dependencies".
    """
    gold, predicted = _listed(gold, "gold"), _listed(predicted, "predicted")
    if not gold:
        raise InputError("there are no examples to score")
    wanted, found = segment_both(gold, predicted)
    gold_numbers = align(wanted, found)
    gold_words = _analyses(wanted.rows, {number: number for number in range(len(wanted.rows))})
    words = _analyses(found.rows, gold_numbers)
    pairs = [(gold_words[gold_number], words[own]) for own, gold_number in gold_numbers.items()]

    # What the gold sentences leave open is not held against a prediction.
    for gold_word, word in pairs:
        if gold_word.lemma == "_":
            word.lemma = "_"
    unjudged = {own for own, other in gold_numbers.items() if gold_words[other].head == _BLANK}
    with_heads = (
        [word for word in gold_words if word.head != _BLANK],
        [word for number, word in enumerate(words) if number not in unjudged],
        [pair for pair in pairs if pair[0].head != _BLANK],
    )

    scores = {}
    for metric in _chosen_metrics(wanted.rows, layers):
        counted = with_heads if "head" in metric.compared else (gold_words, words, pairs)
        scores[metric.title.lower()] = _score_words(metric, *counted)
    return ConlluReport(
        score_ranges(wanted.tokens, found.tokens),
        score_ranges(wanted.sentences, found.sentences),
        Scores(len(pairs), len(words), len(gold_words)),
        **scores,
    )
