"""What the commands do with a tagger of several tasks."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import click

from deepnlp import MultiTaskTagger, io, metrics, tokenize
from deepnlp.cli._data import Examples, Input, TrainingData, for_unlabeled
from deepnlp.cli._options import column_of, derive_options
from deepnlp.cli._tagging import holds_columns, require_no_features, token_columns
from deepnlp.io._conll import ColumnReader, gather_examples, tagged_chunks
from deepnlp.io._layout import Column

FORMATS = ("text", "columns", "jsonl")

TASKS = click.Option(
    ["--tasks"],
    metavar="TASK[=COLUMN],...",
    help="For a multitask model or an annotator's names and chunks, each task's column of tags, as "
    "in upos,xpos or pos=1,chunks=2.",
)
PARAMETERS = [
    click.Option(
        ["--dev"],
        metavar="[TASK=]FILE",
        multiple=True,
        help="Validation data, for early stopping. May be repeated.",
    ),
    click.Option(
        ["--unlabeled"],
        metavar="FILE",
        multiple=True,
        help="Plain text, on which to learn to tell real windows from corrupt ones. May be "
        "repeated.",
    ),
    TASKS,
    *derive_options(io.read_conll),
]

# Each sentence's tokens, with each task's tags.
Tagged = list[tuple[list[Any], dict[str, list[Any]]]]


def _columns_by_task(tasks: str | None) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for item in filter(str.strip, (tasks or "").split(",")):
        task, _, column = map(str.strip, item.partition("="))
        if not task or task in columns:
            raise click.UsageError(f"--tasks needs a different name for each task, not {tasks}")
        columns[task] = column_of(column or task)
    return columns


def split_task(argument: str) -> tuple[str | None, str]:
    """The two parts of TASK=FILE. A plain file has no task."""
    task, _, path = argument.partition("=")
    has_task = task and path and "/" not in task and not os.path.exists(argument)
    return (task, path) if has_task else (None, argument)


def read_tasks(data: Input, usual_task: str | None = None) -> dict[str, Examples]:
    """A file that is given as TASK=FILE has that task. Any other has all those of --tasks."""
    columns: dict[str, Any] = _columns_by_task(data.option("tasks"))
    task, path = split_task(data.file)
    if task is not None:
        data, columns = data.of_file(path), {task: columns.get(task, data.option("tag"))}
    elif not columns and usual_task is not None:
        columns = {usual_task: data.option("tag")}
    elif not columns:
        raise click.UsageError(
            f"say which tags {data.name} has: give it as TASK={data.file}, or name its columns "
            "with --tasks"
        )
    batches, options = list(data.batches), data.options(io.read_conll)
    corpora = {}
    for task, column in columns.items():
        chunks = tagged_chunks(iter(batches), data.name, **{**options, "tag": column})
        corpora[task] = gather_examples(chunks, data.name)
    return corpora


def _read_all(files: Sequence[str], values: dict[str, Any]) -> Examples:
    """Sentences, and a dict of tags for each. Unlike a dict of corpora, this can be split."""
    X: list[Any] = []
    y: list[dict[str, Any]] = []
    for file in files:
        corpora = read_tasks(Input(file, values))
        sentences, tags = zip(*corpora.values(), strict=True)
        X += sentences[0]
        y += (dict(zip(corpora, own, strict=True)) for own in zip(*tags, strict=True))
    return X, y


def read(model: MultiTaskTagger, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    X, y = _read_all(files, values)
    validation = _read_all(values["dev"], values) if values["dev"] else None
    unlabeled = for_unlabeled(values)
    more = [
        sentence
        for file in values["unlabeled"]
        for text in chain.from_iterable(Input(file, unlabeled).texts())
        for sentence in tokenize(text, tokenizer=unlabeled["tokenizer"] or "unicode")
    ]
    return TrainingData(X + more, y + [{} for _ in more], validation)


def summary(model: MultiTaskTagger, X: list[Any]) -> str:
    tasks = ", ".join(f"{len(tags)} tags of {task}" for task, tags in model.classes_.items())
    return f"{tasks} from {sum(map(len, X)):,} tokens"


def _from_columns(data: Input) -> Iterator[list[list[Any]]]:
    """Each sentence is a document."""
    word, features = token_columns(data)
    for chunk in ColumnReader(data.batches, data.name, word=word, features=features, tagged=False):
        yield [[sentence] for sentence in chunk.sentences]


def _from_text(model: MultiTaskTagger, data: Input, kind: str) -> Iterator[list[list[Any]]]:
    require_no_features(model)
    return map(model._split, data.texts(kind))


def _words(tokens: list[Any]) -> list[str]:
    return [token if isinstance(token, str) else token[0] for token in tokens]


def _rows(tokens: list[Any], tags: dict[str, list[Any]], separator: str) -> Iterator[str]:
    columns = (map(str, own) for own in tags.values())
    return map(separator.join, zip(_words(tokens), *columns, strict=True))


def _text(document: Tagged) -> str:
    return " ".join(chain.from_iterable(_rows(*sentence, "/") for sentence in document)) + "\n"


def _columns(document: Tagged) -> str:
    return "".join("\n".join(_rows(*sentence, "\t")) + "\n\n" for sentence in document)


def _json_line(document: Tagged) -> str:
    sentences = [{"tokens": _words(tokens), "tags": tags} for tokens, tags in document]
    return json.dumps({"sentences": sentences}, ensure_ascii=False) + "\n"


def results(model: MultiTaskTagger, data: Input) -> Iterator[str]:
    kind = data.option("kind")
    if kind is None:
        kind = "columns" if holds_columns(data, chain(*model.classes_.values())) else data.text_kind
    output = data.option("output") or ("columns" if kind == "columns" else "text")
    write = {"text": _text, "columns": _columns, "jsonl": _json_line}[output]
    for documents in _from_columns(data) if kind == "columns" else _from_text(model, data, kind):
        sentences = list(chain.from_iterable(documents))
        tagged = zip(sentences, model.predict(sentences), strict=True)
        yield "".join(write(list(islice(tagged, len(document)))) for document in documents)


def _report(model: MultiTaskTagger, sentences: Any, tags: Any, task: str) -> metrics.Report:
    found = model.predict(sentences, task)
    gold, predicted = ([list(map(str, own)) for own in lists] for lists in (tags, found))
    tag_set = model._native.tag_sets[model._native.tasks.index(task)]
    return metrics.report(gold, predicted, spans=bool(tag_set.scheme))


def evaluate(model: MultiTaskTagger, data: Input) -> str:
    score = MultiTaskTagger.evaluate if data.option("raw_text") else _report
    reports = {task: score(model, *own, task) for task, own in read_tasks(data).items()}
    mean = sum(report.score for report in reports.values()) / len(reports)
    if data.option("as_json"):
        tasks = {task: report.to_dict() for task, report in reports.items()}
        return json.dumps({"metric": "mean", "score": mean, "tasks": tasks}, ensure_ascii=False)
    parts = [f"{task}\n{report}" for task, report in reports.items()]
    if len(reports) > 1:
        parts.append(f"mean {mean:.4f} over {len(reports)} tasks")
    return "\n\n".join(parts)
