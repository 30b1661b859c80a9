from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.annotation import AnnotatedSentence
from deepnlp._data.views.arcs import Node, draw_arcs, nodes_of
from deepnlp.viz._svg import SVG


class TreebankWord(Protocol):
    """The fields as CoNLL-U has them, where "_" is blank."""

    @property
    def form(self) -> str: ...
    @property
    def upos(self) -> str: ...
    @property
    def head(self) -> str: ...
    @property
    def deprel(self) -> str: ...


class TreebankSentence(Protocol):
    @property
    def words(self) -> Sequence[TreebankWord]: ...


def _treebank_nodes(sentence: TreebankSentence) -> list[Node]:
    try:
        rows = [(word.form, word.upos, str(word.head), word.deprel) for word in sentence.words]
    except (AttributeError, TypeError):
        raise InputError(
            "expected one sentence of an annotation or of a CoNLL-U file, "
            f"not {type(sentence).__name__}"
        ) from None
    nodes = []
    for number, (form, upos, head, deprel) in enumerate(rows, start=1):
        if head != "_" and not head.isdecimal():
            raise InputError(f"the head of word {number} is {head!r}, which is not a word's id")
        tag, relation = ("" if field == "_" else field for field in (upos, deprel))
        nodes.append(Node(form, tag, None if head == "_" else int(head), relation))
    return nodes


def _check_heads(nodes: list[Node]) -> None:
    if all(node.head is None for node in nodes):
        raise InputError("the sentence has no dependencies to draw; annotate it first")
    for number, (_, _, head, _) in enumerate(nodes, start=1):
        if head is not None and (head == number or not 0 <= head <= len(nodes)):
            raise InputError(
                f"the head of word {number} is {head}; "
                f"it must be 0 or another of the {len(nodes)} words"
            )


@public("deepnlp.viz")
def dependencies(sentence: AnnotatedSentence | TreebankSentence) -> SVG:
    """Draws a sentence's words and tags, with a labelled arrow from each head to its dependent.

    It takes a sentence of an annotation, or one of a CoNLL-U file: any object whose ``words`` have
    the fields ``form``, ``upos``, ``head`` and ``deprel``.
    """
    if isinstance(sentence, AnnotatedSentence):
        nodes, multiword = nodes_of(sentence), sentence.multiword
    else:
        nodes, multiword = _treebank_nodes(sentence), ()
    _check_heads(nodes)
    return SVG(draw_arcs(nodes, multiword))
