from __future__ import annotations

from typing import TYPE_CHECKING, Any

from deepnlp import _core
from deepnlp._base.estimator import Estimator, Native, Path
from deepnlp._base.locks import synchronized
from deepnlp._base.ranks import current_ranks
from deepnlp._data.columns import refuse_rows
from deepnlp.io._corpus import Corpus, encode_corpus

if TYPE_CHECKING:
    from typing_extensions import Self


class CorpusEstimator(Estimator[Native]):
    """The base of the models that learn from plain text."""

    _ignores_y = True
    _takes = "strings"

    def fit(
        self, X: Any, y: Any = None, *, validation: Any = None, checkpoint: Path | None = None
    ) -> Self:
        """Trains a new model on an io.Corpus, or on texts or lists of tokens, which are read once.

        ``y`` is ignored, and ``validation`` is more text. See :meth:`Estimator.fit`.
        """
        held_out = None
        if validation is not None:
            tokenizer = (isinstance(X, Corpus) and X._tokenizer) or self._chosen_tokenizer()
            held_out = encode_corpus(validation, tokenizer, self._threads())
        return super().fit(X, None, validation=held_out, checkpoint=checkpoint)

    @synchronized
    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        validation: Any = None,
        checkpoint: Path | None = None,
        retention: float = 1.0,
    ) -> Self:
        """Like :meth:`fit`, but starts from the current weights and adds new words."""
        if not self._fitted:
            return self.fit(X, validation=validation, checkpoint=checkpoint)
        held_out = None if validation is None else self._encode_as_fitted(validation)
        corpus = self._encode_to_train(X, self.settings_["tokenizer"])
        return super().partial_fit(
            corpus, None, validation=held_out, checkpoint=checkpoint, retention=retention
        )

    def _chosen_tokenizer(self) -> str | None:
        return getattr(self, "tokenizer", None)  # An interpolated model lacks this option.

    def _encode_as_fitted(self, X: Any) -> _core.Corpus:
        return encode_corpus(X, self.settings_["tokenizer"], self._threads())

    def _convert(self, X: Any, y: Any) -> tuple[_core.Corpus, None]:
        if isinstance(X, _core.Corpus):
            return X, None
        return self._encode_to_train(X, self._chosen_tokenizer()), None

    def _learns_from_shares(self) -> bool:
        """Whether it needs no more of the other ranks' text than their counts of words."""
        return False

    def _encode_to_train(self, X: Any, tokenizer: str | None) -> _core.Corpus:
        refuse_rows(X)
        ranks = current_ranks.get() if self._learns_from_shares() else None
        return encode_corpus(X, tokenizer, self._threads(), ranks)

    def _option_in_force(self, name: str) -> set[Any]:
        """As it is set, and as any model that training may continue from has it."""
        return {getattr(self, name), self._fitted and self.settings_.get(name)}
