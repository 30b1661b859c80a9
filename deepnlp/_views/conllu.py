"""CoNLL-U has no fields for spans or trees, so they go into MISC and a comment."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from deepnlp._annotation import AnnotatedSentence, Annotation
from deepnlp._views.columns import TokenIndex


def _gaps(sentence: AnnotatedSentence, text: str) -> list[str]:
    """A space after each token that anything parts from the next, even something invisible."""
    inner = [" " * (word.end < after.start) for word, after in pairwise(sentence.tokens)]
    return [*inner, "" if text[sentence.end : sentence.end + 1].strip() else " "]


def _misc_fields(sentence: AnnotatedSentence, gaps: list[str]) -> list[str]:
    index = TokenIndex(sentence)
    items: list[list[str]] = [[] for _ in sentence.tokens]
    for key, spans in (("Chunk", sentence.chunks), ("NER", sentence.names)):
        for token, tag in index.iob_tags(spans):
            items[token].append(f"{key}={tag}")

    roles: dict[int, list[str]] = {}
    for predicate, arguments in sentence.roles:
        owner = index.tokens_of(predicate).start + 1
        for token, tag in index.iob_tags([predicate, *arguments]):
            roles.setdefault(token, []).append(f"{owner}:{tag}")
    for token, tags in roles.items():
        items[token].append(f"Roles={','.join(tags)}")

    for gap, own in zip(gaps, items, strict=True):
        if not gap:
            own.append("SpaceAfter=No")
    return ["|".join(own) or "_" for own in items]


def write(annotation: Annotation, numbers: Iterator[int]) -> str:
    """``numbers`` gives the sentences their ids."""
    lines = ["# newpar"] if annotation.sentences else []
    for sentence in annotation.sentences:
        gaps = _gaps(sentence, annotation.text)
        text = "".join([word.text + gap for word, gap in zip(sentence.tokens, gaps, strict=True)])
        lines.append(f"# sent_id = {next(numbers)}")
        lines.append(f"# text = {text.rstrip()}")
        if sentence.tree is not None:
            lines.append(f"# constituency = {sentence.tree}")
        rows = zip(sentence.tokens, _misc_fields(sentence, gaps), strict=True)
        for number, ((form, _, _, upos, xpos), misc) in enumerate(rows, start=1):
            lines.append(f"{number}\t{form}\t_\t{upos or '_'}\t{xpos or '_'}\t_\t_\t_\t_\t{misc}")
        lines.append("")
    return "".join([line + "\n" for line in lines])
