"""Scores, as fractions. Span scores are those of the CoNLL shared tasks' conlleval script."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._data.frames import checked_frames
from deepnlp._data.labels import edit_distances, label_array, to_transcripts
from deepnlp._data.spans import checked_spans
from deepnlp._data.tree import Tree, native_trees
from deepnlp.metrics._conllu import AlignedScores, ConlluReport, conllu_report
from deepnlp.metrics._raw_text import RawTextReport
from deepnlp.metrics._report import Report, tally
from deepnlp.metrics._scores import Scores

__all__ = [
    "AlignedScores",
    "ConlluReport",
    "RawTextReport",
    "Report",
    "Scores",
    "accuracy",
    "bracket_report",
    "conllu_report",
    "error_rate",
    "in_domain_ratio",
    "kl_divergence",
    "label_report",
    "multilabel_report",
    "relation_report",
    "report",
    "role_report",
    "span_f1",
    "span_report",
    "transfer_loss",
    "transfer_ratio",
]

TagLists = Iterable[Sequence[Any]]


def report(gold: TagLists, predicted: TagLists, *, spans: bool | None = None) -> Report:
    """Compares lists of tags, by exact spans or by tokens. By default the tags decide which.

    >>> print(report([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]]))
               precision  recall      F1     gold
    LOC           1.0000  1.0000  1.0000        1
    PER           0.0000  0.0000  0.0000        1
    all spans     0.5000  0.5000  0.5000        2
    <BLANKLINE>
    span F1 0.5000, accuracy 0.7500 on 4 tokens
    """
    return _native_report(*_core.score_tags(gold, predicted, spans))


def bracket_report(
    gold: Iterable[Tree], predicted: Iterable[Tree], *, labeled: bool = True
) -> Report:
    """Compares constituency trees as evalb does with COLLINS.prm. The accuracy is of their tags.

    >>> gold = Tree.fromstring("(S (NP (N time)) (VP (V flies) (A fast)) (. .))")
    >>> found = Tree.fromstring("(S (N time) (VP (V flies) (A fast) (. .)))")
    >>> bracket_report([gold], [found]).score
    0.8
    """
    trees = native_trees(gold), native_trees(predicted)
    return _native_report(*_core.score_brackets(*trees, labeled))


def role_report(gold: Iterable[Iterable[Any]], predicted: Iterable[Iterable[Any]]) -> Report:
    """Compares each sentence's frames as the CoNLL-2005 scorer does.

    An argument and its continuations, such as ARG1 and C-ARG1, count as one, which is right only if
    every piece is. The predicate's own words do not count.

    >>> gold = [[(1, [(0, 1, "ARG0"), (2, 4, "ARG1")])]]
    >>> role_report(gold, [[(1, [(0, 1, "ARG0"), (2, 3, "ARG1")])]]).score
    0.5
    """
    *_, counts = _core.score_frames(checked_frames(gold), checked_frames(predicted))
    return Report(True, None, None, {label: Scores(*own) for label, own in counts.items()})


def _native_report(
    by_spans: bool, tokens: int, correct: int, counts: dict[str, tuple[int, int, int]]
) -> Report:
    labels = {label: Scores(*numbers) for label, numbers in counts.items()}
    return Report(by_spans, tokens, correct / max(tokens, 1), labels)


def span_report(gold: Iterable[Sequence[Any]], predicted: Iterable[Sequence[Any]]) -> Report:
    """Compares spans of raw text, given as a list of ``(start, end, label)`` for each text.

    >>> span_report([[(0, 3, "PER"), (7, 11, "LOC")]], [[(7, 11, "LOC")]]).total.recall
    0.5
    """
    wanted, found = checked_spans(gold), checked_spans(predicted)
    if len(wanted) != len(found):
        raise InputError(f"there are gold spans for {len(wanted)} texts, not {len(found)}")
    if not wanted:
        raise InputError("there are no examples to score")
    gold_set, predicted_set = (
        {(text, *span) for text, spans in enumerate(side) for span in spans}
        for side in (wanted, found)
    )
    sides = (gold_set & predicted_set, predicted_set, gold_set)
    return Report(True, None, None, tally(*([span[-1] for span in side] for side in sides)))


def _require_as_many(wanted: list[Any], found: list[Any]) -> None:
    if len(wanted) != len(found):
        raise InputError(f"there are {len(wanted)} gold labels but {len(found)} predictions")
    if not wanted:
        raise InputError("there are no examples to score")


def _require_alike(gold: list[Any], predicted: list[Any]) -> None:
    if gold and predicted and isinstance(gold[0], str) != isinstance(predicted[0], str):
        raise InputError(
            f"the gold labels are like {gold[0]!r}, but the predictions like {predicted[0]!r}"
        )


def label_report(gold: Iterable[Any], predicted: Iterable[Any]) -> Report:
    """Compares two lists with a label for each example.

    >>> label_report(["a", "b", "b"], ["a", "a", "b"]).labels["b"].recall
    0.5
    """
    wanted, found = list(gold), list(predicted)
    _require_as_many(wanted, found)
    wanted, found = label_array(wanted).tolist(), label_array(found).tolist()
    _require_alike(wanted, found)
    correct = [label for label, other in zip(wanted, found, strict=True) if label == other]
    labels = tally(correct, found, wanted)
    return Report(False, len(wanted), len(correct) / len(wanted), labels, "examples")


def relation_report(gold: Iterable[Any], predicted: Iterable[Any]) -> Report:
    """Compares relations as the scorer of SemEval-2010 Task 8 does. A missing prediction is None.

    Name(e1,e2) and Name(e2,e1) are one relation, in which the wrong direction is an error. The
    score is the mean F1 of the gold relations, and neither Other nor no_relation is one.

    >>> relation_report(["A(e1,e2)", "A(e2,e1)", "Other"], ["A(e1,e2)", "A(e1,e2)", "Other"]).score
    0.5
    """
    wanted, found = label_array(list(gold)).tolist(), list(predicted)
    _require_alike(wanted, [label for label in found if label is not None])
    names = {None: "", **{label: str(label) for label in wanted}}  # So that 1.0 is 1.
    texts = ([names.get(label, str(label)) for label in side] for side in (wanted, found))
    report = _native_report(*_core.score_relations(*texts))
    return replace(report, unit="examples", macro=True)


def multilabel_report(gold: Iterable[Iterable[Any]], predicted: Iterable[Iterable[Any]]) -> Report:
    """Compares two lists with a collection of labels for each example.

    >>> multilabel_report([["a", "b"], ["b"]], [["a"], ["b"]]).score
    0.8
    """
    wanted, found = (
        [{labels} if isinstance(labels, str) else set(labels) for labels in side]
        for side in (gold, predicted)
    )
    _require_as_many(wanted, found)
    label_array(list(set().union(*wanted, *found)))
    sides = (map(set.intersection, wanted, found), found, wanted)
    labels = tally(*([label for labels in side for label in labels] for side in sides))
    exact = sum(map(set.__eq__, wanted, found)) / len(wanted)
    return Report(False, len(wanted), exact, labels, "examples", multilabel=True)


def span_f1(gold: TagLists, predicted: TagLists) -> float:
    """F1 over spans whose ends and type are all right, in any usual tag scheme."""
    return report(gold, predicted, spans=True).score


def accuracy(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The share of labels that are right, given as two lists of labels or of lists of tags."""
    wanted, found = list(gold), list(predicted)
    if wanted and isinstance(wanted[0], Iterable) and not isinstance(wanted[0], str):
        return report(wanted, found, spans=False).score
    return label_report(wanted, found).score


