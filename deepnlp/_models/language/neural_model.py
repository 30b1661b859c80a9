from __future__ import annotations

from typing import Any, Literal

from deepnlp import _core
from deepnlp._base.estimator import Activation, Path
from deepnlp._base.public import public
from deepnlp._data.document import TokenizerName
from deepnlp._data.vectors import WordVectors, embeddings_of
from deepnlp._models.language.language_model import BaseLanguageModel
from deepnlp._models.words.word_estimator import WordEstimator
from deepnlp.optim import Optimizer


@public("deepnlp")
class LanguageModel(BaseLanguageModel, WordEstimator[_core.LanguageModel]):
    """Predicts each word of a sentence from those before it. Any architecture takes any output.

    See :class:`BaseLanguageModel` for its methods and further options.

    Parameters
    ----------
    architecture
        "lstm" (the default), Elman's "recurrent" network, or over a window of words
        "feedforward" or "log-bilinear".
    output
        "softmax" over all the words; the same, trained on "sampled" ones; a softmax over a
        "shortlist", with n-grams for the rest; "classes" of words; or a binary "tree". Each is
        exactly normalised when it scores. Default "sampled", or "softmax" up to 2,000 words.
    dim
        The width of a word's vector. Default 256, or less for a small corpus.
    hidden
        The width of a hidden layer. Default dim.
    layers
        Of a recurrent network or an LSTM. Default 1.
    window
        How many words before the next one it reads. Default 6, and at most 10.
    direct
        Connect a feed-forward network's words straight to its output too.
    activation
        Default "rectifier" for a feed-forward network, and "tanh" for a recurrent one.
    tied
        Use the same vectors to read words and to predict them. On by default; a tree has none.
    shortlist
        How many words the shortlist has. Default 2,048.
    classes
        Default twice the square root of the number of words.
    samples
        The random words that "sampled" adds to those of each batch. Default 512.
    truncation
        The most steps that a gradient goes back through time. Default 35.
    vectors
        Pre-trained word vectors, or the path of a file of them, for the model's own to start from.
    min_count
        A word that comes less often becomes <unk>. Default 2, or 5 from two million tokens; 1 for
        a text of under 500, or one with its own <unk>.
    dropout
        The share of the words' vectors and of each hidden layer dropped in training. Default 0.1
        to 0.3.
    batch_size
        Words in a step, rounded up to whole sentences. Default 1,024, or fewer for small data.

    Examples
    --------
    >>> model = LanguageModel().fit(["the cat purrs", "the dog barks"] * 20)
    >>> model.next_words("the dog", k=1)[0][0]
    'barks'
    >>> likely, unlikely = model.log_probabilities(["the cat purrs", "the cat barks"])
    >>> bool(likely > unlikely)
    True

    References
    ----------
    Bengio, Ducharme, Vincent and Jauvin (2003), "A neural probabilistic language model".
    Mnih and Hinton (2007), "Three new graphical models for statistical language modelling".
    Mikolov, Karafiat, Burget, Cernocky and Khudanpur (2010), "Recurrent neural network based
    language model".
    """

    _kind = "lm"

    def __init__(
        self,
        *,
        architecture: Literal["feedforward", "log-bilinear", "recurrent", "lstm"] | None = None,
        output: Literal["softmax", "shortlist", "classes", "tree", "sampled"] | None = None,
        dim: int | None = None,
        hidden: int | None = None,
        layers: int | None = None,
        window: int | None = None,
        direct: bool | None = None,
        activation: Activation | None = None,
        tied: bool | None = None,
        shortlist: int | None = None,
        classes: int | None = None,
        samples: int | None = None,
        truncation: int | None = None,
        vectors: WordVectors | Path | None = None,
        min_count: int | None = None,
        max_words: int | None = None,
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

    def _begin_training(
        self, session: _core.Session, data: Any, validation: Any, earlier: Any
    ) -> _core.Training:
        vectors = self._fixed_vectors(None) if earlier is None else None
        options = self._encoded_options()
        return _core.train_language_model(session, options, data, validation, vectors, earlier)

    @property
    def vectors_(self) -> WordVectors:
        """A copy of those by which it reads words."""
        return embeddings_of(self._fitted_anywhere().model)

    def _learns_from_shares(self) -> bool:
        return "shortlist" not in self._option_in_force("output")
