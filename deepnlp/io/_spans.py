from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from deepnlp._errors import InputError, warn
from deepnlp._spans import LabeledSpan, LocatedSpans, checked_spans
from deepnlp.io import _label_studio as label_studio
from deepnlp.io import _span_formats as formats
from deepnlp.io._files import Source, name_of, read_lines, write_text
from deepnlp.io._json import Fields, Record, RecordError, located, read_records
from deepnlp.io._offsets import Ruler, Unit, has_astral
from deepnlp.io._span_formats import Format, LeftOut, RawSpan

_SURROGATE = re.compile("[\ud800-\udfff]")


def _require_choice(name: str, value: str, choices: Any) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")


def read_span_records(batches: Iterator[list[str]], name: str) -> Iterator[list[Record]]:
    """Label Studio's short form becomes tasks. It is an array, so a task's rows come together."""
    for batch in read_records(batches, name):
        records: list[Record] = []
        tasks: dict[str, Fields] = {}
        for fields, origin in batch:
            if label_studio.is_short_form(fields):
                fields = label_studio.from_short_form(fields)
                first = tasks.setdefault(repr(fields.get("id", origin)), fields)
                if first is not fields and first["data"] == fields["data"]:
                    first["annotations"] += fields["annotations"]
                    continue
            records.append(Record(fields, origin))
        yield records


def record_text(record: Record, key: str | None) -> str:
    with located(record):
        text = formats.text_of(record.fields, key)
        if _SURROGATE.search(text):
            raise RecordError("the text holds half of a surrogate pair, which is no character")
    return text


def _integer(value: Any) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    if isinstance(value, str) and re.fullmatch("[0-9]{1,18}", value):
        return int(value)
    raise RecordError(f"expected an integer offset, not {value!r:.40}")


def _squeezed(text: str) -> str:
    """Label Studio's copy of a span may have its line ends escaped and its spaces collapsed."""
    return "".join(text.replace("\\n", "").split())


class _SpanPlacer:
    """Finds the spans of one text. A copy of a span's own text settles how its offsets count."""

    def __init__(self, text: str, unit: Unit) -> None:
        self._text = text
        self._unit = unit
        self._rulers = [Ruler(text, unit)]
        if has_astral(text) or "\r\n" in text:
            self._rulers += [
                Ruler(text, other, joins_line_ends=joins)
                for joins in (False, True)
                for other in get_args(Unit)
            ]

    def place(self, span: RawSpan) -> LabeledSpan:
        if type(span.label) not in (str, int) or not str(span.label).strip():
            raise RecordError(f"expected a label for the span at {span.start}, not {span.label!r}")
        offsets = _integer(span.start), _integer(span.end)
        has_copy = isinstance(span.text, str)
        for ruler in self._rulers if has_copy else self._rulers[:1]:
            start, end = map(ruler.to_position, offsets)
            if start is None or end is None or start > end:
                continue
            if not has_copy or _squeezed(self._text[start:end]) == _squeezed(span.text):
                return start, end, str(span.label).strip()
        raise RecordError(self._fault(span, *offsets))

    def _fault(self, span: RawSpan, start: int, end: int) -> str:
        name = f"the {span.label} span from {start} to {end}"
        if isinstance(span.text, str) and 0 <= start <= end:
            return (
                f"{name} should read {span.text[:60]!r}, but reads {self._text[start:end][:60]!r}"
            )
        may_be_utf16 = self._unit == "code-points" and has_astral(self._text)
        hint = "; if the tool counts an emoji as two, set offsets to utf-16" if may_be_utf16 else ""
        return f"{name} is not a part of the text, which has {len(self._text)} characters{hint}"


