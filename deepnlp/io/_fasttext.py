"""Reads the files that fastText's save_model writes, quantised or not."""

from __future__ import annotations

import json
import mmap
import os
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._errors import InputError, ModelFileError, file_error
from deepnlp._estimator import Path, encode_path

Floats = NDArray[np.float32]

_MAGIC = struct.pack("<i", 793712314)
_NEWEST_VERSION = 12
_SUPERVISED = 3
_LOSSES = {1: "hs", 2: "ova", 3: "softmax", 4: "ova"}  # Negative sampling predicts as "ova" does.
_CENTROIDS = 256
_BLOCK_ROWS = 1 << 15


class _Cursor:
    """Raises ValueError or struct.error where the file is cut short."""

    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._at = len(_MAGIC)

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
    """A table of centroids for each stretch of the columns."""
    _, stretches, width, last_width = cursor.numbers("4i")
    if min(width, last_width) < 1:
        raise ValueError("a codebook is empty")
    return [
        cursor.array("<f4", _CENTROIDS, width if stretch + 1 < stretches else last_width)
        for stretch in range(stretches)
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

    def __getitem__(self, rows: slice) -> Floats:
        values = self._values[rows]
        if self._codebooks:
            values = np.hstack([book[values[:, at]] for at, book in enumerate(self._codebooks)])
        return np.array(values if self._norms is None else values * self._norms[rows])


class _Dictionary(NamedTuple):
    words: list[bytes]
    labels: list[bytes]
    label_counts: list[int]
    kept_buckets: list[int] | None


def _read_dictionary(cursor: _Cursor) -> _Dictionary:
    size, words, _, _, kept = cursor.numbers("3i2q")
    entries = [(cursor.word(), cursor.numbers("qb")[0]) for _ in range(size)]
    buckets = None
    if kept >= 0:
        pairs = cursor.array("<u4", kept, 2)
        buckets = pairs[np.argsort(pairs[:, 1]), 0].tolist()
    labels = entries[words:]
    return _Dictionary(
        [word for word, _ in entries[:words]],
        [label.removeprefix(b"__label__") for label, _ in labels],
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


def _parse(cursor: _Cursor, name: str) -> _core.TextClassifier:
    version, dim, *_, word_ngrams, loss, model, bucket, minn, maxn = cursor.numbers("12i")
    cursor.numbers("id")
    if version > _NEWEST_VERSION:
        raise ModelFileError(f"{name} has fastText's format {version}; {_NEWEST_VERSION} is known")
    if model != _SUPERVISED:
        raise ModelFileError(f"{name} holds fastText's word vectors, not a classifier")
    dictionary = _read_dictionary(cursor)
    (is_quantized,) = cursor.numbers("?")
    table = _Matrix(cursor, is_quantized)
    output = _Matrix(cursor, cursor.numbers("?")[0] and is_quantized)[:].T

    # The model is linear, so with few labels the table can hold their scores and no more.
    is_folded = len(dictionary.labels) <= dim
    values = np.empty((len(table), output.shape[1] if is_folded else len(output)), np.float32)
    with np.errstate(all="ignore"):
        for first in range(0, len(table), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            values[rows] = table[rows] @ output if is_folded else table[rows]
    settings = {
        "fasttext_loss": _LOSSES[loss],
        "dim": dim,
        "word_ngrams": word_ngrams,
        "minn": minn,
        "maxn": maxn if version == _NEWEST_VERSION else 0,
        "bucket": bucket,
    }
    return _core.import_fasttext(
        json.dumps(settings),
        dictionary.words,
        dictionary.labels,
        dictionary.kept_buckets,
        values,
        output[:0] if is_folded else output,
        _huffman_children(dictionary.label_counts),
    )


def is_fasttext_model(path: Path) -> bool:
    try:
        with open(encode_path(path), "rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError as error:
        raise file_error("read", os.fspath(path), error) from error


def read_fasttext(path: Path) -> _core.TextClassifier:
    if not is_fasttext_model(path):
        raise ModelFileError(f"{os.fspath(path)} is not a fastText model, .bin or .ftz")
    name = os.fspath(path)
    with open(path, "rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        return _parse(_Cursor(data), name)
    except ModelFileError:
        raise
    except InputError as error:
        raise ModelFileError(f"{name} is damaged: {error}") from None
    except (struct.error, ValueError, TypeError, LookupError, OverflowError):
        raise ModelFileError(f"{name} is damaged or cut short; copy it again") from None
