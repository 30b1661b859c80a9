from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, Literal, overload

from deepnlp import _core, metrics
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted, UnsupervisedEstimator
from deepnlp._base.public import public
from deepnlp._data.columns import list_examples, only_column
from deepnlp._data.labels import restore_labels
from deepnlp._data.written_sentence import WrittenSentence
from deepnlp._models.tagging.window_tagger import (
    Tokens,
    WindowTagger,
    tag_names,
)
from deepnlp.metrics._raw_text import score_from_raw_text

Corpora = dict[str, tuple[list[Any], list[Any]]]


@public("deepnlp")
class MultiTaskTagger(
    WindowTagger[_core.MultiTaskTagger], UnsupervisedEstimator[_core.MultiTaskTagger]
):
    """Learns several kinds of tags at once, from a corpus for each, and predicts them in one pass.

    ``X`` is a dict with ``(sentences, tags)`` for each task's name. A task whose tags are None is
    unlabelled text, on which the model learns to tell real windows from corrupt ones. Or, as
    scikit-learn needs it, ``X`` is a list of sentences, and ``y`` has for each a dict with the tags
    of any of the tasks.

    ``validation`` has the form of the data, and its tasks' mean counts. ``partial_fit`` continues
    on any of the tasks or on new ones.

    Examples
    --------
    >>> tags = [["Ada", "sings"], ["Dogs", "bark"]], [["NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> names = [["Ada", "sings"], ["Hello"]], [["B-PER", "O"], ["O"]]
    >>> tagger = MultiTaskTagger().fit({"tags": tags, "names": names})
    >>> tagger.predict([["Ada", "sings"]])
    [{'tags': ['NOUN', 'VERB'], 'names': ['B-PER', 'O']}]
    >>> tagger.score({"names": names})
    {'names': 1.0}

    References
    ----------
    Collobert and Weston (2008), "A unified architecture for natural language processing: deep
    neural networks with multitask learning".
    """

    _kind = "multitask"

    share: Literal["first-layer", "lookups"] | None = None

    def _as_pair(self, validation: Any, y: Any) -> Any:
        return (validation, None) if isinstance(validation, Mapping) else validation

    def _convert(self, X: Any, y: Any) -> tuple[_core.MultiTaskData, str]:
        corpora, unlabeled = _by_task(X, y)
        data = _core.MultiTaskData([(name, *pair) for name, pair in corpora.items()], unlabeled)
        first_tags = (next(chain.from_iterable(tags), None) for _, tags in corpora.values())
        are_integers = {isinstance(tag, Integral) for tag in first_tags if tag is not None}
        if len(are_integers) > 1:
            raise InputError("the tasks' tags mix the types int and str")
        return data, "int" if True in are_integers else "str"

    @property
    def classes_(self) -> dict[str, list[Any]]:
        """For each task, the tags seen in training, sorted."""
        model, notes = self._require_fitted()
        tags = (sorted(restore_labels(tag_set.tags, notes)) for tag_set in model.tag_sets)
        return dict(zip(model.tasks, tags, strict=True))

    def _predict_tasks(self, fitted: Fitted, X: Any, tasks: Sequence[str]) -> list[list[list[Any]]]:
        model: _core.Tagger = fitted.model
        for task in tasks:
            if task not in model.tasks:
                raise InputError(f"there is no task {task!r}; there are {', '.join(model.tasks)}")
        names = zip(model.tasks, tag_names(fitted), strict=True)
        wanted = [own if task in tasks else None for task, own in names]
        found = dict(
            zip(model.tasks, model.predict(only_column(X), wanted, self._threads()), strict=True)
        )
        return [found[task] for task in tasks]

    @overload
    def predict(self, X: Iterable[Tokens]) -> list[dict[str, list[Any]]]: ...
    @overload
    def predict(self, X: Iterable[Tokens], task: str) -> list[list[Any]]: ...
    def predict(self, X: Iterable[Tokens], task: str | None = None) -> list[Any]:
        """For each sentence a dict with every task's tags, or just the tags of ``task``."""
        fitted = self._require_fitted()
        if task is not None:
            return self._predict_tasks(fitted, X, [task])[0]
        tasks = fitted.model.tasks
        found = zip(*self._predict_tasks(fitted, X, tasks), strict=True)
        return [dict(zip(tasks, tags, strict=True)) for tags in found]

    @overload
    def score(self, X: Mapping[str, Any]) -> dict[str, float]: ...
    @overload
    def score(self, X: Iterable[Tokens], y: Iterable[Any]) -> float: ...
    def score(self, X: Any, y: Any = None) -> dict[str, float] | float:
        """Each task's span F1 or accuracy. For data in scikit-learn's form, their mean."""
        fitted = self._require_fitted()
        tag_sets = dict(zip(fitted.model.tasks, fitted.model.tag_sets, strict=True))
        scores = {}
        for task, (sentences, tags) in _by_task(X, y)[0].items():
            (predicted,) = self._predict_tasks(fitted, sentences, [task])
            scores[task] = metrics.report(tags, predicted, spans=bool(tag_sets[task].scheme)).score
        if not scores:
            raise InputError("there are no examples with tags to score")
        return scores if y is None else sum(scores.values()) / len(scores)

    def evaluate(
        self, X: Iterable[Tokens], y: Iterable[Sequence[Any]], task: str
    ) -> metrics.RawTextReport:
        """Scores one task, starting from the raw text, as :meth:`Tagger.evaluate` does."""

        def tag_texts(texts: list[str]) -> tuple[list[WrittenSentence], list[list[Any]]]:
            sentences, _ = self._tag_texts(texts)
            return sentences, self.predict(sentences, task)

        tag_sets = zip(self._native.tasks, self._native.tag_sets, strict=True)
        spans = any(name == task and tags.scheme for name, tags in tag_sets)
        return score_from_raw_text(X, y, tag_texts, spans=spans)


def _by_task(X: Any, y: Any) -> tuple[Corpora, list[Any]]:
    """Each task's sentences and tags, and the sentences that have none."""
    if isinstance(X, Mapping) == (y is not None):
        raise InputError(
            "expected a dict with (sentences, tags) for each task, "
            "or sentences and a dict of tags for each"
        )
    corpora, unlabeled = _from_corpora(X) if y is None else _from_sentences(X, y)
    for task in corpora:
        if not isinstance(task, str):
            raise InputError(f"a task's name must be a string, not {task!r}")
    return corpora, unlabeled


def _from_corpora(given: Mapping[str, Any]) -> tuple[Corpora, list[Any]]:
    corpora: Corpora = {}
    unlabeled: list[Any] = []
    for task, pair in given.items():
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"task {task}: expected (sentences, tags), or (sentences, None)")
        if pair[1] is None:
            unlabeled += list_examples(pair[0])
        else:
            corpora[task] = list_examples(pair[0]), list_examples(pair[1])
    return corpora, unlabeled


def _from_sentences(X: Any, y: Any) -> tuple[Corpora, list[Any]]:
    sentences, targets = list_examples(X), list_examples(y)
    if len(sentences) != len(targets):
        raise InputError(f"there are {len(sentences)} sentences but {len(targets)} dicts of tags")
    corpora: Corpora = defaultdict(lambda: ([], []))
    for number, (sentence, target) in enumerate(zip(sentences, targets, strict=True)):
        if not isinstance(target, Mapping):
            raise InputError(f"sentence {number}: expected a dict with each task's tags")
        for task, tags in target.items():
            corpora[task][0].append(sentence)
            corpora[task][1].append(tags)
    return corpora, [sentence for sentence, own in zip(sentences, targets, strict=True) if not own]
