from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from deepnlp import TextClassifier
from deepnlp.cli._data import Examples, Input, TrainingData
from deepnlp.cli._texts.data import labeled_texts
from deepnlp.cli._training import is_search
from deepnlp.cli._vectors.train import add_vectors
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


def read(model: TextClassifier, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    """The texts are streamed, unless they have to be split."""
    validation = Stream([values["dev"]], values).read_all() if values.get("dev") else None
    stream = Stream(files, values)
    X, y = stream.read_all() if values.get("folds") or is_search(values) else (stream, None)
    if values["unlabeled"]:
        stream.check_start()
    add_vectors(model, values, "classifier")
    return TrainingData(X, y, validation)


def summary(model: TextClassifier, X: Stream | list[str]) -> str:
    several = ", any number to a text," if model.multilabel_ else ""
    count = X.count if isinstance(X, Stream) else len(X)
    return f"{len(model.classes_)} labels{several} from {count:,} texts"
