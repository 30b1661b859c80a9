"""Label Studio's tasks: ``{"data": ..., "annotations": [{"result": [region, ...]}, ...]}``."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from deepnlp.io._json import Fields, RecordError

TEMPLATE_CONTROL = {"from_name": "label", "to_name": "text"}
_CANCELLED = ("was_cancelled", "skipped")
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")


def _holds_regions(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and {"start", "labels"} <= first.keys()


def is_task(fields: Fields) -> bool:
    """Not a record that has its text at the top, and more data beside it."""
    if not isinstance(fields.get("data"), dict):
        return False
    has_strings = any(isinstance(fields[name], str) for name in fields.keys() - {"id"})
    has_results = not fields.keys().isdisjoint(["annotations", "completions", "predictions"])
    return has_results or not has_strings


def is_short_form(fields: Fields) -> bool:
    """JSON-MIN has a flat record for each annotation, with a list for each control."""
    is_marked = "annotation_id" in fields or any(map(_holds_regions, fields.values()))
    return is_marked and not is_task(fields)


def from_short_form(fields: Fields) -> Fields:
    controls = {name: value for name, value in fields.items() if _holds_regions(value)}
    result = [
        {**TEMPLATE_CONTROL, "from_name": name, "type": "labels", "value": value}
        for name, values in controls.items()
        for value in values
    ]
    return {
        **({"id": fields["id"]} if "id" in fields else {}),
        "data": {k: v for k, v in fields.items() if k not in controls and k not in _BOOKKEEPING},
        "annotations": [{"result": result}] if result or fields.get("annotation_id") else [],
    }


def _objects(fields: Fields, key: str) -> list[Fields]:
    items = fields.get(key) or []
    if key == "predictions" and isinstance(items, list):  # An export may have only their ids.
        items = [item for item in items if not isinstance(item, int)]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise RecordError(f'expected a list of objects in the field "{key}"')
    return items


def annotations_of(task: Fields) -> list[Fields]:
    """The best comes last. An export always has the field for annotations, so predictions are read
    only from a file that was made to be imported."""
    key = next((key for key in ("annotations", "completions") if key in task), "predictions")
    done = [item for item in _objects(task, key) if not any(map(item.get, _CANCELLED))]
    return [item for item in done if item.get("ground_truth")][-1:] or done


def regions_of(annotation: Fields) -> list[Fields] | None:
    """None if it has results, but none of them is a labelled region."""
    results = _objects(annotation, "result")
    values = [result.get("value") for result in results]
    regions = [value for value in values if isinstance(value, dict) and "labels" in value]
    return regions if regions or not results else None


def choices_of(annotation: Fields) -> dict[str, Any]:
    """What was chosen for the whole text, and not for a region, by the name of each control."""
    values = ((item.get("from_name"), item.get("value")) for item in _objects(annotation, "result"))
    return {
        str(control): value["choices"]
        for control, value in values
        if isinstance(value, dict) and "choices" in value and "start" not in value
    }


def control_of(task: Fields) -> Fields | None:
    """The names of the control and the text in the project's interface, if the task shows them."""
    for annotation in annotations_of(task):
        for result in _objects(annotation, "result"):
            if result.get("type") == "labels":
                return {key: result.get(key, usual) for key, usual in TEMPLATE_CONTROL.items()}
    return None


def with_prediction(task: Fields, spans: Iterable[Sequence[Any]], control: Fields) -> Fields:
    values = [
        {"start": start, "end": end, "text": text, "labels": [label]}
        for start, end, label, text in spans
    ]
    result = [{**control, "type": "labels", "value": value} for value in values]
    prediction = {"model_version": "deepnlp", "result": result}
    return {**task, "predictions": [*_objects(task, "predictions"), prediction]}
