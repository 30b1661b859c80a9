"""What the commands do with a text classifier."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from deepnlp import TextClassifier, io, metrics
from deepnlp._base.errors import warn
from deepnlp._data.label_sets import best_label, chosen_labels, label_weights, read_targets
from deepnlp._models.classification.ranking import Ranking, rank_labels
from deepnlp.cli._data import Examples, Input, TrainingData
from deepnlp.cli._evaluation import Evaluation, Mistake
from deepnlp.cli._options import USUAL_TOP
from deepnlp.cli._training import is_search
from deepnlp.cli._vectors import add_vectors
from deepnlp.io._fasttext_lines import find_prefix, split_labels
from deepnlp.io._label_checks import Spellings
from deepnlp.io._labeled import Labeled, parse_labeled, read_folder

KINDS = ("text", "json", "table")
FORMATS = ("label", "scores", "jsonl")
OPTIONS = [
    click.Option(
        ["--top"],
        type=click.IntRange(min=1),
        metavar="K",
        help="Give the K likeliest labels, nearest words, next words or answers. Default 1 for "
        "labels, and 10 for nearest words and answers.",
    ),
    click.Option(
        ["--threshold"],
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Leave out the labels that are less likely than this; with --field, the records.",
    ),
    click.Option(
        ["--explain"],
        type=click.IntRange(min=1),
        metavar="K",
        help="Give JSON Lines, with the K words that did most for each text's likeliest label.",
    ),
]
MISTAKE = "{origin}: {gold} labelled as {predicted}: {context}"

_BATCH_SCORES = 1 << 20


def labeled_texts(data: Input) -> Iterator[Labeled]:
    if data.is_folder:
        return read_folder(data.name, data.encoding)
    return parse_labeled(data.batches, data.name, **data.options(io.read_labeled))


def spelled_as_known(examples: Iterable[Labeled], model: Any, data: Input) -> list[Labeled]:
    """Those with a label. One such as 1.0 for the model's 1 is not silently a mistake."""
    spellings = Spellings(data.option("similar_labels"), model.classes_)
    return [
        Labeled(text, spellings.read(label, origin), origin)
        for text, label, origin in examples
        if label is not None
    ]


def text_batches(data: Input, kind: str | None = None) -> Iterator[list[str]]:
    """As they arrive, whether or not the file has labels too."""
    prefix = find_prefix(data.head, data.options(io.read_labeled).get("label_prefix"))
    kind = kind or data.text_kind
    if kind == "text" and prefix:
        return ([split_labels(line, prefix)[0] for line in lines] for lines in data.batches)
    return data.texts(kind)


