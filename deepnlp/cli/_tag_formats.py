"""The output formats of ``deepnlp predict``."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, count, zip_longest
from typing import Any, cast, get_args

from deepnlp import Document, Tagger
from deepnlp._data.views.conllu import surface
from deepnlp.io._columns import split_fields
from deepnlp.io._conll import conllu_row
from deepnlp.io._layout import CONLLU_FIELDS, Chunk, Column, Layout
from deepnlp.io._offsets import Unit
from deepnlp.io._span_formats import Format, new_record
from deepnlp.io._spans import encode_record, join_records

Writer = Callable[[Document], str]

TOOLS = get_args(Format)
NAMES = ("text", "columns", "conllu", "jsonl", *TOOLS)
UNIVERSAL_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X", "_"),
}


def conllu_field(model: Tagger, tag: Column | None) -> str:
    """Where CoNLL-U gets the tags: the field that was named for them, or else the one they suit."""
    if isinstance(tag, str) and tag.lower() in CONLLU_FIELDS:
        return tag.lower()
    if model.scheme_ is not None:
        return "misc"
    return "upos" if UNIVERSAL_TAGS.issuperset(model.classes_) else "xpos"


def _fill(field: str, old: str, tag: Any) -> str:
    """MISC is shared with other tools, so a tag joins it as Tag=..."""
    if field != "misc":
        return str(tag)
    kept = [item for item in old.split("|") if item != "_" and not item.startswith("Tag=")]
    return "|".join([*kept, f"Tag={tag}"])


def _text(document: Document) -> str:
    return " ".join([f"{token.text}/{token.tag}" for token in document.tokens]) + "\n"


def _columns(document: Document) -> str:
    return "".join(
        "".join([f"{token.text}\t{token.tag}\n" for token in sentence.tokens]) + "\n"
        for sentence in document.sentences
    )


def _conllu(document: Document, field: str, numbers: Iterator[int]) -> str:
    lines = []
    for sentence, following in zip_longest(document.sentences, document.sentences[1:]):
        written = surface(sentence, following)
        words = zip(sentence.tokens, written.forms, written.misc, strict=True)
        rows = [
            conllu_row(number, form, {"misc": misc, field: _fill(field, misc, token.tag)})
            for number, (token, form, misc) in enumerate(words, start=1)
        ]
        lines += [f"# sent_id = {next(numbers)}", f"# text = {written.text}"]
        lines += [written.with_ranges(rows), ""]
    return "".join(line + "\n" for line in lines)


def _jsonl(document: Document) -> str:
    return json.dumps(document.to_dict(), ensure_ascii=False) + "\n"


def _for_tool(document: Document, format: Format, unit: Unit | None) -> str:
    spans = [(span.start, span.end, span.label) for span in document.spans]
    return encode_record(new_record(document.text, format), document.text, spans, format, unit)


def write(
    batches: Iterable[list[Document]], name: str, field: str, unit: Unit | None
) -> Iterator[str]:
    if name in TOOLS:
        format = cast(Format, name)
        lines = ([_for_tool(document, format, unit) for document in batch] for batch in batches)
        return join_records(lines, format)
    conllu = partial(_conllu, field=field, numbers=count(1))
    writers: list[Writer] = [_text, _columns, conllu, _jsonl]
    return ("".join(map(writers[NAMES.index(name)], batch)) for batch in batches)


def write_back(chunk: Chunk, layout: Layout, tags: list[list[Any]], field: str) -> str:
    """The chunk's own lines, with the tags in their CoNLL-U field or as one more column."""
    lines = list(chunk.lines)
    separator = "\t" if layout.tabs or layout.width == 1 else " "
    column = CONLLU_FIELDS.index(field)
    for position, line in enumerate([] if layout.is_conllu or not layout.names else lines):
        if line.rstrip(" \t") == layout.header:
            lines[position] = f"{layout.header}{separator}tag"
        elif re.match(r"# *global\.columns *=", line):
            lines[position] = f"{line.rstrip()} DEEPNLP:TAG"
    for position, tag in zip(chunk.token_lines, chain.from_iterable(tags), strict=True):
        fields = split_fields(lines[position], layout.tabs)
        if layout.is_conllu:
            fields[column] = _fill(field, fields[column], tag)
        else:
            fields.append(str(tag))
        lines[position] = separator.join(fields)
    return "".join(line + "\n" for line in lines)