def parse_spans(
    batches: Iterator[list[str]],
    name: str,
    *,
    text: str | None = None,
    offsets: Unit = "code-points",
) -> tuple[list[str], list[list[LabeledSpan]]]:
    _require_choice("offsets", offsets, Unit)
    texts: list[str] = []
    spans: list[list[LabeledSpan]] = []
    remarks: Counter[str] = Counter()
    has_span_field = False
    for record in (record for batch in read_span_records(batches, name) for record in batch):
        body = record_text(record, text)
        with located(record):
            try:
                found = formats.spans_of(record.fields)
            except LeftOut as reason:
                remarks[f"left out as {reason}"] += 1
                continue
            own = LocatedSpans(map(_SpanPlacer(body, offsets).place, found or []))
            is_task = label_studio.is_task(record.fields)
            if is_task and len(label_studio.annotations_of(record.fields)) > 1:
                remarks["annotated more than once, of which the last was read"] += 1
        own.origin = record.origin
        has_span_field = has_span_field or found is not None
        texts.append(body)
        spans.append(own)

    summary = "; ".join(
        f"{count} {'record' if count == 1 else 'records'} {remark}"
        for remark, count in remarks.items()
    )
    if not has_span_field:
        raise InputError(
            f"{name} holds no spans{f' ({summary})' if summary else ''}; "
            "expected an export of Prodigy, doccano or Label Studio"
        )
    if summary:
        warn(f"{name}: {summary}")
    return texts, spans


def read_spans(
    source: Source,
    *,
    text: str | None = None,
    offsets: Unit = "code-points",
    encoding: str = "utf-8",
) -> tuple[list[str], list[list[LabeledSpan]]]:
    """Reads an export of Prodigy, doccano or Label Studio, as ``(texts, spans)``.

    Each text has a list of ``(start, end, label)``, such that ``text[start:end]`` is the span.

    Parameters
    ----------
    text
        The JSON field that holds the text. By default "text", or a Label Studio task's only string.
    offsets
        What the JSON's offsets count. With "utf-16" an emoji is two. Default "code-points".
    encoding
        Of the file's text.

    Examples
    --------
    >>> from io import StringIO
    >>> read_spans(StringIO('{"text": "Fly to York", "label": [[7, 11, "CITY"]]}'))
    (['Fly to York'], [[(7, 11, 'CITY')]])
    """
    return parse_spans(read_lines(source, encoding), name_of(source), text=text, offsets=offsets)


def encode_record(
    fields: Fields,
    text: str,
    spans: Iterable[LabeledSpan],
    format: Format,
    unit: Unit,
    control: Fields | None = None,
) -> str:
    """One line of JSON: the record with these spans."""
    offset = Ruler(text, unit).to_offset
    raw = [
        RawSpan(offset(start), offset(end), label, text[start:end]) for start, end, label in spans
    ]
    line = json.dumps(formats.with_spans(fields, raw, format, control), ensure_ascii=False)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):x}", line)


def join_records(batches: Iterable[list[str]], format: Format) -> Iterator[str]:
    """Label Studio imports an array, and the others JSON Lines."""
    if format != "label-studio":
        yield from ("".join(line + "\n" for line in lines) for lines in batches)
        return
    opening = "["
    for lines in filter(None, batches):
        yield opening + "\n" + ",\n".join(lines)
        opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"


def write_spans(
    destination: Source,
    texts: Iterable[str],
    spans: Iterable[Sequence[Any]],
    *,
    format: Format = "prodigy",
    offsets: Unit = "code-points",
    encoding: str = "utf-8",
) -> None:
    """Writes texts and their spans for an annotation tool to import, or ``read_spans`` to read.

    A span is ``(start, end, label)`` or a :class:`deepnlp.Span`.
    """
    _require_choice("format", format, Format)
    _require_choice("offsets", offsets, Unit)
    if isinstance(texts, str):
        raise InputError("texts must be a list of strings, not one string")
    bodies = list(texts)
    lines = [
        encode_record(formats.new_record(body, format), body, own, format, offsets)
        for body, own in zip(bodies, checked_spans(spans, bodies), strict=True)
    ]
    write_text(destination, "".join(join_records([lines], format)), encoding)
