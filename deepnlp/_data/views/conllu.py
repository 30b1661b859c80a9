"""CoNLL-U has no fields for spans or constituents, so they go into MISC and a comment.

The format wants its text in Unicode's composed form, NFC, and no field that is empty or holds any
white space but single spaces within it. A sentence is written a column at a time, which leaves the
loops over its words to ``map``, ``zip`` and ``join``.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, repeat, zip_longest
from operator import add, lt
from typing import NamedTuple
from unicodedata import combining, is_normalized, normalize

from deepnlp._data.annotated_sentence import Layer, MultiwordToken, SentenceLayers
from deepnlp._data.annotation import Annotation
from deepnlp._data.conllu_sentence import ConlluRow, ConlluSentence
from deepnlp._data.document import Sentence
from deepnlp._data.views.columns import TokenIndex, in_order, iob_tags, left_out, span_layers

_MISC_KEYS = {"chunks": "Chunk", "names": "NER", "roles": "Roles"}
_TREE_COMMENT = "# constituency = "
_SPAN_LAYERS = frozenset({*_MISC_KEYS, "roles"})
_SPACING = {" ": "_", "": "SpaceAfter=No"}
_BLANK_FIELDS = "\t_" * 7
_WHITE_SPACE = re.compile(r"\s")


def _field(text: str) -> str:
    return normalize("NFC", " ".join(text.split())) or "_"


def _fields(texts: Sequence[str]) -> Sequence[str]:
    """Nearly all need no change, which one look at the whole column shows."""
    letters = "".join(texts)
    is_plain = letters.isprintable() and " " not in letters and is_normalized("NFC", letters)
    return texts if is_plain and all(texts) else list(map(_field, texts))


@lru_cache(maxsize=1 << 13)
def _label(value: str | int | None) -> str:
    """A model of one's own may have any labels."""
    text = "" if value is None else str(value)
    return normalize("NFC", _WHITE_SPACE.sub("_", text)) or "_"


def _misc_label(tag: str) -> str:
    return _label(tag).replace("|", "_")


class Surface(NamedTuple):
    """What CoNLL-U says of how a sentence was written."""

    text: str
    forms: Sequence[str]
    misc: list[str]  # Each word's, which says only whether a space follows.
    ranges: dict[int, str]  # The lines of multi-word tokens, by the index of the first word.

    def with_ranges(self, word_lines: list[str]) -> str:
        for first, line in self.ranges.items():
            word_lines[first] = f"{line}\n{word_lines[first]}"
        return "\n".join(word_lines)


def _part_what_would_compose(written: list[str], gaps: list[str]) -> None:
    """Tokens that touch, such as a letter and an accent, may be in NFC apart but not together."""
    last = ""
    for index, token in enumerate(written):
        if last and token and (combining(token[0]) or not is_normalized("NFC", last + token)):
            gaps[index - 1] = " "
        last = token or last


def _surface(
    texts: Sequence[str],
    starts: Sequence[int],
    ends: Sequence[int],
    multiword: Sequence[MultiwordToken],
    is_parted: bool,
) -> Surface:
    """A gap is a space if anything parts a token from the next one, even something invisible."""
    forms = _fields(texts)
    written = list(forms)
    gaps = [" " if has_gap else "" for has_gap in (*map(lt, ends, starts[1:]), is_parted)]
    for token, _, _, first, stop in multiword:
        nothing = [""] * (stop - first - 1)
        written[first:stop] = [_field(_WHITE_SPACE.sub("", token)), *nothing]
        gaps[first : stop - 1] = nothing

    text = "".join(map(add, written, gaps))
    if not is_normalized("NFC", text):
        _part_what_would_compose(written, gaps)
        text = "".join(map(add, written, gaps))

    misc = [_SPACING[gap] for gap in gaps]
    ranges = {}
    for _, _, _, first, stop in multiword:
        ranges[first] = f"{first + 1}-{stop}\t{written[first]}{_BLANK_FIELDS}\t{misc[stop - 1]}"
        misc[first:stop] = ["_"] * (stop - first)
    return Surface(text.rstrip(), forms, misc, ranges)


def tokens_that_share_offsets(sentence: Sentence) -> Iterator[MultiwordToken]:
    first = 0
    for (start, end), words in groupby(token[1:3] for token in sentence.tokens):
        stop = first + len(list(words))
        if stop - first > 1:
            text = sentence.text[start - sentence.start : end - sentence.start]
            yield MultiwordToken(text, start, end, first, stop)
        first = stop


def surface(sentence: Sentence, following: Sentence | None) -> Surface:
    """In a tagger's sentence, tokens with the same offsets are the words of one written token."""
    texts, starts, ends, _, _ = zip(*sentence.tokens, strict=True)
    multiword = list(tokens_that_share_offsets(sentence)) if len(set(ends)) < len(ends) else []
    is_parted = following is None or sentence.end < following.start
    return _surface(texts, starts, ends, multiword, is_parted)


