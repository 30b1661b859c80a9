import io

import numpy as np
import pytest

from deepnlp import InputError, WordVectors
from deepnlp.io import read_vectors

WORDS = ["the", "2008", "naïve", "</s>"]
MATRIX = np.random.default_rng(0).normal(size=(4, 5)).astype(np.float32) * np.float32(
    [1, 1e-7, 1e9, 1, 1]
)
TEXT = "".join(
    f"{word} {' '.join(map(repr, row.tolist()))}\n" for word, row in zip(WORDS, MATRIX, strict=True)
)


def binary(ending):
    return b"4 5\n" + b"".join(
        word.encode() + b" " + row.tobytes() + ending
        for word, row in zip(WORDS, MATRIX, strict=True)
    )


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        f"4 5\n{TEXT}".encode(),
        f"4 5\n{TEXT}".replace("\n", " \n").encode(),
        TEXT.replace(" ", "\t").encode(),
        binary(b"\n"),
        binary(b""),
    ],
    ids=["glove", "word2vec", "fasttext", "tabs", "binary", "binary without newlines"],
)
def test_every_format(data):
    vectors = read_vectors(io.BytesIO(data))
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, MATRIX)


def test_short_decimals_round_as_python_does():
    fields = ["-0.00", "0.1", "-.5", "3.", "+2", "123456.789012", "1e-3", "0.3333333"]
    assert (
        read_vectors(io.StringIO(f"w {' '.join(fields)}"))["w"].tolist()
        == np.float32(fields).tolist()
    )


@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_keys_with_spaces(header):
    vectors = read_vectors(
        io.StringIO(f"{header}ice cap 0.1 0.2\nsea 0.3 0.4\nApollo 11 0.5 0.6\n")
    )
    assert vectors.words == ["ice cap", "sea", "Apollo 11"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"999999999999 2\na 1 2\n", "promises 999999999999 vectors, but it holds 1"),
        (b"1 999999999\na 1 2\n", "line 2: expected a word and 999999999 numbers"),
        (b"999999999999 999999999\na \0\0\0\0", "promises 999999999999 vectors, but it holds 0"),
        (binary(b"")[:-3], "promises 4 vectors, but it holds 3"),
        (b"a 1 2\nb 3 4\nc 5.00\n", "line 3: expected a word and 2 finite numbers"),
        (b"a 1 2\nb 3 4\nc 0.5 0.6 0.7\n", "line 3: there are more than 2 numbers"),
        (b"a 1 2\n\nb 3 4\nc nan 1\n", "line 4: expected a word and 2 finite numbers"),
        (b"2 2\na 0,5 1,5\n", "line 2"),
        (b"1 1\na " + np.float32("inf").tobytes(), "'a' .* holds NaN or infinity"),
    ],
)
def test_faults_are_named(data, message):
    with pytest.raises(InputError, match=message):
        read_vectors(io.BytesIO(data))


def test_lookup_and_neighbours():
    vectors = WordVectors(["a", "b", "c", "zero"], [[1, 0], [3, 4], [-1, 0], [0, 0]])
    assert vectors.most_similar("a") == [("b", pytest.approx(0.6)), ("zero", 0), ("c", -1)]
    assert "d" not in vectors
    with pytest.raises(KeyError, match="no vector for 'd'"):
        vectors["d"]
