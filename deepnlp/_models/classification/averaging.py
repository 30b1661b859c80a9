from __future__ import annotations

from collections.abc import Sequence

from deepnlp._base.public import public
from deepnlp._data.document import TokenizerName
from deepnlp._models.classification.text_model import BaseTextClassifier
from deepnlp.optim import Optimizer


@public("deepnlp")
class AveragingClassifier(BaseTextClassifier):
    """Labels texts by the mean of their words' vectors."""

    _kind = "averaging"

    def __init__(
        self,
        *,
        dim: int | None = None,
        word_ngrams: int | None = None,
        char_ngrams: int | Sequence[int] | None = None,
        tokenizer: TokenizerName | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        optimizer: str | Optimizer | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        dropout: float | None = None,
        patience: int | None = None,
        random_state: int | None = 0,
        n_threads: int | None = None,
        device: str = "cpu",
        verbose: bool | None = None,
    ) -> None:
        self._store_options(locals())
