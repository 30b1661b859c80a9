"""CoNLL-U has no fields for spans or trees, so they go into MISC and a comment.

The format wants its text in Unicode's composed form, NFC, and no field that is empty or holds any
white space but single spaces within it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, zip_longest
from unicodedata import normalize

from deepnlp._data.annotated_sentence import AnnotatedSentence, Word
from deepnlp._data.annotation import Annotation
from deepnlp._data.document import Sentence, Token
from deepnlp._data.views.columns import TokenIndex, left_out, span_layers

AnySentence = AnnotatedSentence | Sentence

_MISC_KEYS = {"chunks": "Chunk", "names": "NER"}
_NOT_IN_A_LABEL = re.compile(r"[\s|]")


def _field(text: str) -> str:
    return normalize("NFC", " ".join(text.split())) or "_"


@lru_cache(maxsize=1024)
def _label(text: str) -> str:
    """A model of one's own may have any labels."""
    return normalize("NFC", _NOT_IN_A_LABEL.sub("_", text))


def surface(
    sentence: AnySentence, following: AnySentence | None
) -> tuple[str, list[str], list[str]]:
    """A sentence's text, its tokens' forms, and the gap after each.

    A gap is a space if anything parts the token from the next one, even something invisible.
    """
    tokens: Sequence[Word | Token] = sentence.tokens
    forms = [token.text for token in tokens]
    letters = "".join(forms)
    if not (letters.isascii() and letters.split() == [letters] and all(forms)):
        forms = list(map(_field, forms))
    gaps = [" " * (token.end < after.start) for token, after in pairwise(tokens)]
    gaps.append(" " * (following is None or sentence.end < following.start))
    text = "".join([form + gap for form, gap in zip(forms, gaps, strict=True)])
    return text.rstrip(), forms, gaps


def _misc_fields(sentence: AnnotatedSentence, gaps: list[str]) -> list[str]:
    index = TokenIndex(sentence)
    items: list[list[str]] = [[] for _ in sentence.tokens]
    for layer, spans in span_layers(sentence).items():
        for token, tag in index.iob_tags(spans):
            items[token].append(f"{_MISC_KEYS[layer]}={_label(tag)}")

    roles: dict[int, list[str]] = {}
    for predicate, arguments in sentence.roles if "roles" in sentence.layers else []:
        owner = index.tokens_of(predicate).start + 1
        for token, tag in index.iob_tags([predicate, *arguments]):
            roles.setdefault(token, []).append(f"{owner}:{_label(tag)}")
    for token, tags in roles.items():
        items[token].append(f"Roles={','.join(tags)}")

    for gap, own in zip(gaps, items, strict=True):
        if not gap:
            own.append("SpaceAfter=No")
    return ["|".join(own) or "_" for own in items]


def _sentence(sentence: AnnotatedSentence, following: AnnotatedSentence | None) -> Iterator[str]:
    text, forms, gaps = surface(sentence, following)
    yield f"# text = {text}"
    if missing := left_out(sentence):
        yield f"# not_annotated = {' '.join(missing)}"
    if "trees" not in missing:
        yield f"# constituency = {_field(str(sentence.tree))}"
    rows = zip(forms, sentence.tokens, _misc_fields(sentence, gaps), strict=True)
    for number, (form, (_, _, _, upos, xpos), misc) in enumerate(rows, start=1):
        tags = f"{_label(upos or '_')}\t{_label(xpos or '_')}"
        yield f"{number}\t{form}\t_\t{tags}\t_\t_\t_\t_\t{misc}"
    yield ""


def write(annotation: Annotation, numbers: Iterator[int]) -> str:
    """``numbers`` gives the sentences their ids."""
    lines: list[str] = []
    done = 0
    for sentence, following in zip_longest(annotation.sentences, annotation.sentences[1:]):
        if not lines or annotation.text.count("\n", done, sentence.start) > 1:
            lines.append("# newpar")
        lines.append(f"# sent_id = {next(numbers)}")
        lines += _sentence(sentence, following)
        done = sentence.end
    return "".join([line + "\n" for line in lines])
