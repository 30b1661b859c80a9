"""What an Annotator gives. Offsets count code points, so ``text[start:end]`` is the item."""

from __future__ import annotations

from typing import Any, NamedTuple

from deepnlp._document import Span, to_record
from deepnlp._tree import Tree


class Word(NamedTuple):
    """``upos`` is its Universal Dependencies tag, and ``xpos`` its Penn Treebank one."""

    text: str
    start: int
    end: int
    upos: str | None
    xpos: str | None


class Proposition(NamedTuple):
    """A predicate, whose label is "V", and its arguments, whose labels are their roles."""

    predicate: Span
    arguments: list[Span]

    def to_dict(self) -> dict[str, Any]:
        return {
            "predicate": to_record(self.predicate),
            "arguments": list(map(to_record, self.arguments)),
        }


class AnnotatedSentence(NamedTuple):
    """A layer that was not asked for is empty or None."""

    text: str
    start: int
    end: int
    tokens: list[Word]
    chunks: list[Span]
    names: list[Span]
    roles: list[Proposition]
    tree: Tree | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "tokens": [word._asdict() for word in self.tokens],
            "chunks": list(map(to_record, self.chunks)),
            "names": list(map(to_record, self.names)),
            "roles": [proposition.to_dict() for proposition in self.roles],
            "tree": None if self.tree is None else str(self.tree),
        }


class Annotation(NamedTuple):
    """``str`` gives a table for each sentence, and a notebook shows them as HTML."""

    text: str
    sentences: list[AnnotatedSentence]

    @property
    def tokens(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.tokens]

    @property
    def chunks(self) -> list[Span]:
        return [span for sentence in self.sentences for span in sentence.chunks]

    @property
    def names(self) -> list[Span]:
        return [span for sentence in self.sentences for span in sentence.names]

    @property
    def roles(self) -> list[Proposition]:
        return [proposition for sentence in self.sentences for proposition in sentence.roles]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {"text": self.text, "sentences": [item.to_dict() for item in self.sentences]}

    def __str__(self) -> str:
        from deepnlp._views import terminal

        return terminal.show(self).rstrip("\n")

    def _repr_html_(self) -> str:
        from deepnlp._views import page

        return page.STYLE + page.section(self)
