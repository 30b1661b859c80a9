"""CoNLL-U has no fields for spans or trees, so they go into MISC and a comment."""

from __future__ import annotations

from collections.abc import Iterator

from deepnlp._annotation import AnnotatedSentence, Annotation
from deepnlp._views.columns import TokenIndex


def _misc_fields(sentence: AnnotatedSentence, text: str) -> list[str]:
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

    for word, own in zip(sentence.tokens, items, strict=True):
        if text[word.end : word.end + 1].strip():
            own.append("SpaceAfter=No")
    return ["|".join(own) or "_" for own in items]


def write(annotation: Annotation, numbers: Iterator[int]) -> str:
    """``numbers`` gives the sentences their ids."""
    lines = ["# newpar"] if annotation.sentences else []
    for sentence in annotation.sentences:
        lines.append(f"# sent_id = {next(numbers)}")
        lines.append(f"# text = {' '.join(sentence.text.splitlines())}")
        if sentence.tree is not None:
            lines.append(f"# constituency = {sentence.tree}")
        rows = zip(sentence.tokens, _misc_fields(sentence, annotation.text), strict=True)
        for number, ((form, _, _, upos, xpos), misc) in enumerate(rows, start=1):
            lines.append(f"{number}\t{form}\t_\t{upos or '_'}\t{xpos or '_'}\t_\t_\t_\t_\t{misc}")
        lines.append("")
    return "".join([line + "\n" for line in lines])
