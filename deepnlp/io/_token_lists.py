"""Tagged sentences that take a line or a record each: ``word|tag`` lines, and lists in JSON."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from deepnlp._base.errors import InputError
from deepnlp.io._columns import split_fields
from deepnlp.io._json import Fields, RecordError, find_field, located, read_records
from deepnlp.io._layout import Chunk, Column, Layout

_WORD_FIELDS = ("tokens", "words")
_SPAN_TAG_FIELDS = ("ner_tags", "chunk_tags")
_TAG_FIELDS = ("ner_tags", "tags", "labels", "ner", "upos", "pos_tags", "chunk_tags")
_HAS_WORDS = re.compile(r'"(tokens|words)"\s*:\s*\[\s*"', re.IGNORECASE)
_HAS_TAGS = re.compile(rf'"({"|".join(_TAG_FIELDS)})"\s*:\s*\[\s*["0-9]', re.IGNORECASE)


def holds_token_lists(first_lines: list[str]) -> bool:
    """Of JSON. A record of spans may have its tokens too, but then it has a text and no tags."""
    head = "\n".join(first_lines)
    return bool(_HAS_WORDS.search(head) and (_HAS_TAGS.search(head) or '"text"' not in head))


def _list(fields: Fields, wanted: Column | None, usual: tuple[str, ...], option: str) -> str:
    lists = {name: value for name, value in fields.items() if isinstance(value, list)}
    if (found := find_field(lists, wanted, usual)) is None:
        raise RecordError(
            f'expected a list in the field "{wanted or usual[0]}"; '
            f"the {option} option can name another, such as: {', '.join(lists) or 'none here'}"
        )
    return found


def _tags(tags: list[Any], field: str, names: Sequence[str] | None) -> list[Any]:
    """Hugging Face's data sets number their tags, and an export leaves the names behind."""
    if all(isinstance(tag, str) and tag for tag in tags):
        return tags
    if any(type(tag) is not int for tag in tags):
        raise RecordError(f'expected all strings or all integers in the field "{field}"')
    if names is None and field in _SPAN_TAG_FIELDS:
        raise RecordError(
            f'"{field}" holds numbers, which mark no spans; set the tag-names option to their '
            "names in order, such as O,B-PER,I-PER"
        )
    if names is not None and not 0 <= min(tags) <= max(tags) < len(names):
        raise RecordError(f'"{field}" has a number that is not from 0 to {len(names) - 1}')
    return tags if names is None else [str(names[tag]) for tag in tags]


def record_tokens(fields: Fields, word: Column | None, features: Sequence[Column]) -> list[Any]:
    columns = [fields[_list(fields, word, _WORD_FIELDS, "word")]]
    if not all(isinstance(token, str) for token in columns[0]):
        raise RecordError("expected a string for each token")
    columns += [list(map(str, fields[_list(fields, name, (), "features")])) for name in features]
    if len(set(map(len, columns))) > 1:
        raise RecordError("its lists of words and features differ in length")
    return list(zip(*columns, strict=True)) if features else list(columns[0])


def json_chunks(
    batches: Iterator[list[str]],
    name: str,
    word: Column | None,
    tag: Column | None,
    features: Sequence[Column],
    tag_names: Sequence[str] | None,
) -> Iterator[Chunk]:
    for records in read_records(batches, name):
        chunk = Chunk([], 0, [], [], [])
        for fields, origin, line in records:
            with located(origin):
                tokens = record_tokens(fields, word, features)
                field = _list(fields, tag, _TAG_FIELDS, "tag")
                tags = _tags(fields[field], field, tag_names)
                if len(tags) != len(tokens):
                    raise RecordError(f"it has {len(tokens)} tokens but {len(tags)} tags")
            if tokens:
                chunk.sentences.append(tokens)
                chunk.tags.append(tags)
                chunk.token_lines.extend([line] * len(tokens))
        yield chunk


def barred_width(first_lines: list[str]) -> int | None:
    """The parts of a token in lines such as ``York|NNP|B-LOC``, or None if these are not such."""
    if any("\t" in line.strip(" \t") for line in first_lines):
        return None
    items = list(chain.from_iterable(split_fields(line, False) for line in first_lines))
    widths = Counter(item.count("|") + 1 for item in items if "|" in item[1:-1])
    return widths.most_common(1)[0][0] if sum(widths.values()) * 4 > 3 * len(items) else None


def barred_chunks(
    batches: Iterator[list[str]],
    name: str,
    width: int,
    word: Column | None,
    tag: Column | None,
    features: Sequence[Column],
) -> Iterator[Chunk]:
    """The parts count from the right, so that a word may hold a bar."""
    layout = Layout(tabs=False, width=width)
    inputs = layout.input_columns(word, features, name)
    output = layout.tag_column(tag, inputs, name)
    first_line = 1
    for lines in batches:
        chunk = Chunk(lines, first_line, [], [], [])
        for position, line in enumerate(lines):
            rows = [item.rsplit("|", width - 1) for item in split_fields(line, False)]
            for row in rows:
                if len(row) != width or not all(row):
                    raise InputError(
                        f"{name}, line {first_line + position}: expected a word and its tags in "
                        f"{width} parts with | between them, not {'|'.join(row)!r:.60}"
                    )
            if rows:
                tokens = [tuple(row[at] for at in inputs) for row in rows]
                chunk.sentences.append(tokens if features else [token[0] for token in tokens])
                chunk.tags.append([row[output] for row in rows])
                chunk.token_lines.extend([position] * len(rows))
        first_line += len(lines)
        yield chunk
