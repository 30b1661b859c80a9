from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError, ModelFileError
from deepnlp._base.public import public
from deepnlp._data.vectors import WordVectors, embeddings_of, vectors_of
from deepnlp.io._binary import SAFETENSORS
from deepnlp.io._columns import RowError, split_fields
from deepnlp.io._fasttext import read_fasttext_vectors, starts_as_fasttext
from deepnlp.io._files import Source, name_of, read_contents, split_lines, write_bytes, write_text
from deepnlp.io._numbers import parse_vectors

EXPECTED = "expected word vectors: a word and its numbers on each line, or word2vec's binary format"
SAMPLE_BYTES = 1 << 16

_LONG_KEY = 40  # In bytes. word2vec cuts a key at a fixed length, which is more than this.
_HEADER = r"\s*([0-9]{1,18})[ \t]+([0-9]{1,9})[ \t\r]*"
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ENDS_IN_DECIMAL = re.compile(r"[ \t]-?[0-9]*\.[0-9]+([eE][-+]?[0-9]+)?$")


@public("deepnlp.io")
def read_vectors(source: Source, *, encoding: str = "utf-8") -> WordVectors:
    """Reads word2vec's text or binary format, GloVe's, fastText's, or a model's.

    >>> from io import StringIO
    >>> read_vectors(StringIO("2 2\\nice cap 0.1 0.2\\nsea 0.3 0.4\\n")).words
    ['ice cap', 'sea']
    """
    name = name_of(source)
    blocks = read_contents(source)
    head = next(blocks, b"")
    while len(head) < SAMPLE_BYTES and (more := next(blocks, None)):
        head += more

    if isinstance(head, bytes) and SAFETENSORS.match(head):
        return _read_model(b"".join([head, *blocks]), name)
    if isinstance(head, bytes) and starts_as_fasttext(head):
        keys, matrix = read_fasttext_vectors(chain([head], blocks), name)
        return _checked(_decode_keys(keys, name, encoding), matrix, name)
    header = re.match(_HEADER.encode() + b"\n", head) if isinstance(head, bytes) else None
    if header and _is_binary(head[header.end() :], int(header[2])):
        rest = chain([head[header.end() :]], blocks)
        keys, matrix = _read_binary(rest, name, int(header[1]), int(header[2]))
        return _checked(_decode_keys(keys, name, encoding), matrix, name)
    if isinstance(head, str) or not _is_utf8(encoding):
        words, _, matrix = _read_text(split_lines(chain([head], blocks), name, encoding), name)
        return WordVectors(words, matrix)
    # Latin-1 keeps the keys' bytes, so that each can be decoded by itself.
    lines = split_lines(chain([head.removeprefix(codecs.BOM_UTF8)], blocks), name, "latin-1")
    words, line_numbers, matrix = _read_text(lines, name)
    keys = [word.encode("latin-1") for word in words]
    return WordVectors(_decode_keys(keys, name, encoding, line_numbers), matrix)


def _is_utf8(encoding: str) -> bool:
    return str(encoding).lower().replace("_", "-") in ("utf-8", "utf8")


def _decode_keys(
    keys: list[bytes], name: str, encoding: str, lines: Sequence[int] = ()
) -> list[str]:
    """A key that word2vec cut in mid-character ends in U+FFFD.

    "café" in Windows-1252 looks the same, so a last byte that is a small letter there needs more
    evidence: a long key, or other characters that are UTF-8 and not ASCII.
    """
    words, has_utf8, doubtful = [], False, None
    for index, key in enumerate(keys):
        try:
            words.append(key.decode(encoding))
        except (UnicodeError, LookupError) as error:
            if getattr(error, "reason", "") != "unexpected end of data":
                raise _wrong_encoding(name, encoding, index, lines) from None
            words.append(key.decode(encoding, "replace"))
            if doubtful is None and len(key) < _LONG_KEY and key[-1] >= 0xDF:
                doubtful = index
        has_utf8 = has_utf8 or not words[-1].removesuffix("\ufffd").isascii()
    if doubtful is not None and not has_utf8:
        raise _wrong_encoding(name, encoding, doubtful, lines)
    return words


def _wrong_encoding(name: str, encoding: str, index: int, lines: Sequence[int]) -> InputError:
    place = f"line {lines[index]}" if lines else f"word {index + 1}"
    return InputError(f"{name}, {place}: the word is not {encoding}; set the encoding option")


def _checked(words: list[str], matrix: NDArray[np.float32], name: str) -> WordVectors:
    for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1)):
        raise InputError(f"the vector of {words[row]!r} in {name} holds NaN or infinity")
    return WordVectors(words, matrix)


def _read_model(data: bytes, name: str) -> WordVectors:
    try:
        model = _core.load_bytes(data)
    except ModelFileError as error:
        raise ModelFileError(f"{name}: {error}") from None
    if model.kind == "lm":
        return embeddings_of(model)
    if not isinstance(model, _core.WordEmbedding):
        raise InputError(f"{name} holds a model of the kind {model.kind}, not word vectors")
    return vectors_of(model)


