"""Which of an annotation tool's records are examples, for spans and for labels alike."""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal, get_args

from deepnlp._base.errors import InputError
from deepnlp.io import _label_studio as label_studio
from deepnlp.io._json import Fields

Empty = Literal["keep", "skip"]

_LEAST_CHANCE = 1e-6


def require_choice(name: str, value: str | None, choices: Any) -> None:
    if value is not None and value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")


class Remarks:
    """Counts the records that were not read as they stand."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def leaves_out(self, fields: Fields) -> bool:
        """Prodigy keeps what was rejected or ignored, and Label Studio what nobody has done."""
        if fields.get("answer") in ("reject", "ignore"):
            self._counts[f'left out as answered "{fields["answer"]}"'] += 1
            return True
        if not label_studio.is_task(fields):
            return False
        count = len(label_studio.annotations_of(fields))
        if count == 0:
            self._counts["left out as not annotated"] += 1
        elif count > 1:
            self._counts["annotated more than once, of which the last was read"] += 1
        return count == 0

    def __str__(self) -> str:
        return "; ".join(
            f"{count} {'record' if count == 1 else 'records'} {remark}"
            for remark, count in self._counts.items()
        )


class EmptyRecords:
    """doccano writes the same for a text that has nothing to mark as for one that nobody opened."""

    def __init__(self) -> None:
        self._total = self._empty = self._last_run = 0

    def add(self, is_empty: bool) -> None:
        self._total += 1
        self._empty += is_empty
        self._last_run = self._last_run + 1 if is_empty else 0

    def refuse_if_unfinished(self, name: str, what: str) -> None:
        """That is, if most are empty, or more at the end than chance allows."""
        share_before = (self._empty - self._last_run + 1) / (self._total - self._last_run + 2)
        if 2 * self._empty > self._total or share_before**self._last_run < _LEAST_CHANCE:
            raise InputError(
                f"{name}: {self._empty:,} of {self._total:,} texts have no {what}, and may never "
                "have been annotated; set the empty option to skip them, or to keep them as "
                "examples that have none"
            )
