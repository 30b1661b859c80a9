"""Tokens that know the text that they were split from, which is what a segmenter learns from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.annotated_sentence import MultiwordToken, SentenceLayers
from deepnlp._data.conllu_sentence import ConlluSentence
from deepnlp._data.document import Sentence


@public("deepnlp")
class WrittenSentence(list[Any]):
    """A list of tokens, and how they were written. It equals the plain list.

    ``io.read_conll`` gives one for each sentence that has a ``# text`` comment.

    Parameters
    ----------
    tokens
        The words, or tuples of a word and its features.
    text
        The sentence as it was written.
    multiword
        For each token that is several words, ``(start, stop, form)``: the words
        ``tokens[start:stop]`` are written as ``form``.
    starts_paragraph
        Whether a paragraph or a document begins with it.
    space_after
        False if the next sentence follows with no space.

    Examples
    --------
    >>> sentence = WrittenSentence(["de", "o", "mar"], "do mar", multiword=[(0, 2, "do")])
    >>> sentence == ["de", "o", "mar"], sentence.text
    (True, 'do mar')
    """

    def __init__(
        self,
        tokens: Iterable[Any],
        text: str,
        *,
        multiword: Iterable[tuple[int, int, str]] = (),
        starts_paragraph: bool = False,
        space_after: bool = True,
    ) -> None:
        if isinstance(tokens, str) or not isinstance(text, str):
            raise InputError("a WrittenSentence takes a list of tokens, and then their text")
        super().__init__(tokens)
        self.text = text
        self.multiword = _checked_ranges(multiword, len(self)) if multiword else ()
        self.starts_paragraph = bool(starts_paragraph)
        self.space_after = bool(space_after)


def _checked_ranges(ranges: Iterable[Any], length: int) -> tuple[tuple[int, int, str], ...]:
    checked = []
    done = 0
    for item in ranges:
        match item:
            case (int(start), int(stop), str(form)) if done <= start < stop <= length:
                checked.append((start, stop, form))
                done = stop
            case _:
                raise InputError(
                    f"multiword must list (start, stop, form) in order, within the {length} "
                    f"tokens and without overlaps, but it has {item!r}"
                )
    return tuple(checked)


def as_written(
    sentence: Sentence | SentenceLayers, multiword: Iterable[MultiwordToken]
) -> WrittenSentence:
    """The words that a model has found in raw text, without their labels."""
    ranges = [(token.first, token.stop, token.text) for token in multiword]
    return WrittenSentence([word.text for word in sentence.tokens], sentence.text, multiword=ranges)


def raw_text(sentences: Iterable[ConlluSentence | WrittenSentence]) -> list[str]:
    """The paragraphs that the sentences were split from."""
    paragraphs: list[list[str]] = []
    gap = ""
    for index, sentence in enumerate(sentences):
        if not isinstance(sentence, ConlluSentence | WrittenSentence):
            raise InputError(f"sentence {index} has no '# text' comment, so its text is unknown")
        if sentence.starts_paragraph or not paragraphs:
            paragraphs.append([sentence.text])
        else:
            paragraphs[-1] += gap, sentence.text
        gap = " " if sentence.space_after else ""
    return ["".join(pieces) for pieces in paragraphs]
