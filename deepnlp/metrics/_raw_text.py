"""Scores the tags or spans of a model that had to find the words by itself."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import Any

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.columns import list_examples
from deepnlp._data.conllu_sentence import ConlluRow, ConlluSentence
from deepnlp._data.spans import LabeledSpan
from deepnlp._data.written_sentence import WrittenSentence, raw_text
from deepnlp.metrics._alignment import align, only_visible, segment_both
from deepnlp.metrics._conllu import score_ranges
from deepnlp.metrics._report import Report, table, tally
from deepnlp.metrics._scores import Scores

Tagged = tuple[list[WrittenSentence], list[list[Any]]]

_SPAN_TAG = re.compile(r"([BIMESLU])(?:-(.+))?")


@public("deepnlp.metrics")
@dataclass(frozen=True)
class RawTextReport:
    """How well a model splits raw text and labels it. ``str`` gives a table.

    Tokens, sentences and words count as in ``conllu_report``. A tag is right if its word is too. A
    span is right if it has a gold span's label and characters, however those are split.
    """

    tokens: Scores
    sentences: Scores
    words: Scores
    tags: Report  # Or the spans that they mark.
    skipped: int  # The gold sentences that have no text, or one that their words do not spell.

    @property
    def metric(self) -> str:
        """What :attr:`score` is: "span_f1", or "micro_f1" of the tags."""
        return self.tags.metric

    @property
    def score(self) -> float:
        return self.tags.score

    def _splits(self) -> dict[str, Scores]:
        return {"tokens": self.tokens, "sentences": self.sentences, "words": self.words}

    def to_dict(self) -> dict[str, Any]:
        splits = {name: scores.to_dict() for name, scores in self._splits().items()}
        labels = {key: self.tags.to_dict()[key] for key in ("total", "labels")}
        headline = {"metric": self.metric, "score": self.score}
        return {**headline, **splits, **labels, "skipped": self.skipped}

    def __str__(self) -> str:
        splits = {name.title(): scores for name, scores in self._splits().items()}
        parts = [table(list(splits.items())), str(self.tags)]
        if self.skipped:
            parts.append(f"sentences left out for lack of a '# text' that fits: {self.skipped}")
        return "\n\n".join(parts)


def _words_of(sentence: WrittenSentence) -> list[str]:
    return [token if isinstance(token, str) else token[0] for token in sentence]


def _tokens_of(sentence: WrittenSentence) -> Iterator[tuple[str, list[str]]]:
    """Each token as it is written, with its words."""
    words, done = _words_of(sentence), 0
    for first, stop, form in sentence.multiword:
        yield from ((word, [word]) for word in words[done:first])
        yield form, words[first:stop]
        done = stop
    yield from ((word, [word]) for word in words[done:])


def _spells_its_text(sentence: object) -> bool:
    if not isinstance(sentence, WrittenSentence) or not sentence:
        return False
    spelled = "".join(form for form, _ in _tokens_of(sentence))
    return only_visible(spelled) == only_visible(sentence.text)


def _as_conllu(sentence: WrittenSentence) -> ConlluSentence:
    forms: list[tuple[str, str]] = []
    done = 0
    for form, words in _tokens_of(sentence):
        if words != [form]:
            forms.append((f"{done + 1}-{done + len(words)}", form))
        forms += ((str(number), word) for number, word in enumerate(words, start=done + 1))
        done += len(words)
    rows = (ConlluRow(number, " ".join(form.split())) for number, form in forms)
    return ConlluSentence._unchecked("".join("\t".join(row) + "\n" for row in rows))


def _places(sentence: WrittenSentence, start: int) -> Iterator[tuple[int, int]]:
    """Each word's visible characters. Words that do not spell their token have all of it."""
    for form, words in _tokens_of(sentence):
        token, parts = only_visible(form), list(map(only_visible, words))
        if "".join(parts) == token:
            yield from pairwise(accumulate(map(len, parts), initial=start))
        else:
            yield from [(start, start + len(token))] * len(words)
        start += len(token)


def spans_in(tags: Sequence[str]) -> list[LabeledSpan]:
    """The first word, the stop and the label of each, as conlleval reads any usual scheme."""
    spans: list[LabeledSpan] = []
    is_open = False
    for index, tag in enumerate(tags):
        if tag == "O":
            is_open = False
            continue
        parts = _SPAN_TAG.fullmatch(tag)
        place, label = (parts[1], parts[2] or "") if parts else ("S", tag)
        goes_on = is_open and place in "IMEL" and spans[-1][2] == label
        spans.append((spans.pop()[0] if goes_on else index, index + 1, label))
        is_open = place in "BIM"
    return spans


def _placed_spans(sentences: list[WrittenSentence], tags: list[list[str]]) -> set[LabeledSpan]:
    placed: set[LabeledSpan] = set()
    end = 0
    for sentence, own in zip(sentences, tags, strict=True):
        places = list(_places(sentence, end))
        for first, stop, label in spans_in(own):
            placed.add((places[first][0], places[stop - 1][1], label))
        end = places[-1][1]
    return placed


def _score_spans(gold: Tagged, predicted: Tagged) -> dict[str, Scores]:
    wanted, found = _placed_spans(*gold), _placed_spans(*predicted)
    return tally(*([label for _, _, label in side] for side in (wanted & found, found, wanted)))


def _score_tags(gold: Tagged, predicted: Tagged, pairs: dict[int, int]) -> dict[str, Scores]:
    wanted, found = list(chain(*gold[1])), list(chain(*predicted[1]))
    correct = [found[own] for own, other in pairs.items() if found[own] == wanted[other]]
    return tally(correct, found, wanted)


def _with_text(sentences: list[Any], tags: list[Any]) -> Tagged:
    """Those from which a segmenter would learn too."""
    if len(sentences) != len(tags):
        raise InputError(f"there are {len(sentences)} sentences but {len(tags)} lists of tags")
    kept = [index for index, sentence in enumerate(sentences) if _spells_its_text(sentence)]
    if not kept:
        raise InputError(
            "no sentence has a '# text' comment that its words spell, so the raw text is unknown"
        )
    for index in kept:
        if len(sentences[index]) != len(tags[index]):
            raise InputError(
                f"sentence {index} has {len(sentences[index])} tokens but {len(tags[index])} tags"
            )
    return [sentences[index] for index in kept], [list(map(str, tags[index])) for index in kept]


def has_raw_text(sentences: Iterable[Any]) -> bool:
    return any(map(_spells_its_text, sentences))


def score_from_raw_text(
    X: Any, y: Any, tag_texts: Callable[[list[str]], Tagged], *, spans: bool
) -> RawTextReport:
    """``tag_texts`` is the model. It gets the paragraphs that the gold sentences make."""
    given = list_examples(X)
    gold = _with_text(given, list_examples(y))
    sentences, tags = tag_texts(raw_text(gold[0]))
    predicted = sentences, [list(map(str, own)) for own in tags]

    wanted, found = segment_both(list(map(_as_conllu, gold[0])), list(map(_as_conllu, sentences)))
    pairs = align(wanted, found)
    labels = _score_spans(gold, predicted) if spans else _score_tags(gold, predicted, pairs)
    return RawTextReport(
        score_ranges(wanted.tokens, found.tokens),
        score_ranges(wanted.sentences, found.sentences),
        Scores(len(pairs), len(found.words), len(wanted.words)),
        Report(spans, None, None, labels),
        skipped=len(given) - len(gold[0]),
    )
