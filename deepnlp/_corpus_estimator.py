from __future__ import annotations

from typing import TYPE_CHECKING, Any

from deepnlp import _core
from deepnlp._document import TokenizerName
from deepnlp._estimator import Estimator, Native, Path
from deepnlp.io._corpus import Corpus, encode_corpus

if TYPE_CHECKING:
    from typing_extensions import Self


class CorpusEstimator(Estimator[Native]):
    """The base of the models that learn from plain text."""

    tokenizer: TokenizerName | None

    def fit(
        self, X: Any, y: Any = None, *, validation: Any = None, checkpoint: Path | None = None
    ) -> Self:
        """Trains a new model on an io.Corpus, or on texts or lists of tokens, which are read once.

        ``y`` is ignored, and ``validation`` is more text. See :meth:`Estimator.fit`.
        """
        held_out = None
        if validation is not None:
            tokenizer = (isinstance(X, Corpus) and X._tokenizer) or self._chosen_tokenizer()
            held_out = encode_corpus(validation, tokenizer, self._threads()), None
        return super().fit(X, None, validation=held_out, checkpoint=checkpoint)

    def partial_fit(
        self, X: Any, y: Any = None, *, validation: Any = None, checkpoint: Path | None = None
    ) -> Self:
        """Like :meth:`fit`, but starts from the current weights and adds new words."""
        if not self._fitted:
            return self.fit(X, validation=validation, checkpoint=checkpoint)
        held_out = None if validation is None else (self._encode_as_fitted(validation), None)
        corpus = self._encode_as_fitted(X)
        return super().partial_fit(corpus, None, validation=held_out, checkpoint=checkpoint)

    def _chosen_tokenizer(self) -> str | None:
        return self.tokenizer

    def _encode_as_fitted(self, X: Any) -> _core.Corpus:
        return encode_corpus(X, self.settings_["tokenizer"], self._threads())

    def _convert(self, X: Any, y: Any) -> tuple[_core.Corpus, None]:
        if isinstance(X, _core.Corpus):
            return X, None
        return encode_corpus(X, self._chosen_tokenizer(), self._threads()), None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        tags.input_tags.string = True
        return tags
