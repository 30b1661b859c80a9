from __future__ import annotations

from typing import Any

from deepnlp import _core
from deepnlp._base.options import encode_options
from deepnlp._base.public import public
from deepnlp._data.document import TokenizerName
from deepnlp._models.language.language_model import OnePassModel


@public("deepnlp")
class NgramModel(OnePassModel):
    """A back-off n-gram model, counted with modified Kneser-Ney smoothing or read by io.read_arpa.

    See :class:`BaseLanguageModel` for its methods and further options.

    Parameters
    ----------
    order
        The longest n-gram, up to 10. Default 5.
    min_count
        A word that comes less often becomes <unk>. Default 1.
    device
        It computes on the CPU whatever this is.

    Examples
    --------
    >>> model = NgramModel(order=3).fit(["the cat purrs", "the dog barks"])
    >>> model.next_words("the dog", k=1)[0][0]
    'barks'

    References
    ----------
    Chen and Goodman (1998), "An empirical study of smoothing techniques for language modeling".
    """

    _kind = "ngram"

    def __init__(
        self,
        *,
        order: int | None = None,
        min_count: int | None = None,
        max_words: int | None = None,
        tokenizer: TokenizerName | None = None,
        n_threads: int | None = None,
        device: str = "cpu",
        verbose: bool | None = None,
    ) -> None:
        self._store_options(locals())

    def _learn(self, session: _core.Session, data: Any, *_: Any) -> Any:
        return _core.estimate_ngrams(session, encode_options(self._model_options()), data)
