from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from deepnlp import _core, metrics
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted, NeuralEstimator
from deepnlp._base.options import encode_options
from deepnlp._base.public import public
from deepnlp._data.arrays import to_floats
from deepnlp._data.labels import encode_transcripts, restore_labels, to_transcripts
from deepnlp._models.rows.row_estimator import Floats


@public("deepnlp")
class AcousticModel(NeuralEstimator[_core.AcousticModel]):
    """A speech recogniser: a deep belief net scores the states of hidden Markov models.

    An utterance is a matrix with a row of features, such as log filter banks, for each frame. Its
    transcript is a list of words or phones, or a string of them; no times are needed.

    Examples
    --------
    >>> up = np.linspace(-1, 1, 12)[:, None]
    >>> model = AcousticModel(hidden=32, states=3).fit(20 * [up, -up], 20 * ["rise", "fall"])
    >>> model.predict([np.concatenate([up, -up])])
    [['rise', 'fall']]

    References
    ----------
    Mohamed, Dahl and Hinton (2012), "Acoustic modeling using deep belief networks".
    """

    _kind = "acoustic"

    hidden: int | Sequence[int] | None = None
    window: int | None = None
    states: int | None = None
    lm_weight: float | None = None
    insertion_penalty: float | None = None
    pretrain_epochs: int | None = None
    pretrain_learning_rate: float | None = None
    dropout: float | None = None

    def _convert(self, X: Any, y: Any) -> tuple[_core.Speech, str | None]:
        units, names, label_type = encode_transcripts(to_transcripts(y))
        return _core.Speech(_to_utterances(X), units, names), label_type if names else None

    def _decoding(self) -> dict[str, Any]:
        return {"lm_weight": self.lm_weight, "insertion_penalty": self.insertion_penalty}

    def _to_save(self) -> Fitted:
        """With the options of decoding as they are now."""
        model, notes = self._require_fitted()
        self.predict([])  # It refuses values that loading would.
        options = json.loads(notes.get("options", "{}")) | self._decoding()
        return Fitted(model, {**notes, "options": encode_options(dict(sorted(options.items())))})

    @property
    def classes_(self) -> list[Any]:
        """The units, sorted."""
        model, notes = self._require_fitted()
        return sorted(restore_labels(model.labels, notes))

    def predict(self, X: Any) -> list[list[Any]]:
        """The units heard in each utterance. One that is too short for any has none."""
        model, notes = self._require_fitted()
        data = _core.Speech(_to_utterances(X), [], [])
        with self._session() as session:
            heard = model.recognize(session, encode_options(self._decoding()), data)
        units = restore_labels(model.labels, notes)
        return [[units[number] for number in numbers] for numbers in heard]

    def align(self, X: Any, y: Any) -> list[list[tuple[int, int, Any]]]:
        """For each unit of each transcript, its first frame, one past its last, and the unit."""
        model, _ = self._require_fitted()
        transcripts = to_transcripts(y)
        with self._session() as session:
            paths = model.align(session, self._convert(X, transcripts)[0])
        states = self.settings_["states"]
        spans = []
        for path, units in zip(paths, transcripts, strict=True):
            edges = np.searchsorted(path, states * np.arange(len(units) + 1)).tolist()
            spans.append(list(zip(edges[:-1], edges[1:], units, strict=True)))
        return spans

    def score(self, X: Any, y: Any) -> float:
        """One minus the error rate over units."""
        return 1 - metrics.error_rate(y, self.predict(X))


def _to_utterances(X: Any) -> list[Floats]:
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise InputError(f"expected a list of utterances, not {type(X).__name__}")
    utterances = [to_floats(frames, "an utterance") for frames in X]
    for index, frames in enumerate(utterances):
        if frames.ndim != 2:
            raise InputError(
                f"X must be a list of matrices, each with a row for each frame; item {index} has "
                f"the shape {frames.shape}"
            )
    return utterances
