"""Pairs the words of two analyses of one text, which may split it differently.

The rules are those of Zeman et al. (2018), "CoNLL 2018 shared task: multilingual parsing from raw
text to Universal Dependencies". A token is a range of the text without its spaces. Words that are
whole tokens pair if their ranges are equal. The words of a multi-word token have no ranges of their
own, so around those the longest common subsequence of the forms decides.
"""

from __future__ import annotations

import unicodedata
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from deepnlp._base.errors import InputError
from deepnlp._data.conllu_sentence import ConlluRow, ConlluSentence, tokens_of

_CONTEXT_TOKENS = 4


class PlacedWord(NamedTuple):
    """With the range of its token."""

    number: int  # Among all the words, from 0.
    start: int
    end: int
    is_part: bool  # Of a multi-word token.
    spelling: str


def _without_spaces(form: str) -> str:
    """Decomposed, as then a text has the same characters however it is split."""
    return unicodedata.normalize("NFD", "".join(form.split()))


def only_visible(form: str) -> str:
    return "".join(own for own in _without_spaces(form) if unicodedata.category(own) != "Cf")


class Segmentation:
    """Sentences, tokens and words as ranges of ``characters``."""

    def __init__(
        self, sentences: Sequence[ConlluSentence], characters_of: Callable[[str], str]
    ) -> None:
        self._source = sentences
        self.sentences: list[tuple[int, int]] = []
        self.tokens: list[tuple[int, int]] = []
        self.words: list[PlacedWord] = []
        self.rows: list[ConlluRow] = []  # One for each word.
        pieces = []
        end = 0
        for sentence in sentences:
            sentence_start = end
            for token, rows in tokens_of(sentence.rows):
                characters = characters_of(token.form)
                start, end = end, end + len(characters)
                pieces.append(characters)
                self.tokens.append((start, end))
                is_part = "-" in token.id and start < end
                for row in rows:
                    spelling = unicodedata.normalize("NFD", row.form) if is_part else characters
                    word = PlacedWord(len(self.words), start, end, is_part, spelling.lower())
                    self.words.append(word)
                self.rows += rows
            self.sentences.append((sentence_start, end))
        self.characters = "".join(pieces)

    def describe(self, offset: int) -> str:
        """Where a character is, and the tokens around it."""
        if offset == len(self.characters):
            return "nothing more"
        index = bisect_right(self.sentences, offset, key=lambda span: span[1])
        sentence = self._source[index]
        tokens = [token for token, _ in tokens_of(sentence.rows)]
        before = sum(1 for own in self._source[:index] for _ in tokens_of(own.rows))
        at = bisect_right(self.tokens, offset, key=lambda span: span[1]) - before
        shown = tokens[max(0, at - _CONTEXT_TOKENS) : at + _CONTEXT_TOKENS + 1]
        context = " ".join(token.form for token in shown)
        where = f"sentence {index}"
        if sentence.origin:
            line = sentence.line + str(sentence).split("\n").index("\t".join(tokens[at]))
            where = f"{sentence.origin}, line {line}"
        return f"{tokens[at].form[:60]!r} in {context[:200]!r} ({where})"


def segment_both(
    gold: Sequence[ConlluSentence], predicted: Sequence[ConlluSentence]
) -> tuple[Segmentation, Segmentation]:
    """A tokenizer may drop what is invisible, so that is ignored if the texts otherwise differ."""
    for characters_of in (_without_spaces, only_visible):
        wanted, found = Segmentation(gold, characters_of), Segmentation(predicted, characters_of)
        if wanted.characters == found.characters:
            return wanted, found
    both = enumerate(zip_longest(wanted.characters, found.characters))
    offset = next(offset for offset, (one, other) in both if one != other)
    raise InputError(
        "the gold and the predicted sentences must have the same text, but the gold ones have "
        f"{wanted.describe(offset)} where the predicted have {found.describe(offset)}"
    )


def _common_subsequence(
    gold: list[PlacedWord], predicted: list[PlacedWord]
) -> Iterator[tuple[PlacedWord, PlacedWord]]:
    """Pairs equal forms as early as it can, and passes over a gold word if that costs no pair.

    A row of the usual table is one integer, after Hyyrö (2004), "Bit-parallel LCS-length
    computation revisited". The zeros among the lowest k bits of rows[i] count the longest common
    subsequence of the last i gold words and the last k predicted ones.
    """
    places: dict[str, int] = defaultdict(int)
    for bit, word in enumerate(reversed(predicted)):
        places[word.spelling] |= 1 << bit
    rows = [(1 << len(predicted)) - 1]
    for word in reversed(gold):
        matches = rows[-1] & places[word.spelling]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & rows[0])

    i, k = len(gold), len(predicted)
    while i and k:
        lowest = (1 << k) - 1
        if gold[-i].spelling == predicted[-k].spelling:
            yield gold[-i], predicted[-k]
            i, k = i - 1, k - 1
        elif (rows[i] & lowest).bit_count() == (rows[i - 1] & lowest).bit_count():
            i -= 1
        else:
            k -= 1


def _take_region(
    gold: deque[PlacedWord], predicted: deque[PlacedWord]
) -> tuple[list[PlacedWord], list[PlacedWord]]:
    """Removes the words of the shortest stretch that cuts no multi-word token of either side."""
    opener, other = (gold, predicted) if gold[0].is_part else (predicted, gold)
    if not other[0].is_part and other[0].start < opener[0].start:
        other.popleft()
    end = opener[0].end

    def is_within(word: PlacedWord) -> bool:
        return word.start < end if word.is_part else word.end <= end

    wanted: list[PlacedWord] = []
    found: list[PlacedWord] = []
    while (gold and is_within(gold[0])) or (predicted and is_within(predicted[0])):
        gold_is_next = not predicted or (gold and gold[0].start <= predicted[0].start)
        word = (gold if gold_is_next else predicted).popleft()
        (wanted if gold_is_next else found).append(word)
        if word.is_part:
            end = max(end, word.end)
    return wanted, found


def align(gold: Segmentation, predicted: Segmentation) -> dict[int, int]:
    """For each predicted word that has one, the number of its gold word."""
    pairs: list[tuple[PlacedWord, PlacedWord]] = []
    wanted, found = deque(gold.words), deque(predicted.words)
    while wanted and found:
        if wanted[0].is_part or found[0].is_part:
            pairs += _common_subsequence(*_take_region(wanted, found))
        elif (wanted[0].start, wanted[0].end) == (found[0].start, found[0].end):
            pairs.append((wanted.popleft(), found.popleft()))
        elif found[0].start == found[0].end or found[0].start < wanted[0].start:
            found.popleft()
        else:
            wanted.popleft()
    return {word.number: gold_word.number for gold_word, word in pairs}