def with_bounded_scores(batches: Iterable[list[Any]], label_count: int) -> Iterator[list[Any]]:
    """Cuts them so that a score for each text and label takes little memory."""
    size = max(16, _BATCH_SCORES // max(label_count, 1))
    for batch in batches:
        yield from (batch[first : first + size] for first in range(0, len(batch), size))


class Stream:
    """The files' texts and labels, which it counts as they pass."""

    def __init__(self, files: Sequence[str], values: dict[str, Any]) -> None:
        self._files, self._values = files, values
        self.count = 0

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        spellings = Spellings(self._values.get("similar_labels"))  # Files may differ in theirs.
        for file in self._files:
            for example in labeled_texts(Input(file, self._values)):
                self.count += 1
                yield example.text, spellings.read(example.label, example.origin)

    def check_start(self) -> None:
        """So that a wrong file is refused before other long work."""
        for file in self._files:
            is_pipe = file == "-" or Path(file).is_fifo()
            if not is_pipe:
                next(labeled_texts(Input(file, self._values)), None)

    def read_all(self) -> Examples:
        examples = list(self)
        return [text for text, _ in examples], [label for _, label in examples]


def read(model: TextClassifier, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    """The texts are streamed, unless they have to be split."""
    validation = Stream([values["dev"]], values).read_all() if values.get("dev") else None
    stream = Stream(files, values)
    X, y = stream.read_all() if values.get("folds") or is_search(values) else (stream, None)
    if values["unlabeled"]:
        stream.check_start()
    add_vectors(model, values, "classifier")
    return TrainingData(X, y, validation)


def summary(model: TextClassifier, X: Stream | list[str]) -> str:
    several = ", any number to a text," if model.multilabel_ else ""
    count = X.count if isinstance(X, Stream) else len(X)
    return f"{len(model.classes_)} labels{several} from {count:,} texts"


class Choice(NamedTuple):
    top: int | None
    threshold: float | None
    explain: int | None


def rank(model: TextClassifier, shares: Any, top: int | None, threshold: float) -> list[Ranking]:
    """Long enough to hold every label that a multi-label model chooses."""
    chosen = (
        (shares >= (threshold if model.multilabel_ and threshold else 0.5))
        .sum(axis=1)
        .max(initial=0)
    )
    return rank_labels(shares, model.classes_, max(top or USUAL_TOP, chosen), threshold)


def describe(
    model: TextClassifier, ranking: Ranking, top: int | None, least: float = 0.5
) -> dict[str, Any]:
    scores = {str(label): round(share, 4) for label, share in ranking[: top or USUAL_TOP]}
    if model.multilabel_:
        return {"labels": [label for label, share in ranking if share >= least], "scores": scores}
    return {"label": ranking[0][0] if ranking else None, "scores": scores}


def _record(model: TextClassifier, text: str, ranking: Ranking, choice: Choice) -> str:
    record = {"text": text, **describe(model, ranking, choice.top, choice.threshold or 0.5)}
    if choice.explain:
        record["words"] = [
            {**found._asdict(), "weight": round(found.weight, 4)}
            for found in model.explain(text, k=choice.explain)
        ]
    return json.dumps(record, ensure_ascii=False)


def _score_line(ranking: Ranking, top: int | None) -> str:
    return "\t".join(f"{label}\t{share:.4f}" for label, share in ranking[: top or USUAL_TOP])


def _label_lines(model: TextClassifier, texts: list[str], choice: Choice) -> list[str]:
    if not model.multilabel_ and choice.top is None and choice.threshold is None:
        return list(map(str, model.predict(texts).tolist()))
    is_plain = model.multilabel_ and choice.top is None
    top = len(model.classes_) if is_plain else choice.top or 1
    usual = 0.5 if is_plain else 0
    threshold = usual if choice.threshold is None else choice.threshold
    rankings = model.predict_top(texts, top, threshold=threshold)
    return ["\t".join(str(label) for label, _ in ranking) for ranking in rankings]


def results(model: TextClassifier, data: Input) -> Iterator[str]:
    kind, choice = data.option("kind"), Choice(*map(data.option, Choice._fields))
    output = data.option("output") or ("jsonl" if choice.explain else "label")
    if choice.explain and output != "jsonl":
        raise click.UsageError("--explain needs the format jsonl")
    for texts in with_bounded_scores(text_batches(data, kind), len(model.classes_)):
        if output == "label":
            lines = _label_lines(model, texts, choice)
        else:
            rankings = rank(model, model.predict_proba(texts), choice.top, choice.threshold or 0)
            if output == "scores":
                lines = [_score_line(ranking, choice.top) for ranking in rankings]
            else:
                pairs = zip(texts, rankings, strict=True)
                lines = [_record(model, text, ranking, choice) for text, ranking in pairs]
        yield "".join(f"{line}\n" for line in lines)


def list_mistakes(examples: list[Labeled], gold: list[Any], found: list[Any]) -> list[Mistake]:
    return [
        {"origin": origin, "gold": wanted, "predicted": given, "context": " ".join(text.split())}
        for (text, _, origin), wanted, given in zip(examples, gold, found, strict=True)
        if wanted != given
    ]


def _weights_by_text(target: Any) -> dict[str, Any]:
    return {str(label): weight for label, weight in label_weights(target).items()}


def _warn_of_unknown_labels(
    model: TextClassifier, examples: list[Labeled], targets: list[Any]
) -> None:
    known = set(map(str, model.classes_))
    for example, target in zip(examples, targets, strict=True):
        if unknown := _weights_by_text(target).keys() - known:
            warn(f"{example.origin}: the model has no label {min(unknown)!r}")
            return


def evaluate(model: TextClassifier, data: Input) -> Evaluation:
    """Labels are compared as text, since a CSV file has no other type."""
    examples = spelled_as_known(labeled_texts(data), model, data)
    targets = read_targets([example.label for example in examples], model.multilabel_).items
    _warn_of_unknown_labels(model, examples, targets)
    gold: list[Any]
    found: list[Any]
    if model.multilabel_:
        gold = [sorted(map(str, chosen_labels(target))) for target in targets]
        lists = model._label_lists(model._require_fitted(), [item.text for item in examples])
        found = [sorted(map(str, labels)) for labels in lists]
        report = metrics.multilabel_report(gold, found)
    else:
        examples = [example for example in examples if example.label != []]
        found = list(map(str, model.predict([example.text for example in examples])))
        weights = (_weights_by_text(target) for target in targets if target != [])
        gold = list(map(best_label, weights, found))
        report = metrics.label_report(gold, found)
    return Evaluation(
        report, list_mistakes(examples, gold, found) if data.lists_mistakes else [], MISTAKE, {}
    )
