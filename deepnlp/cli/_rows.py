"""What the commands do with the classifiers and the encoders of rows of numbers."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from io import StringIO
from typing import Any

import click
import numpy as np

from deepnlp import InputError, metrics
from deepnlp._data.arrays import is_sparse
from deepnlp._models.rows.row_estimator import RowEstimator, _columns_digest
from deepnlp._models.transformer import Transformer
from deepnlp.cli._data import LABELS_FILE, Input, TrainingData
from deepnlp.cli._evaluation import Evaluation, label_mistakes, score_line
from deepnlp.cli._options import derive_options
from deepnlp.cli._training import is_search
from deepnlp.io._label_checks import Spellings
from deepnlp.io._row_batches import RowBatch
from deepnlp.io._rows import read_rows

FORMATS = ("label", "jsonl", "vector")
PARAMETERS = [LABELS_FILE, *derive_options(read_rows)]
ZERO_BASED = derive_options(read_rows, "zero_based")


class _Table(np.ndarray[Any, Any]):
    """It names its columns as a data frame does, so that the model remembers them."""

    columns: Sequence[str] = ()


def _batches(
    data: Input, width: int | None, columns: str | None, *, keeps_rows: bool = False
) -> Iterator[RowBatch]:
    """``columns`` is the digest of the names that the training data's columns had."""
    options = {**data.options(read_rows), "encoding": data.encoding}
    for batch in read_rows(data.source, data.labels_file, width, keeps_rows, **options):
        if columns and _columns_digest(batch) not in (None, columns):
            raise InputError(
                f"{data.name}: the header does not name the training data's columns, in their order"
            )
        yield batch


def _batches_for(model: RowEstimator[Any], data: Input, *, keeps_rows: bool) -> Iterator[RowBatch]:
    columns = model._fitted_anywhere().notes.get("columns")
    return _batches(data, model.n_features_in_, columns, keeps_rows=keeps_rows)


def _stacked(batches: list[RowBatch]) -> Any:
    """A sparse batch is only as wide as its last value, so it is widened to the others."""
    matrices = [batch.rows for batch in batches]
    width = max(rows.shape[1] for rows in matrices)
    for batch in batches:
        if is_sparse(batch.rows):
            batch.rows.resize(batch.rows.shape[0], width)
        elif batch.rows.shape[1] != width:
            raise InputError(
                f"{batch.origin(0)}: it has {batch.rows.shape[1]} numbers, and other rows {width}"
            )
    if any(map(is_sparse, matrices)):
        from scipy import sparse

        return sparse.vstack(list(map(sparse.csr_matrix, matrices)), format="csr")
    table = np.concatenate(matrices).view(_Table)
    table.columns = batches[0].columns
    return table


def _with_text_labels(batches: list[RowBatch]) -> list[RowBatch]:
    """A table's labels are always text, so an array's beside them must be too."""

    def as_text(label: Any) -> str | None:
        return None if label is None else str(label)

    return [own._replace(labels=own.labels and list(map(as_text, own.labels))) for own in batches]


def _labels(batches: list[RowBatch], spellings: Spellings, *, are_needed: bool) -> list[Any]:
    labels = []
    for batch in batches:
        if batch.labels is None and are_needed:
            raise InputError(
                f"{batch.name} has no labels that can be told; name their column with --label, or "
                "their file with --labels"
            )
        for row, label in enumerate(batch.labels or [None] * len(batch.numbers)):
            if label is None and are_needed:
                raise InputError(f"{batch.origin(row)}: the label is missing")
            labels.append(spellings.read(label, batch.origin(row)))
    return labels


def read(model: RowEstimator[Any], files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    batches: list[RowBatch] = []
    for file in files:
        columns = _columns_digest(batches[0]) if batches else None
        batches += _batches(Input(file, values), None, columns)
    X = _stacked(batches)
    if values["zero_based"] is None and any(batch.is_svmlight for batch in batches):
        values["zero_based"] = True  # The model remembers it.
    held_out = []
    if values.get("dev"):
        held_out = list(_batches(Input(values["dev"], values), X.shape[1], _columns_digest(X)))
    if model._ignores_y:
        return TrainingData(X, None, _stacked(held_out) if held_out else None)

    if any(isinstance(label, str) for batch in batches + held_out for label in batch.labels or ()):
        batches, held_out = _with_text_labels(batches), _with_text_labels(held_out)
    spellings = Spellings(values["similar_labels"])
    y = _labels(batches, spellings, are_needed=not isinstance(model, Transformer))
    gold = _labels(held_out, spellings, are_needed=True)
    if all(label is None for label in y) and (values.get("folds") or is_search(values) or gold):
        raise click.UsageError("--dev, --folds and tune score labels, and the rows have none")
    return TrainingData(X, y, (_stacked(held_out), gold) if held_out else None)


def _classes(model: Any) -> list[Any]:
    return list(np.asarray(getattr(model, "classes_", [])).tolist())


def summary(model: RowEstimator[Any], X: Any) -> str:
    learned = f"{len(_classes(model))} labels" if _classes(model) else "codes"
    return f"{learned} from {X.shape[0]:,} rows of {X.shape[1]:,} numbers"


def _codes(model: Any, rows: Any) -> str:
    text = StringIO()
    np.savetxt(text, model.transform(rows), fmt="%.6g")
    return text.getvalue()


def _records(model: Any, rows: Any) -> str:
    labels, lines = _classes(model), []
    for row in model.predict_proba(rows).tolist():
        shares = {label: round(share, 4) for label, share in zip(labels, row, strict=True)}
        record = {"label": labels[row.index(max(row))], "probabilities": shares}
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    return "".join(lines)


def _label_lines(model: Any, rows: Any) -> str:
    return "".join(f"{label}\n" for label in model.predict(rows).tolist())


def results(model: RowEstimator[Any], data: Input) -> Iterator[str]:
    writers: dict[str, Any] = {"label": _label_lines, "jsonl": _records} if _classes(model) else {}
    if isinstance(model, Transformer):
        writers["vector"] = _codes
    output = data.option("output") or next(iter(writers))
    if output not in writers:
        raise click.UsageError(f"for this model, --format must be one of {', '.join(writers)}")
    for batch in _batches_for(model, data, keeps_rows=True):
        yield writers[output](model, batch.rows)


def evaluate(model: Any, data: Input) -> Evaluation | str:
    """Labels are compared as text, since a CSV file has no other type."""
    if not _classes(model) and data.lists_mistakes:
        raise click.UsageError("--mistakes does not apply to a model without labels")
    if not _classes(model) and not model._ignores_y:
        raise InputError("the model has learned no labels, so it has no score; predict gives codes")
    batches = list(_batches_for(model, data, keeps_rows=False))
    X = _stacked(batches)
    if model._ignores_y:
        return score_line(data, "score", model.score(X), X.shape[0], "rows")
    spellings = Spellings(data.option("similar_labels"), _classes(model))
    gold = list(map(str, _labels(batches, spellings, are_needed=True)))
    predicted = list(map(str, model.predict(X).tolist()))
    origins = (batch.origin(row) for batch in batches for row in range(len(batch.numbers)))
    report = metrics.label_report(gold, predicted)
    return Evaluation(report, *label_mistakes(data, origins, gold, predicted), {})
