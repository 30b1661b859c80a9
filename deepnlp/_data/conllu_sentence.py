"""A sentence of a treebank, kept as its lines so that reading and training parse nothing here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public

TEXT_COMMENT = re.compile(r"^# *text *= *(.*)", re.MULTILINE)
PARAGRAPH_COMMENT = re.compile(r"^# *new(?:doc|par)(?:_id)?(?![^\s=])", re.MULTILINE)

_WORD_ROW = re.compile(r"^[0-9]+\t", re.MULTILINE)
_NOT_IN_A_FIELD = re.compile(r"[\t\n\r]")
_LONGEST_REPR = 60


@public("deepnlp")
class ConlluRow(NamedTuple):
    """A line of CoNLL-U. Every field is a string, and ``"_"`` is a blank one."""

    id: str
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"


def without_padding(line: str) -> str:
    """Spaces around a line or a field are no part of it."""
    line = line.strip(" \t\r")
    if line.startswith("#"):
        return line
    return "\t".join(value.strip(" \r") for value in line.split("\t"))


def has_space_after(misc: str) -> bool:
    return "SpaceAfter=No" not in misc.split("|")


def tokens_of(rows: Iterable[ConlluRow]) -> Iterator[tuple[ConlluRow, list[ConlluRow]]]:
    """Each token as it is written, with its words: itself, or those of its range."""
    remaining = (row for row in rows if "." not in row.id)
    for row in remaining:
        first, _, last = row.id.partition("-")
        if last:
            numbers = range(int(first), int(last) + 1)
            yield row, [word for _, word in zip(numbers, remaining, strict=False)]
        else:
            yield row, [row]


@public("deepnlp")
@dataclass(frozen=True, slots=True, repr=False)
class ConlluSentence:
    """One sentence of CoNLL-U, with its comments, ranges and empty nodes.

    ``str`` gives its lines, and ``len`` counts its words. Sentences with the same lines are equal.
    A bad id, a head out of range, a cycle, or a ``# text`` that disagrees with the tokens is an
    error.

    Parameters
    ----------
    conllu
        The lines.
    origin
        The name of their file, for messages.
    line
        The number of the first of them there.

    Examples
    --------
    >>> sentence = ConlluSentence.from_rows([ConlluRow("1", "Dogs"), ConlluRow("2", "bark")])
    >>> sentence.text, len(sentence), sentence.words[1].form
    ('Dogs bark', 2, 'bark')
    """

    conllu: str
    origin: str = field(default="", compare=False)
    line: int = field(default=1, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.conllu, str):
            raise InputError(
                f"a ConlluSentence is made from a string, not {type(self.conllu).__name__}; "
                "for rows, use ConlluSentence.from_rows"
            )
        lines = list(map(without_padding, self.conllu.removeprefix("\ufeff").split("\n")))
        skipped = next((index for index, line in enumerate(lines) if line), 0)
        conllu = "\n".join(lines).strip("\n") + "\n"
        if "\n\n" in conllu:
            raise InputError(
                "a ConlluSentence is one sentence, but this has a blank line; "
                "read several with io.read_conllu"
            )
        self._set(conllu, str(self.origin), self.line + skipped)
        self._check()

    def _set(self, conllu: str, origin: str, line: int) -> None:
        object.__setattr__(self, "conllu", conllu)
        object.__setattr__(self, "origin", origin)
        object.__setattr__(self, "line", line)

    def _check(self) -> None:
        _core.check_conllu(self.conllu, self.origin, self.line)
        if not _WORD_ROW.search(self.conllu):
            where = f"{self.origin}, line {self.line}".removeprefix(", ")
            raise InputError(f"{where}: the sentence has no words")

    @classmethod
    def _unchecked(cls, conllu: str, origin: str = "", line: int = 1) -> ConlluSentence:
        """For lines that are known to be right, each ended by a line feed."""
        sentence = object.__new__(cls)
        sentence._set(conllu, origin, line)
        return sentence

    @classmethod
    def from_rows(
        cls, rows: Iterable[Sequence[object]], comments: Iterable[str] = ()
    ) -> ConlluSentence:
        """Each row has up to ten fields, from the id on. One that is missing or None is blank.

        To edit a sentence, give its ``comments`` and its ``rows``, changed with ``_replace``.
        """
        lines = []
        for comment in [comments] if isinstance(comments, str) else comments:
            if "\n" in comment or "\r" in comment:
                raise InputError(f"the comment {comment!r} must be one line")
            lines.append(comment if comment.startswith("#") else f"# {comment}")
        width = len(ConlluRow._fields)
        for index, row in enumerate(rows):
            if isinstance(row, str) or not isinstance(row, Sequence) or not 2 <= len(row) <= width:
                raise InputError(f"row {index} must have an id, a form and up to 8 more: {row!r}")
            fields = ["_" if value is None or value == "" else str(value) for value in row]
            for value in filter(_NOT_IN_A_FIELD.search, fields):
                raise InputError(f"row {index} holds {value!r}, which a column cannot")
            lines.append("\t".join(ConlluRow(*fields)))
        return cls("\n".join(lines))

    def _lines(self) -> list[str]:
        return self.conllu.split("\n")[:-1]

    @property
    def comments(self) -> list[str]:
        """Each with its ``#``."""
        return [line for line in self._lines() if line[0] == "#"]

    @property
    def rows(self) -> list[ConlluRow]:
        """The words, the ranges such as ``1-2``, and the empty nodes such as ``2.1``."""
        return [ConlluRow._make(line.split("\t")) for line in self._lines() if line[0] != "#"]

    @property
    def words(self) -> list[ConlluRow]:
        """The rows whose id is a whole number."""
        return [row for row in self.rows if row.id.isdigit()]

    @property
    def text(self) -> str:
        """The ``# text`` comment, or else the tokens, spaced as ``SpaceAfter=No`` says."""
        if comment := TEXT_COMMENT.search(self.conllu):
            return comment[1]
        tokens = (token for token, _ in tokens_of(self.rows))
        spaced = (token.form + " " * has_space_after(token.misc) for token in tokens)
        return "".join(spaced).removesuffix(" ")

    @property
    def starts_paragraph(self) -> bool:
        """Whether it has a ``# newdoc`` or ``# newpar`` comment."""
        return PARAGRAPH_COMMENT.search(self.conllu) is not None

    @property
    def space_after(self) -> bool:
        """False if its last token has ``SpaceAfter=No``."""
        *_, (last, _) = tokens_of(self.rows)
        return has_space_after(last.misc)

    def __len__(self) -> int:
        return len(_WORD_ROW.findall(self.conllu))

    def __str__(self) -> str:
        return self.conllu

    def __repr__(self) -> str:
        text = self.text
        if len(text) > _LONGEST_REPR:
            text = text[: _LONGEST_REPR - 3] + "..."
        return f"<ConlluSentence {text!r}>"