def kl_divergence(gold: ArrayLike, predicted: ArrayLike) -> float:
    """The mean over rows of KL(gold || predicted), in nats. A row may hold counts of votes.

    >>> round(kl_divergence([[3, 0]], [[0.5, 0.5]]), 4)
    0.6931
    """
    from scipy.special import rel_entr

    try:
        both = np.array([gold, predicted], np.float64)
    except (TypeError, ValueError):
        raise InputError("expected two matrices of numbers, of the same shape") from None
    if both.ndim != 3 or both.size == 0:
        raise InputError(f"expected a row for each example, not the shape {both.shape[1:]}")
    totals = both.sum(axis=2, keepdims=True)
    if not (np.isfinite(both).all() and (both >= 0).all() and totals.all()):
        raise InputError("each row must hold weights from 0, not all of them 0")
    return float(rel_entr(*(both / totals)).sum(axis=1).mean())


def error_rate(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """Substitutions, insertions and deletions, over the number of gold words or phones.

    A transcript is a list of units, or a string of them with spaces between.

    >>> error_rate(["one two three four"], [["one", "three", "four"]])
    0.25
    """
    wanted, found = to_transcripts(gold), to_transcripts(predicted)
    if len(wanted) != len(found):
        raise InputError(f"there are {len(wanted)} gold transcripts but {len(found)} predictions")
    units = sum(map(len, wanted))
    if units == 0:
        raise InputError("there are no examples to score")
    return sum(edit_distances(wanted, found)) / units


def transfer_loss(errors: ArrayLike, baseline: ArrayLike) -> NDArray[np.float64]:
    """For each source and target domain, the error beyond a baseline's within the target.

    ``errors[s][t]`` is the error on domain t after training on domain s. ``baseline[t]`` is that
    of a model without adaptation, trained and tested on t (Glorot, Bordes and Bengio 2011).

    >>> transfer_loss([[0.125, 0.5], [0.25, 0.25]], [0.125, 0.25]).tolist()
    [[0.0, 0.25], [0.125, 0.0]]
    """
    table, within = _domain_errors(errors, baseline)
    return table - within


def transfer_ratio(errors: ArrayLike, baseline: ArrayLike) -> float:
    """The mean of ``errors[s][t] / baseline[t]`` over the pairs of different domains."""
    ratios = _domain_ratios(errors, baseline)
    return float(ratios[~np.eye(len(ratios), dtype=bool)].mean())


def in_domain_ratio(errors: ArrayLike, baseline: ArrayLike) -> float:
    """The mean of ``errors[t][t] / baseline[t]``."""
    return float(_domain_ratios(errors, baseline).diagonal().mean())


def _domain_ratios(errors: ArrayLike, baseline: ArrayLike) -> NDArray[np.float64]:
    table, within = _domain_errors(errors, baseline)
    if not within.all():
        raise InputError("a baseline error is 0, so there is no ratio; use transfer_loss")
    return table / within


def _domain_errors(
    errors: ArrayLike, baseline: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    try:
        table, within = np.array(errors, np.float64), np.array(baseline, np.float64)
    except (TypeError, ValueError):
        raise InputError("expected a matrix and a list of numbers") from None
    if within.ndim != 1 or len(within) < 2 or table.shape != 2 * within.shape:
        raise InputError(
            "for n domains, two or more, expected n by n errors and n of the baseline's, "
            f"not the shapes {table.shape} and {within.shape}"
        )
    if not all(((values >= 0) & (values <= 1)).all() for values in (table, within)):
        raise InputError("errors are fractions from 0 to 1")
    return table, within
