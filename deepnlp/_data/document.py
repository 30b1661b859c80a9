"""What annotating a text gives. Offsets count code points, so ``text[start:end]`` is the item."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.options import encode_options
from deepnlp._base.public import public

TokenizerName = Literal["unicode", "whitespace", "characters"]
LearnedTokenizerName = Literal[TokenizerName, "learned"]


@public("deepnlp")
class Token(NamedTuple):
    text: str
    start: int
    end: int
    tag: Any
    confidence: float


@public("deepnlp")
class Span(NamedTuple):
    text: str
    start: int
    end: int
    label: str
    confidence: float


@public("deepnlp")
class Sentence(NamedTuple):
    text: str
    start: int
    end: int
    tokens: list[Token]
    spans: list[Span]


@public("deepnlp")
class Document(NamedTuple):
    text: str
    sentences: list[Sentence]

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def spans(self) -> list[Span]:
        return [span for sentence in self.sentences for span in sentence.spans]

    def to_dict(self) -> dict[str, Any]:
        """The text, and flat lists of its sentences, tokens and spans, ready for JSON."""
        return {
            "text": self.text,
            "sentences": [{"start": item.start, "end": item.end} for item in self.sentences],
            "tokens": [to_record(token) for token in self.tokens],
            "spans": [to_record(span) for span in self.spans],
        }


def to_record(item: Token | Span) -> dict[str, Any]:
    return {**item._asdict(), "confidence": round(item.confidence, 4)}


@public("deepnlp")
def tokenize(text: str, *, tokenizer: TokenizerName = "unicode") -> list[list[str]]:
    """Splits a text into sentences of tokens, as a model with this ``tokenizer`` would.

    >>> tokenize("Dr. Lee isn't in. Call later!")
    [['Dr.', 'Lee', 'is', "n't", 'in', '.'], ['Call', 'later', '!']]
    """
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}")
    return _core.tokenize(text, encode_options({"tokenizer": tokenizer}))
