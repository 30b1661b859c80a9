from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Path, encode_path
from deepnlp._base.loading import wrap
from deepnlp._base.options import decode_options, name_sources
from deepnlp._base.public import public
from deepnlp._models.language.language_model import BaseLanguageModel, OnePassModel
from deepnlp._models.ngrams.ngram_model import NgramModel
from deepnlp._models.parts import MetaEstimator, with_its_options
from deepnlp.io._corpus import encode_corpus

if TYPE_CHECKING:
    from typing_extensions import Self


def _native_part(given: Any) -> _core.LanguageModel:
    if isinstance(given, NgramModel):  # It may be too large to copy.
        model = given._fitted_anywhere().model
    elif isinstance(given, BaseLanguageModel):
        model = with_its_options(given)
    elif isinstance(given, str | os.PathLike):
        model = _core.load_file(encode_path(given))
    else:
        raise InputError(f"models must be language models or paths, not {type(given).__name__}")
    if not isinstance(model, _core.LanguageModel):
        raise InputError(f"{given} holds a model of the kind {model.kind}, not a language model")
    return model


@public("deepnlp")
class InterpolatedModel(OnePassModel, MetaEstimator[_core.LanguageModel]):
    """The weighted mean of some language models' probabilities, over all the words of any of them.

    ``fit`` takes held-out text, and finds the weights that make it likeliest, by EM. See
    :class:`BaseLanguageModel` for its methods.

    Examples
    --------
    >>> cats, dogs = NgramModel().fit(["cats purr"]), NgramModel().fit(["dogs bark"])
    >>> mixed = InterpolatedModel(models=[cats, dogs]).fit(["cats purr"] * 9 + ["dogs bark"])
    >>> mixed.weights_[0] > 0.8
    True
    """

    _kind = "interpolated"

    models: Sequence[BaseLanguageModel | Path] | None = None
    weights: Sequence[float] | None = None

    def fit(
        self,
        X: Any = None,
        y: Any = None,
        *,
        validation: Any = None,
        checkpoint: Path | None = None,
    ) -> Self:
        """``X`` is text that none of the models was trained on. With ``weights`` it is not read."""
        return super().fit(X, validation=validation, checkpoint=checkpoint)

    def _convert(self, X: Any, y: Any) -> tuple[Any, None]:
        """The models say how the text is split, so it waits for them."""
        return X, None

    def _learn(self, session: _core.Session, data: Any, *_: Any) -> Any:
        if not isinstance(self.models, list | tuple) or not self.models:
            raise InputError("models must be a list of language models, or of their paths")
        parts = list(map(_native_part, self.models))
        if self.weights is not None:
            return _core.InterpolatedModel(parts, self._given_weights())
        if data is None:
            raise InputError("give fit some held-out text, or else set the weights")
        tokenizer = decode_options(parts[0].settings)["tokenizer"]
        return _core.fit_interpolation(
            session, parts, encode_corpus(data, tokenizer, self._threads())
        )

    def _given_weights(self) -> list[float]:
        weights: Any = self.weights
        try:
            return list(map(float, [weights] if isinstance(weights, str) else weights))
        except (TypeError, ValueError):
            raise InputError(f"weights must be a list of numbers, not {weights!r}") from None

    def _saved_options(self) -> dict[str, Any]:
        weights = None if self.weights is None else self._given_weights()
        return {"models": name_sources(self.models), "weights": weights}

    @property
    def models_(self) -> list[BaseLanguageModel]:
        """Its copies of them."""
        return list(map(wrap, self._fitted_anywhere().model.parts))

    @property
    def weights_(self) -> list[float]:
        """They sum to 1."""
        return list(self._fitted_anywhere().model.weights)
