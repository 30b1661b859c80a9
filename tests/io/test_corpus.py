"""io.Corpus, and plain text on its way into a model."""

import gzip
import os
import pickle
from io import StringIO

import numpy as np
import pytest

from deepnlp import FileError, InputError, WordEmbedding, _core, io
from deepnlp.io import _files
from tests.support.corpora import topic_texts

TEXTS = [
    *topic_texts(200, 0)[0],
    "Dr. Lee isn't in. Déjà vu, 你好",
    "wait 5 min. and see no. 9 by Ames et al. too",
]


def learned(X, **options):
    return WordEmbedding(epochs=1, dim=4, **options).fit(X).to_bytes()


def test_every_form_of_a_text_gives_one_model(write, tmp_path, monkeypatch):
    expected, text = learned(TEXTS), "\n".join(TEXTS)
    (tmp_path / "folder").mkdir()
    write("\n".join(TEXTS[:50]), "folder/1.txt")
    write(gzip.compress("\n".join(TEXTS[50:]).encode()), "folder/2.txt.gz")
    write(b"\0", "folder/.hidden")
    monkeypatch.setattr(_files, "BLOCK_SIZE", 7)
    for corpus in [
        io.Corpus(write("\ufeff" + text.replace("\n", " \r\n\r\n"))),
        io.Corpus(write(text.encode("utf-16"), "wide.txt"), encoding="utf-16"),
        io.Corpus(tmp_path / "folder"),
        io.Corpus(StringIO(text)),
    ]:
        assert learned(corpus) == learned(list(corpus)) == learned(iter(corpus)) == expected


def test_it_is_tokenised_once_and_survives_pickling(write):
    path = write("\n".join(TEXTS))
    corpus = io.Corpus(path)
    first = learned(corpus)
    assert learned(pickle.loads(pickle.dumps(corpus))) == first
    path.unlink()
    assert learned(corpus) == first
    with pytest.raises(FileError):
        list(corpus)


@pytest.mark.parametrize("length", [127, 128, 129, 137, 138, 139, 266, 30_000])
def test_a_long_line_loses_no_token_and_no_neighbor(length):
    words = np.random.default_rng(0).integers(5, size=length)
    corpus = io.Corpus(StringIO(" ".join(map(str, words))))._encoded(2)
    session = _core.Session("cpu", 1, b"", print)
    names, (counts, _, starts) = _core.count_neighbors(session, '{"window": 10}', corpus)
    neighbors = np.convolve(np.ones(length), np.ones(21), "same") - 1
    assert corpus.token_count == length
    expected = np.bincount(words, neighbors)[list(map(int, names))]
    assert np.add.reduceat(counts, starts[:-1]).tolist() == expected.tolist()


def test_the_model_takes_its_tokenizer():
    corpus = io.Corpus(StringIO("a-b c,d"), tokenizer="whitespace")
    model = WordEmbedding().fit(corpus)
    assert model.partial_fit(["e,f a-b"]).vectors_.words == ["a-b", "c,d", "e,f"]
    with pytest.raises(InputError, match="different tokenizers"):
        WordEmbedding(tokenizer="characters").fit(corpus)


def test_misuse_is_named(write):
    with pytest.raises(InputError, match=r"io\.Corpus"):
        learned("corpus.txt")
    with pytest.raises(InputError, match="path or an open file"):
        io.Corpus(["a list"])
    with pytest.raises(InputError, match="line 2: the file is not utf-8"):
        learned(io.Corpus(write(b"a b\ncaf\xe9 c\n")))
    reading, writing = os.pipe()
    os.close(writing)
    with open(reading, "rb") as pipe, pytest.raises(InputError, match="only once"):
        corpus = io.Corpus(pipe)
        list(corpus), list(corpus)


def test_memory_does_not_grow_with_one_endless_line(run_python, write):
    script = """
import re, sys, deepnlp
deepnlp.WordEmbedding(epochs=1, dim=4).fit(deepnlp.io.Corpus(sys.argv[1]))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    words = " ".join(TEXTS[:200]) + " "
    small, large = (
        int(run_python(script, write(words * count)).stdout) for count in (2000, 20_000)
    )
    assert large < 1.2 * small
