from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from deepnlp import TextClassifier
from deepnlp.cli._data import Examples, Input
from deepnlp.cli._texts.data import labeled_texts
from deepnlp.io._label_checks import Spellings


class Stream:
    """The files' texts and labels, which it counts as they pass."""

    def __init__(self, files: Sequence[str], values: dict[str, Any]) -> None:
        self._files, self._values = files, values
        self.count = 0

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        spellings = Spellings(self._values.get("similar_labels"))  # Files may differ in theirs.
        for file in self._files:
            for example in labeled_texts(Input(file, self._values)):
                self.count += 1
                yield example.text, spellings.read(example.label, example.origin)

    def check_start(self) -> None:
        """So that a wrong file is refused before other long work."""
        for file in self._files:
            is_pipe = file == "-" or Path(file).is_fifo()
            if not is_pipe:
                next(labeled_texts(Input(file, self._values)), None)

    def read_all(self) -> Examples:
        examples = list(self)
        return [text for text, _ in examples], [label for _, label in examples]

    def summary(self, model: TextClassifier, _: Any) -> str:
        several = ", any number to a text," if model.multilabel_ else ""
        return f"{len(model.classes_)} labels{several} from {self.count:,} texts"
