from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from deepnlp._errors import InputError, warn
from deepnlp.io._files import Source, files_below, name_of, peek_lines, read_lines, visible_entries
from deepnlp.io._json import Fields, Record, RecordError, located, looks_like_json, read_records
from deepnlp.io._layout import Column
from deepnlp.io._tables import EXPECTED, LABEL_NAMES, TEXT_NAMES, read_table

_FASTTEXT_LABEL = re.compile(r"(?:^|\s)__label__(\S+)")
_HEAD_LINES = 10


class Labeled(NamedTuple):
    text: Any  # A string or a pair of them, or in the command line a tree.
    label: Any
    origin: str


def _one_or_all(labels: list[Any]) -> Any:
    return labels if len(labels) > 1 else next(iter(labels), None)


def _field(fields: Fields, wanted: Column | None, usual: tuple[str, ...]) -> str | None:
    names = {name.casefold(): name for name in fields}
    candidates = usual if wanted is None else [str(wanted).casefold()]
    return next((names[name] for name in candidates if name in names), None)


def labeled_text(record: Record, key: Column | None) -> str:
    with located(record):
        text = record.fields.get(_field(record.fields, key, TEXT_NAMES) or "")
        if not isinstance(text, str):
            raise RecordError(
                f'expected a string in the field "{key or "text"}"; '
                f"the text option can name another of: {', '.join(record.fields)}"
            )
        return text


def json_label(value: Any, origin: str) -> Any:
    labels = value if isinstance(value, list) else [value]
    if any(isinstance(item, list) or item != item for item in labels):
        raise InputError(f"{origin}: expected a label, not {value!r:.60}")
    labels = [item.strip() if isinstance(item, str) else item for item in labels]
    return [] if value == [] else _one_or_all([item for item in labels if item not in (None, "")])


def _from_record(record: Record, text: Column | None, label: Column | None) -> Labeled:
    value = record.fields.get(_field(record.fields, label, LABEL_NAMES) or "")
    found = json_label(value, record.origin)
    return Labeled(labeled_text(record, text), found, record.origin)


def is_fasttext(first_lines: list[str]) -> bool:
    first = next((line for line in first_lines if line.strip(" \t")), "")
    return bool(_FASTTEXT_LABEL.search(first))


def without_labels(line: str) -> str:
    return _FASTTEXT_LABEL.sub("", line).strip(" \t")


def _from_fasttext(lines: Iterator[str], name: str) -> Iterator[Labeled]:
    for number, line in enumerate(lines, start=1):
        if line.strip(" \t"):
            label = _one_or_all(_FASTTEXT_LABEL.findall(line))
            yield Labeled(without_labels(line), label, f"{name}, line {number}")


def read_folder(folder: Source, encoding: str) -> Iterator[Labeled]:
    kinds = [kind for kind in visible_entries(Path(name_of(folder))) if kind.is_dir()]
    if not any(any(files_below(kind)) for kind in kinds):
        raise InputError(f"{name_of(folder)} has no folders of files; {EXPECTED}")
    for kind in kinds:
        for path in files_below(kind):
            text = "\n".join(chain(*read_lines(path, encoding)))
            yield Labeled(text.strip(" \t\n"), kind.name, str(path))


def _parse(
    batches: Iterator[list[str]], name: str, text: Column | None, label: Column | None
) -> Iterator[Labeled]:
    head, batches = peek_lines(batches, _HEAD_LINES)
    if not head:
        raise InputError(f"{name} is empty; {EXPECTED}")
    if looks_like_json(name, head):
        records = chain.from_iterable(read_records(batches, name))
        return (_from_record(record, text, label) for record in records)
    if is_fasttext(head):
        return _from_fasttext(chain.from_iterable(batches), name)
    rows = read_table(chain.from_iterable(batches), name, text, label)
    return (Labeled(body, found, f"{name}, line {line}") for body, found, line in rows)


class _Spellings:
    """Warns, once, of labels that differ only in case, Unicode form or a final full stop."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._first: dict[str, str] = {}
        self._has_warned = False

    def check(self, example: Labeled) -> None:
        for label in example.label if isinstance(example.label, list) else [example.label]:
            if not isinstance(label, str) or label in self._seen or self._has_warned:
                continue
            self._seen.add(label)
            key = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
            if (first := self._first.setdefault(key, label)) != label:
                warn(f"{example.origin}: the labels {first!a} and {label!a} are kept apart")
                self._has_warned = True


def parse_labeled(
    batches: Iterator[list[str]],
    name: str,
    *,
    text: Column | None = None,
    label: Column | None = None,
) -> Iterator[Labeled]:
    return check_labels(_parse(batches, name, text, label), name)


def check_labels(examples: Iterator[Labeled], name: str) -> Iterator[Labeled]:
    count = missing = 0
    first_missing = None
    spellings = _Spellings()
    for example in examples:
        spellings.check(example)
        count += 1
        if example.label is None:
            missing += 1
            first_missing = first_missing or example.origin
        yield example
    if missing == count:
        raise InputError(f"{name} has no labels; expected them where the label option says")
    if missing:
        warn(f"{first_missing} has no label; in all, {missing} of {count} have none")


def stream_labeled(
    source: Source,
    text: Column | None = None,
    label: Column | None = None,
    *,
    encoding: str = "utf-8",
) -> Iterator[tuple[str, Any]]:
    """Like :func:`read_labeled`, but yields each ``(text, label)`` as the file is read."""
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):
        examples = read_folder(source, encoding)
    else:
        batches = read_lines(source, encoding)
        examples = parse_labeled(batches, name_of(source), text=text, label=label)
    return ((example.text, example.label) for example in examples)


def read_labeled(
    source: Source,
    text: Column | None = None,
    label: Column | None = None,
    *,
    encoding: str = "utf-8",
) -> tuple[list[str], list[Any]]:
    """Reads CSV, TSV, JSON Lines, fastText's lines or a folder per class, as ``(texts, labels)``.

    A label comes back as it was given: None if it is missing, and a list if there are several
    or if JSON gives an empty one.

    Parameters
    ----------
    text
        The column or JSON field of the texts: a name, or a number from 0. By default a usual name
        such as "text".
    label
        The column or JSON field of the labels. By default a usual name such as "label".
    encoding
        Of the file's text.

    Examples
    --------
    >>> from io import StringIO
    >>> read_labeled(StringIO('Label;Text\\ngood;"Warm; witty"\\n'))
    (['Warm; witty'], ['good'])
    """
    examples = list(stream_labeled(source, text, label, encoding=encoding))
    return [body for body, _ in examples], [found for _, found in examples]
