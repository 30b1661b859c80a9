"""Labels that would become classes by mistake: a second spelling, or several in one cell."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

from deepnlp._base.errors import InputError
from deepnlp.io._annotated import require_choice

Similar = Literal["merge", "keep"]

_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*|,0+)?(e[-+][0-9]{2})?")
_FORMULA_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_SEPARATORS = "#|;,"


def _key(label: Any) -> str | Decimal:
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    text = " ".join(text.split()).removesuffix(".")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text


class Spellings:
    """Labels are alike if they differ only in case, Unicode form, a last full stop, or as the
    numbers 1 and 1.0 do."""

    def __init__(self, similar: Similar | None, known: Iterable[Any] = ()) -> None:
        require_choice("similar_labels", similar, Similar)
        self._similar = similar
        self._known = set(map(str, known))  # Such as a model's, which are compared as text.
        self._first: dict[str | Decimal, Any] = {_key(own): own for own in sorted(self._known)}
        self._read_as: dict[Any, Any] = {}
        self._origins: dict[str, str] = {}

    def read(self, label: Any, origin: str) -> Any:
        if isinstance(label, list):
            return [self.read(item, origin) for item in label]
        if label is None or isinstance(label, dict) or (self._known and str(label) in self._known):
            return label
        if label not in self._read_as:
            if _FORMULA_ERROR.fullmatch(str(label)):
                raise InputError(f"{origin}: the label is a spreadsheet's error, {label}")
            first = label if self._similar == "keep" else self._first.setdefault(_key(label), label)
            if first != label and self._similar is None:
                raise InputError(
                    f"{origin}: the labels {first!a} and {label!a} look alike; "
                    "set the similar-labels option to merge them, or to keep them apart"
                )
            self._read_as[label] = first
            self._origins.setdefault(str(label), origin)
        return self._read_as[label]

    def refuse_joined(self) -> None:
        """A label such as Pos#Late beside Pos. It is doccano that joins labels with #."""
        has_plain = any("#" not in label for label in self._origins)
        for label, origin in self._origins.items():
            for separator in filter(label.__contains__, _SEPARATORS):
                parts = [part.strip() for part in label.split(separator)]
                are_known = all(part in self._origins for part in parts)
                if all(parts) and (are_known or (separator == "#" and has_plain)):
                    raise InputError(
                        f"{origin}: {label!r} may be several labels; set the label-separator "
                        f"option to {separator!r}, or to '' if it is one"
                    )
