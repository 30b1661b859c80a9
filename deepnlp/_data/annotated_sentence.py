"""A sentence with an Annotator's layers."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, get_args

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.document import Span, to_record
from deepnlp._data.tree import Tree

Layer = Literal["tags", "chunks", "names", "roles", "trees"]
LAYERS: tuple[Layer, ...] = get_args(Layer)


def _field_of(layer: Layer, index: int) -> Any:
    """Reads a tuple's field, in which None stands for a layer that was left out."""

    def read(fields: tuple[Any, ...]) -> Any:
        if fields[index] is None:
            raise InputError(f"the layer {layer!r} was not computed; add it to layers=")
        return fields[index]

    return property(read, doc=f'An error unless the layer "{layer}" was computed.')


@public("deepnlp")
class Word(NamedTuple):
    """``upos`` is its Universal Dependencies tag, and ``xpos`` its Penn Treebank one."""

    text: str
    start: int
    end: int
    upos: str | None
    xpos: str | None


@public("deepnlp")
class UntaggedWord(Word):
    """A word of a sentence whose tags were not asked for."""

    __slots__ = ()

    upos = _field_of("tags", 3)
    xpos = _field_of("tags", 4)


@public("deepnlp")
class Proposition(NamedTuple):
    """A predicate, whose label is "V", and its arguments, whose labels are their roles."""

    predicate: Span
    arguments: list[Span]

    def to_dict(self) -> dict[str, Any]:
        return {
            "predicate": to_record(self.predicate),
            "arguments": list(map(to_record, self.arguments)),
        }


class _SentenceFields(NamedTuple):
    text: str
    start: int
    end: int
    tokens: list[Word]
    chunks: list[Span] | None
    names: list[Span] | None
    roles: list[Proposition] | None
    tree: Tree | None


@public("deepnlp")
class AnnotatedSentence(_SentenceFields):
    """Reading a layer that was not asked for is an error, so an empty one means none were found."""

    __slots__ = ()

    chunks: list[Span] = _field_of("chunks", 4)
    names: list[Span] = _field_of("names", 5)
    roles: list[Proposition] = _field_of("roles", 6)
    tree: Tree = _field_of("trees", 7)

    @property
    def layers(self) -> tuple[Layer, ...]:
        """Those that were computed."""
        _, _, _, upos, _ = self.tokens[0]
        fields = zip(LAYERS, (upos, *self[4:]), strict=True)
        return tuple(layer for layer, field in fields if field is not None)

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. A layer that was not computed has no key."""
        layers = self.layers
        keys = Word._fields if "tags" in layers else ("text", "start", "end")
        tokens = [dict(zip(keys, word, strict=False)) for word in self.tokens]
        record: dict[str, Any] = {"start": self.start, "end": self.end, "tokens": tokens}
        if "chunks" in layers:
            record["chunks"] = list(map(to_record, self.chunks))
        if "names" in layers:
            record["names"] = list(map(to_record, self.names))
        if "roles" in layers:
            record["roles"] = [proposition.to_dict() for proposition in self.roles]
        if "trees" in layers:
            record["tree"] = str(self.tree)
        return record
