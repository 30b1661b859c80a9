from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepnlp import _core
from deepnlp._columns import only_column
from deepnlp._document import TokenizerName, tokenize
from deepnlp._errors import InputError
from deepnlp._options import encode_options
from deepnlp.io._files import Source, files_below, name_of, read_lines, read_text

if TYPE_CHECKING:
    from deepnlp.distributed import Ranks

_BATCH_TEXTS = 1024
_LONGEST_UNSPACED = 1 << 22


def _cut_between_words(blocks: Iterable[str]) -> Iterator[str]:
    rest = ""
    for block in blocks:
        text = rest + block
        end = max(map(text.rfind, " \t\n")) + 1
        if len(text) - end > _LONGEST_UNSPACED:
            end = len(text)
        yield text[:end]
        rest = text[end:]
    yield rest + "\n"


def _own_lines(blocks: Iterable[str], ranks: Ranks) -> Iterator[str]:
    """The ranks take turns at the lines. One that is longer than a block is cut into several."""
    turn, rest = ranks.rank, ""
    for block in blocks:
        *lines, rest = (rest + block).split("\n")
        if not lines:
            lines, rest = [rest], ""
        yield "".join(f"{line}\n" for line in lines[turn :: ranks.size])
        turn = (turn - len(lines)) % ranks.size


class Corpus:
    """Files of plain text, of any size, with a sentence, a paragraph or more on each line.

    A source is a path, a folder of files, or an open file. Iterating gives each line's tokens. The
    first model that is trained on it tokenises it, for every epoch and for later models too.

    Parameters
    ----------
    tokenizer
        How the text is split. By default as the model that reads it would, and when iterating,
        "unicode".
    encoding
        Of the files' text.

    Examples
    --------
    >>> from io import StringIO
    >>> list(Corpus(StringIO("Time flies.\\n\\nSo do I.")))
    [['Time', 'flies', '.'], ['So', 'do', 'I', '.']]
    """

    def __init__(
        self, *sources: Source, tokenizer: TokenizerName | None = None, encoding: str = "utf-8"
    ) -> None:
        for source in sources:
            if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
                raise InputError(f"expected a path or an open file, not {type(source).__name__}")
        self._sources, self._tokenizer, self._encoding = sources, tokenizer, encoding
        self._starts: dict[int, int | None] = {}
        self._natives: dict[str, _core.Corpus] = {}
        self._token_count = 0  # Once a model has read it.

    def __repr__(self) -> str:
        return f"Corpus({', '.join(repr(name_of(source)) for source in self._sources)})"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_natives": {}, "_token_count": 0}

    def _rewound(self, index: int, file: Any) -> Any:
        if index not in self._starts:
            self._starts[index] = file.tell() if file.seekable() else None
        elif (start := self._starts[index]) is None:
            raise InputError(f"{name_of(file)} can be read only once; save it as a file")
        else:
            file.seek(start)
        return file

    def _files(self) -> Iterator[Source]:
        for index, source in enumerate(self._sources):
            if not isinstance(source, str | os.PathLike):
                yield self._rewound(index, source)
            elif os.path.isdir(source):
                yield from files_below(Path(source))
            else:
                yield source

    def _lines(self) -> Iterator[str]:
        for file in self._files():
            yield from chain.from_iterable(read_lines(file, self._encoding))

    def __iter__(self) -> Iterator[list[str]]:
        for line in self._lines():
            if tokens := list(chain(*tokenize(line, tokenizer=self._tokenizer or "unicode"))):
                yield tokens

    def _share(self, threads: int, usual_tokenizer: str | None, ranks: Ranks) -> _core.Corpus:
        native = _core.Corpus(encode_options({"tokenizer": self._tokenizer or usual_tokenizer}))
        blocks = (_cut_between_words(read_text(file, self._encoding)) for file in self._files())
        checksum = 0

        def summed(block: str) -> str:
            nonlocal checksum
            checksum = zlib.crc32(block.encode(errors="replace"), checksum)
            return block

        for text in _own_lines(map(summed, chain.from_iterable(blocks)), ranks):
            native.add_lines(text, threads)
        if len(set(ranks._gather(b"%d" % checksum))) > 1:
            raise InputError(f"the ranks differ in the text of {self!r}; give them the same files")
        native.join(ranks)
        self._token_count = native.token_count
        return native

    def _encoded(self, threads: int, usual_tokenizer: str | None = None) -> _core.Corpus:
        options = encode_options({"tokenizer": self._tokenizer or usual_tokenizer or "unicode"})
        if options not in self._natives:
            native = _core.Corpus(options)
            for file in self._files():
                for text in _cut_between_words(read_text(file, self._encoding)):
                    native.add_lines(text, threads)
            self._natives[options], self._token_count = native, native.token_count
        return self._natives[options]


def encode_corpus(
    X: Any, tokenizer: str | None, threads: int, ranks: Ranks | None = None
) -> _core.Corpus:
    """Of a Corpus, or of texts and lists of tokens, which are read once.

    With ``ranks``, this process keeps only its share of a Corpus.
    """
    if isinstance(X, Corpus):
        return X._share(threads, tokenizer, ranks) if ranks else X._encoded(threads, tokenizer)
    if isinstance(X, str | bytes | dict | set) or not isinstance(X, Iterable):
        raise InputError(f"expected an io.Corpus or a list of texts, not {type(X).__name__}")
    native = _core.Corpus(encode_options({"tokenizer": tokenizer}))
    texts, first = iter(only_column(X)), 0
    while batch := tuple(islice(texts, _BATCH_TEXTS)):
        native.add(batch, first, threads)
        first += len(batch)
    return native
