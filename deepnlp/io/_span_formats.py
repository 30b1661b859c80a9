"""Where each annotation tool keeps a record's text and spans. Offsets here are the file's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Format = Literal["prodigy", "doccano", "label-studio"]
Fields = dict[str, Any]

_SPAN_KEYS = ("spans", "entities", "label", "labels", "annotations")


class RecordError(Exception):
    """A fault in a record. The reader adds the file and the line."""


class LeftOut(Exception):
    """The reason why a record holds nothing to learn from."""


class RawSpan(NamedTuple):
    start: Any
    end: Any
    label: Any
    text: Any = None  # What the tool says lies between the offsets.


def format_of(fields: Fields) -> Format:
    if isinstance(fields.get("data"), dict):
        return "label-studio"
    return "doccano" if _span_key(fields) not in (None, "spans") else "prodigy"


def text_of(fields: Fields, key: str | None) -> str:
    holder = fields["data"] if isinstance(fields.get("data"), dict) else fields
    strings = [name for name, value in holder.items() if isinstance(value, str)]
    if key is None:
        usual = [name for name in ("text", "data") if name in holder]
        is_only_choice = holder is not fields and len(strings) == 1
        key = usual[0] if usual else strings[0] if is_only_choice else "text"
    if key not in strings:
        raise RecordError(
            f'expected a string in the field "{key}"; '
            f"the text option can name another, such as: {', '.join(strings) or 'none here'}"
        )
    return str(holder[key])


def _span_key(fields: Fields) -> str | None:
    """Label Studio's short form names the list after a control, so that can have any name."""
    lists = {name: value for name, value in fields.items() if isinstance(value, list)}
    for name, items in lists.items():
        if items and isinstance(items[0], dict) and {"start", "labels"} <= items[0].keys():
            return name
    usual = [name for name in _SPAN_KEYS if name in lists]
    return next((name for name in usual if lists[name]), usual[0] if usual else None)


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


def _objects(fields: Fields, key: str) -> list[Fields]:
    items = fields.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise RecordError(f'expected a list of objects in the field "{key}"')
    return items


def annotations_of(task: Fields) -> list[Fields]:
    """A Label Studio task's annotations, the best last. An export always has the field for them,
    so predictions are read only from a file that was made to be imported."""
    key = next((key for key in ("annotations", "completions") if key in task), "predictions")
    done = [item for item in _objects(task, key) if not item.get("was_cancelled")]
    return [item for item in done if item.get("ground_truth")][-1:] or done


def _label_studio_items(task: Fields) -> list[Any] | None:
    annotations = annotations_of(task)
    if not annotations:
        raise LeftOut("not annotated")
    results = _objects(annotations[-1], "result")
    values = [result.get("value") for result in results]
    regions = [value for value in values if isinstance(value, dict) and "labels" in value]
    return regions if regions or not results else None


def spans_of(fields: Fields) -> list[RawSpan] | None:
    """None if the record has no place for spans, as some tools write one that has none."""
    if fields.get("answer") in ("reject", "ignore"):
        raise LeftOut(f'answered "{fields["answer"]}"')
    if format_of(fields) == "label-studio":
        items = _label_studio_items(fields)
    else:
        key = _span_key(fields)
        items = fields[key] if key else None
    for key in ("spans", "entities"):
        if not isinstance(fields.get(key), list | None):
            raise RecordError(f'expected a list in the field "{key}", not {fields[key]!r:.60}')
    return None if items is None else [span for item in items for span in _read_item(item)]


def new_record(text: str, format: Format) -> Fields:
    return {"data": {"text": text}} if format == "label-studio" else {"text": text}


def _label_studio_result(task: Fields, spans: Sequence[RawSpan]) -> list[Fields]:
    """The names must be those of the project's controls: the task's own, or else the template's."""
    seen = [result for item in annotations_of(task) for result in _objects(item, "result")]
    model = next((result for result in seen if result.get("type") == "labels"), {})
    control = {
        "from_name": model.get("from_name", "label"),
        "to_name": model.get("to_name", "text"),
        "type": "labels",
    }
    return [
        {**control, "value": {"start": start, "end": end, "text": text, "labels": [label]}}
        for start, end, label, text in spans
    ]


def with_spans(fields: Fields, spans: Sequence[RawSpan], format: Format) -> Fields:
    """The record with these spans in place of its own. Label Studio gets them as a prediction."""
    if format == "label-studio":
        prediction = {"model_version": "deepnlp", "result": _label_studio_result(fields, spans)}
        return {**fields, "predictions": [*_objects(fields, "predictions"), prediction]}
    if format == "prodigy":
        return {**fields, "spans": [span._asdict() for span in spans]}
    key = _span_key(fields) or "label"
    if key == "entities":
        items: list[Any] = [
            {"id": number, "label": span.label, "start_offset": span.start, "end_offset": span.end}
            for number, span in enumerate(spans)
        ]
    else:
        items = [[span.start, span.end, span.label] for span in spans]
    return {**fields, key: items}