@public("deepnlp.io")
def write_vectors(destination: Source, vectors: WordVectors, *, binary: bool = False) -> None:
    """Writes word2vec's text or binary format, as UTF-8. Neither holds subwords."""
    if not isinstance(vectors, WordVectors):
        raise InputError(f"expected WordVectors, not {type(vectors).__name__}")
    for word, count in Counter(vectors.words).items():
        if count > 1 or not re.fullmatch("[^ \t\n\r\0\ud800-\udfff]+", word):
            fault = "comes twice" if count > 1 else "is empty, or holds a space or NUL"
            raise InputError(f"word2vec's formats cannot hold {word!r}, which {fault}")
    if vectors.matrix.size == 0 or not np.isfinite(vectors.matrix).all():
        raise InputError("the vectors are empty, or hold NaN or infinity")
    header, rows = f"{len(vectors)} {vectors.dim}\n", zip(vectors, vectors.matrix, strict=True)
    if binary:
        records = (b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in rows)
        write_bytes(destination, header.encode() + b"".join(records))
    else:
        layout = "%s" + " %.9g" * vectors.dim + "\n"
        lines = (layout % (word, *row.tolist()) for word, row in rows)
        write_text(destination, header + "".join(lines), "utf-8")


def _trailing_numbers(line: str) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(split_fields(line, False)[1:]))))


def _is_binary(body: bytes, dim: int) -> bool:
    first_line = body.lstrip().partition(b"\n")[0].rstrip().decode("latin-1")
    if _trailing_numbers(first_line) >= dim:
        return False
    first_vector = body.partition(b" ")[2][: 4 * dim]
    return re.search(rb"[^\t\n\r -~]", first_vector) is not None


def _require_count(name: str, promised: int, found: int) -> None:
    if found != promised:
        raise InputError(f"the header of {name} promises {promised} vectors, but it holds {found}")


def _read_binary(
    blocks: Iterator[bytes], name: str, count: int, dim: int
) -> tuple[list[bytes], NDArray[np.float32]]:
    keys: list[bytes] = []
    numbers = bytearray()
    pending = bytearray()
    for block in blocks:
        pending += block
        start = 0
        while 0 <= (space := pending.find(b" ", start)) < len(pending) - 4 * dim:
            keys.append(bytes(pending[start:space].lstrip(b"\n")))
            start = space + 1 + 4 * dim
            numbers += pending[space + 1 : start]
        del pending[:start]
    _require_count(name, count, len(keys))
    return keys, np.frombuffer(numbers, dtype="<f4").reshape(count, dim)


def _read_text(
    batches: Iterator[list[str]], name: str
) -> tuple[list[str], list[int], NDArray[np.float32]]:
    """The words, their lines and their vectors."""
    lines: list[str] = []
    for batch in batches:
        lines += batch
        if sum(map(bool, map(str.strip, lines))) > 1:
            break
    filled = [position for position, line in enumerate(lines) if line.strip()]
    if not filled:
        raise InputError(f"{name} is empty; {EXPECTED}")

    header = re.fullmatch(_HEADER, lines[filled[0]])
    if header:
        dim = int(header[2])
        lines[filled[0]] = ""
    else:
        dim = Counter(_trailing_numbers(lines[i]) for i in filled[:100]).most_common(1)[0][0]
    if dim == 0:
        raise InputError(f"{name} has no numbers after its words; {EXPECTED}")

    words: list[str] = []
    line_numbers: list[int] = []
    parts = []
    line_number = 1
    for batch in chain([lines], batches):
        keys, part = _parse_batch(batch, dim, name, line_number)
        words += keys
        line_numbers += (at for at, line in enumerate(batch, line_number) if line.strip(" \t"))
        parts.append(part)
        line_number += len(batch)
    if header:
        _require_count(name, int(header[1]), len(words))
    return words, line_numbers, np.concatenate(parts)


def _parse_batch(
    lines: list[str], dim: int, name: str, first_line_number: int
) -> tuple[list[str], NDArray[np.float32]]:
    try:
        # Only lines long enough for `dim` numbers get a row, so a false header allocates nothing.
        for position, line in enumerate(lines):
            if len(line) < 2 * dim and line.strip(" \t"):
                raise RowError(position, f"expected a word and {dim} numbers")
        positions = [position for position, line in enumerate(lines) if line.strip(" \t")]
        matrix = np.empty((len(positions), dim), dtype=np.float32)
        keys = parse_vectors(lines, matrix)
        for position, key in zip(positions, keys, strict=True):
            if _ENDS_IN_DECIMAL.search(key):
                raise RowError(position, f"there are more than {dim} numbers")
    except RowError as error:
        position, fault = error.args
        raise InputError(f"{name}, line {first_line_number + position}: {fault}") from None
    return keys, matrix