def _span_items(sentence: SentenceLayers) -> dict[int, list[str]]:
    """What MISC says of each word that is inside a chunk, a name or a role."""
    index = TokenIndex(sentence)
    items: dict[int, list[str]] = {}
    for layer, spans in span_layers(sentence).items():
        for word, tag in iob_tags(index.place(spans)):
            items.setdefault(word, []).append(f"{_MISC_KEYS[layer]}={_misc_label(tag)}")

    roles: dict[int, list[str]] = {}
    for proposition in sentence.roles if "roles" in sentence.layers else []:
        placed = index.place(in_order(proposition))
        owner = dict(placed)[proposition.predicate].start + 1
        for word, tag in iob_tags(placed):
            roles.setdefault(word, []).append(f"{owner}:{_misc_label(tag)}")
    for word, tags in roles.items():
        items.setdefault(word, []).append(f"Roles={','.join(tags)}")
    return items


def _sentence(
    sentence: SentenceLayers, is_parted: bool, model_layers: Collection[Layer]
) -> Iterator[str]:
    layers = sentence.layers
    texts, starts, ends, upos, xpos, lemmas, feats, heads, deprels = zip(
        *sentence.tokens, strict=True
    )
    written = _surface(texts, starts, ends, sentence.multiword, is_parted)
    yield f"# text = {written.text}"
    if missing := left_out(sentence, model_layers):
        yield f"# not_annotated = {' '.join(missing)}"
    if "trees" in layers:
        yield _TREE_COMMENT + _field(str(sentence.tree))

    misc = written.misc
    if not _SPAN_LAYERS.isdisjoint(layers):
        for word, items in _span_items(sentence).items():
            misc[word] = "|".join(items if misc[word] == "_" else [*items, misc[word]])
    columns = (
        map(_label, range(1, len(texts) + 1)),
        written.forms,
        _fields(lemmas) if "lemmas" in layers else repeat("_"),
        *[map(_label, column) for column in (upos, xpos, feats, heads, deprels)],
        repeat("_"),
        misc,
    )
    yield written.with_ranges(list(map("\t".join, zip(*columns, strict=False))))


def write(
    annotation: Annotation, numbers: Iterator[int], model_layers: Collection[Layer] = ()
) -> str:
    """``numbers`` gives the ids. A comment names any of ``model_layers`` that were left out."""
    lines: list[str] = []
    done = 0
    for sentence, following in zip_longest(annotation.sentences, annotation.sentences[1:]):
        if not lines or annotation.text.count("\n", done, sentence.start) > 1:
            lines.append("# newpar")
        lines.append(f"# sent_id = {next(numbers)}")
        done = sentence.end
        lines += _sentence(sentence, following is None or done < following.start, model_layers)
        lines.append("")
    return "\n".join([*lines, ""])


def fill(given: ConlluSentence, found: SentenceLayers | None = None) -> ConlluSentence:
    """The given sentence with the layers that were found for its words in place of its own."""
    if found is None:
        return given
    layers = found.layers
    replaced = tuple(f"{key}=" for layer, key in _MISC_KEYS.items() if layer in layers)
    items = _span_items(found) if replaced else {}
    lines = given.comments
    if "trees" in layers:
        lines = [line for line in lines if not line.startswith(_TREE_COMMENT)]
        lines.append(_TREE_COMMENT + _field(str(found.tree)))
    answers = _answers(found)
    index = 0
    for line in given.conllu.split("\n")[:-1]:
        fields = line.split("\t")
        if fields[0].isdigit():
            for place, column in answers:
                fields[place] = column[index]
            if replaced:
                misc = fields[-1].split("|")
                kept = [own for own in misc if own != "_" and not own.startswith(replaced)]
                fields[-1] = "|".join(items.get(index, []) + kept) or "_"
            index += 1
        if line[0] != "#":
            lines.append("\t".join(fields))
    return ConlluSentence._unchecked("\n".join([*lines, ""]), given.origin, given.line)


def _answers(found: SentenceLayers) -> list[tuple[int, Sequence[str]]]:
    """Each column that the model has filled, with its place in a row."""
    _, _, _, upos, xpos, lemmas, feats, heads, deprels = zip(*found.tokens, strict=True)
    columns = {"upos": upos, "xpos": xpos, "feats": feats, "head": heads, "deprel": deprels}
    answers: dict[str, Sequence[str]] = {
        name: list(map(_label, column)) for name, column in columns.items() if column[0] is not None
    }
    if "lemmas" in found.layers:
        answers["lemma"] = _fields(lemmas)
    return [(ConlluRow._fields.index(name), column) for name, column in answers.items()]
