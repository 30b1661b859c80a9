"""Reads the files that fastText's save_model writes, quantised or not."""

from __future__ import annotations

import json
import mmap
import os
import re
import struct
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError, ModelFileError, file_error
from deepnlp._base.estimator import Path, encode_path
from deepnlp.io._binary import FASTTEXT

Floats = NDArray[np.float32]

_SETTINGS = struct.Struct("<12id")
_UNMARKED_VERSION = 10  # The first files have no mark or version, and are never quantised.
_NEWEST_VERSION = 12
_SUPERVISED = 3
_LOSSES = {1: "hs", 2: "ova", 3: "softmax", 4: "ova"}  # Negative sampling predicts as "ova" does.
_CENTROIDS = 256
_BLOCK_ROWS = 1 << 15


class _Cursor:
    """Raises ValueError or struct.error where the file is cut short."""

    def __init__(self, data: mmap.mmap | bytes) -> None:
        self._data = data
        self._at = 0

    def numbers(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from("<" + layout, self._data, self._at)
        self._at += struct.calcsize("<" + layout)
        return values

    def array(self, dtype: str, *shape: int) -> NDArray[Any]:
        values: NDArray[Any] = np.ndarray(shape, dtype, self._data, self._at)
        self._at += values.nbytes
        return values

    def word(self) -> bytes:
        end = self._data.find(b"\0", self._at)
        if end < 0:
            raise ValueError("a word has no end")
        word, self._at = self._data[self._at : end], end + 1
        return word


def _read_codebooks(cursor: _Cursor) -> list[Floats]:
    """A table of centroids for each subvector."""
    _, subvectors, width, last_width = cursor.numbers("4i")
    if min(width, last_width) < 1:
        raise ValueError("a codebook is empty")
    return [
        cursor.array("<f4", _CENTROIDS, width if subvector + 1 < subvectors else last_width)
        for subvector in range(subvectors)
    ]


class _Matrix:
    """Plain, or by product quantisation (Jégou, Douze and Schmid 2011)."""

    def __init__(self, cursor: _Cursor, is_quantized: bool) -> None:
        self._codebooks: list[Floats] = []
        self._norms: Floats | None = None
        if not is_quantized:
            self._values = cursor.array("<f4", *cursor.numbers("2q"))
            return
        has_norms, rows, _, size = cursor.numbers("?2qi")
        codes = cursor.array("u1", size)
        self._codebooks = _read_codebooks(cursor)
        self._values = codes.reshape(rows, len(self._codebooks))
        if has_norms:
            norm_codes = cursor.array("u1", rows)
            self._norms = _read_codebooks(cursor)[0][norm_codes]

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Floats:
        values = self._values[rows]
        if self._codebooks:
            values = np.hstack([book[values[:, at]] for at, book in enumerate(self._codebooks)])
        return np.array(values if self._norms is None else values * self._norms[rows])


class _Dictionary(NamedTuple):
    words: list[bytes]
    labels: list[bytes]
    label_counts: list[int]
    kept_buckets: list[int] | None


def _without_prefix(labels: list[bytes]) -> list[bytes]:
    """The file does not say what it was, so this takes any such as __label__ that all have."""
    prefix = re.match(rb"__[A-Za-z]+__", labels[0] if labels else b"")
    if prefix and all(label.startswith(prefix[0]) for label in labels):
        return [label[prefix.end() :] for label in labels]
    return labels


def _read_dictionary(cursor: _Cursor, version: int) -> _Dictionary:
    size, words, _, _ = cursor.numbers("3iq")
    kept = cursor.numbers("q")[0] if version > _UNMARKED_VERSION else -1
    entries = [(cursor.word(), cursor.numbers("qb")[0]) for _ in range(size)]
    buckets = None
    if kept >= 0:
        pairs = cursor.array("<u4", kept, 2)
        buckets = pairs[np.argsort(pairs[:, 1]), 0].tolist()
    labels = entries[words:]
    return _Dictionary(
        [word for word, _ in entries[:words]],
        _without_prefix([label for label, _ in labels]),
        [count for _, count in labels],
        buckets,
    )


def _huffman_children(counts: list[int]) -> list[int]:
    """The counts fall. Between equal ones, fastText takes the inner node before the leaf."""
    weights, children = list(counts), []
    leaf, inner = len(counts) - 1, len(counts)
    for _ in counts[1:]:
        for _ in range(2):
            if leaf >= 0 and (inner == len(weights) or weights[leaf] < weights[inner]):
                children.append(leaf)
                leaf -= 1
            else:
                children.append(inner)
                inner += 1
        weights.append(weights[children[-2]] + weights[children[-1]])
    return children


class _Model(NamedTuple):
    settings: dict[str, Any]
    is_supervised: bool
    dictionary: _Dictionary
    table: _Matrix
    output: _Matrix


def _read_model(data: mmap.mmap | bytes, name: str) -> _Model:
    cursor = _Cursor(data)
    is_marked = data[: len(FASTTEXT)] == FASTTEXT
    version = cursor.numbers("2i")[1] if is_marked else _UNMARKED_VERSION
    if version > _NEWEST_VERSION:
        raise ModelFileError(f"{name} has fastText's format {version}; {_NEWEST_VERSION} is known")
    dim, *_, word_ngrams, loss, model, bucket, minn, maxn, _, _ = cursor.numbers("12id")
    has_pieces = model != _SUPERVISED or version == _NEWEST_VERSION
    settings = {
        "fasttext_loss": _LOSSES[loss],
        "dim": dim,
        "word_ngrams": word_ngrams,
        "minn": minn,
        "maxn": maxn if has_pieces else 0,
        "bucket": bucket,
    }
    dictionary = _read_dictionary(cursor, version)
    is_quantized = is_marked and cursor.numbers("?")[0]
    table = _Matrix(cursor, is_quantized)
    output = _Matrix(cursor, is_marked and cursor.numbers("?")[0] and is_quantized)
    return _Model(settings, model == _SUPERVISED, dictionary, table, output)


def _as_classifier(model: _Model, name: str) -> _core.Model:
    if not model.is_supervised:
        raise ModelFileError(
            f"{name} holds fastText's word vectors, not a classifier; read it with "
            "io.read_vectors, or deepnlp convert --to word2vec"
        )
    settings, _, dictionary, table, _ = model
    output = model.output[:].T

    # The model is linear, so with few labels the table can hold their scores and no more.
    is_folded = len(dictionary.labels) <= settings["dim"]
    values = np.empty((len(table), output.shape[1] if is_folded else len(output)), np.float32)
    for first in range(0, len(table), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        values[rows] = table[rows] @ output if is_folded else table[rows]
    return _core.import_fasttext(
        json.dumps(settings),
        dictionary.words,
        dictionary.labels,
        dictionary.kept_buckets,
        values,
        output[:0] if is_folded else output,
        _huffman_children(dictionary.label_counts),
    )


def _piece_hashes(words: list[bytes], shortest: int, longest: int) -> Iterator[tuple[Any, Any]]:
    """The words' numbers and the FNV-1a hashes of their pieces, a few at a time.

    A piece is some characters of "<word>", other than a bracket alone. All the pieces grow
    together, by a byte at each turn, and fastText extends that byte's sign.
    """
    text = np.frombuffer(b"".join(b"<%s>" % word for word in words) + b" ", np.int8)
    sizes = np.array([len(word) + 2 for word in words])
    begins_character = text & -0x40 != -0x80
    at = np.flatnonzero(begins_character[:-1])
    owners, ends = np.repeat(np.arange(len(words)), sizes)[at], np.cumsum(sizes)
    is_bracket = (at == (ends - sizes)[owners]) | (at + 1 == ends[owners])
    hashes, lengths = np.full(len(at), 2166136261, np.uint32), np.zeros(len(at), int)
    while len(at):
        hashes = (hashes ^ text[at].astype(np.uint32)) * np.uint32(16777619)
        at = at + 1
        lengths = lengths + begins_character[at]
        is_piece = begins_character[at] & (lengths >= shortest) & ~(is_bracket & (lengths == 1))
        yield owners[is_piece], hashes[is_piece]
        grows = (at < ends[owners]) & (lengths < longest)
        at, owners, is_bracket = at[grows], owners[grows], is_bracket[grows]
        hashes, lengths = hashes[grows], lengths[grows]


def _word_vectors(model: _Model, name: str) -> Floats:
    """A word's vector is the mean of its own row and those of its pieces."""
    from scipy import sparse

    words, settings = model.dictionary.words, model.settings
    if model.dictionary.kept_buckets is not None:
        raise ModelFileError(f"{name} is a pruned classifier; take the vectors from its .bin")
    vectors = model.table[: len(words)]
    if settings["maxn"] < 1 or settings["bucket"] < 1:
        return vectors
    for first in range(0, len(words), _BLOCK_ROWS):
        block = words[first : first + _BLOCK_ROWS]
        pieces = zip(*_piece_hashes(block, settings["minn"], settings["maxn"]), strict=True)
        owners, hashes = map(np.concatenate, pieces)
        weights = np.array([word != b"</s>" for word in block], np.float32)[owners]
        rows, columns = np.unique(len(words) + hashes % settings["bucket"], return_inverse=True)
        counts = sparse.csr_matrix((weights, (owners, columns)), (len(block), len(rows)))
        own = vectors[first : first + _BLOCK_ROWS]
        own += counts @ model.table[rows]
        own /= 1 + np.asarray(counts.sum(axis=1))
    return vectors


def starts_as_fasttext(start: bytes) -> bool:
    """The first files have no mark, but begin with settings that few other bytes would spell."""
    if start.startswith(FASTTEXT) or len(start) < _SETTINGS.size:
        return start.startswith(FASTTEXT)
    dim, *_, loss, model, _, minn, maxn, _, sampling = _SETTINGS.unpack_from(start)
    are_small = 0 < dim < 1 << 16 and 0 <= minn < 100 and 0 <= maxn < 100 and 0 < sampling <= 1
    return are_small and loss in _LOSSES and 1 <= model <= _SUPERVISED


def is_fasttext_model(path: Path) -> bool:
    try:
        with open(encode_path(path), "rb") as file:
            return starts_as_fasttext(file.read(_SETTINGS.size))
    except OSError as error:
        raise file_error("read", os.fspath(path), error) from error


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except ModelFileError:
        raise
    except InputError as error:
        raise ModelFileError(f"{name} is damaged: {error}") from None
    except (struct.error, ValueError, TypeError, LookupError, OverflowError):
        raise ModelFileError(f"{name} is damaged or cut short; copy it again") from None


def read_fasttext(path: Path) -> _core.Model:
    name = os.fspath(path)
    if not is_fasttext_model(path):
        packed = "; unpack it first" if name.endswith((".gz", ".zip")) else ""
        raise ModelFileError(f"{name} is not a fastText model, .bin or .ftz{packed}")
    with open(path, "rb") as file, _naming_damage(name):
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return _as_classifier(_read_model(data, name), name)


def read_fasttext_vectors(blocks: Iterable[bytes], name: str) -> tuple[list[bytes], Floats]:
    """The words of a model of any kind, and their vectors. Its pieces stay on disk."""
    with tempfile.TemporaryFile() as copy, _naming_damage(name):
        try:
            copy.writelines(blocks)
            copy.flush()
        except OSError as error:
            raise file_error("unpack", name, error) from error
        model = _read_model(mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ), name)
        return model.dictionary.words, _word_vectors(model, name)
