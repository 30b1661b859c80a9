"""Lines up a sentence's spans with its tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from deepnlp._data.annotated_sentence import LAYERS, AnnotatedSentence, Proposition
from deepnlp._data.document import Span


class TokenIndex:
    def __init__(self, sentence: AnnotatedSentence) -> None:
        self._firsts = {word.start: index for index, word in enumerate(sentence.tokens)}
        self._ends = {word.end: index + 1 for index, word in enumerate(sentence.tokens)}

    def tokens_of(self, span: Span) -> range:
        return range(self._firsts[span.start], self._ends[span.end])

    def iob_tags(self, spans: Iterable[Span]) -> Iterator[tuple[int, str]]:
        """The number and the tag of each token that is inside a span."""
        for span in spans:
            tokens = self.tokens_of(span)
            yield tokens.start, f"B-{span.label}"
            yield from ((index, f"I-{span.label}") for index in tokens[1:])


def in_order(proposition: Proposition) -> list[Span]:
    """The predicate among its arguments."""
    return sorted([proposition.predicate, *proposition.arguments], key=lambda span: span.start)


def span_layers(sentence: AnnotatedSentence) -> dict[str, list[Span]]:
    """Its chunks and its names, each only if it was computed."""
    computed = sentence.layers
    return {layer: getattr(sentence, layer) for layer in ("chunks", "names") if layer in computed}


def left_out(sentence: AnnotatedSentence) -> list[str]:
    computed = sentence.layers
    return [layer for layer in LAYERS if layer not in computed]
