"""Where each annotation tool keeps a record's text and spans. Offsets here are the file's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from deepnlp.io import _label_studio as label_studio
from deepnlp.io._json import Fields, RecordError, SpacyPair
from deepnlp.io._offsets import Unit

Format = Literal["prodigy", "doccano", "label-studio", "spacy"]

_SPAN_KEYS = ("spans", "entities", "label", "labels", "annotations")


class RawSpan(NamedTuple):
    start: Any
    end: Any
    label: Any
    text: Any = None  # What the tool says lies between the offsets.


def format_of(fields: Fields) -> Format | None:
    """None for a record that has no place for spans."""
    if label_studio.is_task(fields):
        return "label-studio"
    if isinstance(fields, SpacyPair):
        return "spacy"
    key = _span_key(fields)
    return None if key is None else "prodigy" if key == "spans" else "doccano"


def usual_unit(format: Format | None) -> Unit:
    """doccano stores the offsets that the browser gives it."""
    return "utf-16" if format == "doccano" else "code-points"


def _span_key(fields: Fields) -> str | None:
    """A list of strings is a text's classes, or a task's choices, and not spans."""
    lists = [name for name in _SPAN_KEYS if isinstance(fields.get(name), list)]
    filled = [name for name in lists if fields[name] and not isinstance(fields[name][0], str)]
    empty = [name for name in lists if not fields[name]]
    return next(iter(filled + empty), None)


def _read_item(item: Any) -> list[RawSpan]:
    if isinstance(item, list) and len(item) == 3:
        return [RawSpan(*item)]
    if not isinstance(item, dict) or not item.keys() & {"start", "start_offset"}:
        raise RecordError(f"expected a span with a start, an end and a label, not {item!r:.60}")
    if item.get("answer") == "reject":
        return []
    start = item.get("start", item.get("start_offset"))
    end = item.get("end", item.get("end_offset"))
    labels = item.get("labels", item.get("label"))
    labels = labels if isinstance(labels, list) and labels else [labels]
    return [RawSpan(start, end, label, item.get("text")) for label in labels]


def _plain_items(fields: Fields) -> list[Any] | None:
    for key in _SPAN_KEYS:
        value = fields.get(key)
        if isinstance(value, list | None):
            continue
        if not key.startswith("label") or str(value).startswith(("[", "{")):
            raise RecordError(f'expected a list in the field "{key}", not {value!r:.60}')
    # A list that cannot be spans is still returned, so that its first item is named as the fault.
    lists = [key for key in _SPAN_KEYS if isinstance(fields.get(key), list)]
    found = _span_key(fields) or next(iter(lists), None)
    return fields[found] if found else None


def spans_of(fields: Fields) -> list[RawSpan] | None:
    """None if the record has no place for spans, as some tools write one that has none."""
    if label_studio.is_task(fields):
        annotations = label_studio.annotations_of(fields)
        items = label_studio.regions_of(annotations[-1]) if annotations else None
    else:
        items = _plain_items(fields)
    return None if items is None else [span for item in items for span in _read_item(item)]


def new_record(text: str, format: Format) -> Fields:
    return {"data": {"text": text}} if format == "label-studio" else {"text": text}


def with_spans(
    fields: Fields, spans: Sequence[RawSpan], format: Format, control: Fields | None
) -> Any:
    """The record with these spans in place of its own. Label Studio gets them as a prediction."""
    if format == "label-studio":
        return label_studio.with_prediction(fields, spans, control or label_studio.TEMPLATE_CONTROL)
    if format == "spacy":
        others = {name: value for name, value in fields.items() if name != "text"}
        return [fields["text"], {**others, "entities": [span[:3] for span in spans]}]
    if "relations" in fields:  # They join spans that are gone.
        fields = {**fields, "relations": []}
    if format == "prodigy":
        return {**fields, "spans": [span._asdict() for span in spans]}
    key = _span_key(fields) or ("entities" if "label" in fields else "label")
    if key == "entities" and not any(isinstance(item, list) for item in fields.get(key) or []):
        items: list[Any] = [
            {"id": number, "label": span.label, "start_offset": span.start, "end_offset": span.end}
            for number, span in enumerate(spans)
        ]
    else:
        items = [[span.start, span.end, span.label] for span in spans]
    return {**fields, key: items}
