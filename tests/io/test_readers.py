"""What every reader does with files as people save them."""

import bz2
import gzip
import io
import lzma

import pytest

import deepnlp
from deepnlp import InputError
from deepnlp.io import _files


def vectors_as_lists(source, **options):
    vectors = deepnlp.io.read_vectors(source, **options)
    return vectors.words, vectors.matrix.tolist()


def leaves_of_trees(source, **options):
    return [tree.leaves() for tree in deepnlp.io.read_trees(source, **options)]


def labeled(text):
    return deepnlp.io.read_labeled, text, lambda word: ([f"A {word} opens", "tea"], ["x", "y"])


# A reader, a clean file that holds the word "café", and what it gives with that word replaced.
READERS = {
    "conll": (
        deepnlp.io.read_conll,
        "café N\nopens V\n\nnow A\n",
        lambda word: ([[word, "opens"], ["now"]], [["N", "V"], ["A"]]),
    ),
    "spans": (
        deepnlp.io.read_spans,
        '{"text": "A café", "label": [[0, 1, "X"]]}\n{"text": "tea", "label": []}\n',
        lambda word: ([f"A {word}", "tea"], [[(0, 1, "X")], []]),
    ),
    "spans in an array": (
        deepnlp.io.read_spans,
        '[\n  {\n    "text": "A café",\n    "label": [[0, 1, "X"]]\n  }\n]\n',
        lambda word: ([f"A {word}"], [[(0, 1, "X")]]),
    ),
    "trees": (
        leaves_of_trees,
        "(S (N café)\n   (V opens))\n(A now)\n",
        lambda word: [[word, "opens"], ["now"]],
    ),
    "csv": labeled('text,label\n"A café opens",x\ntea,y\n'),
    "tsv": labeled("x\tA café opens\ny\ttea\n"),
    "fasttext": labeled("__label__x A café opens\n__label__y tea\n"),
    "labels in json": labeled(
        '{"text": "A café opens", "label": "x"}\n{"text": "tea", "label": "y"}\n'
    ),
    "triples": (
        deepnlp.io.read_triples,
        "café\tsells\ttea\ntea\tis\thot\n",
        lambda word: [(word, "sells", "tea"), ("tea", "is", "hot")],
    ),
    "pairs": (
        deepnlp.io.read_pairs,
        "first,second,label\nA café opens,tea,x\ntea,milk,y\n",
        lambda word: ([(f"A {word} opens", "tea"), ("tea", "milk")], ["x", "y"]),
    ),
    "relations": (
        deepnlp.io.read_relations,
        '1\t"<e1>A café</e1> has <e2>tea</e2>."\nHas(e1,e2)\nComment:\n',
        lambda word: ([f"<e1>A {word}</e1> has <e2>tea</e2>."], ["Has(e1,e2)"]),
    ),
    "roles": (
        lambda *source, **options: deepnlp.io.read_roles(*source, **options)[0],
        "café - (A0*)\nopens open (V*)\n",
        lambda word: [[word, "opens"]],
    ),
    "clusters": (
        deepnlp.io.read_clusters,
        "01\tcafé\t7\n10\ttea\t5\n",
        lambda word: {word: "01", "tea": "10"},
    ),
    "rated pairs": (
        lambda *source, **options: [x[:3] for x in deepnlp.io.read_word_pairs(*source, **options)],
        "café\tbar\t7.5\ntea\tcar\t1\n",
        lambda word: [(word, "bar", 7.5), ("tea", "car", 1)],
    ),
    "analogies": (
        lambda *source, **options: list(map(list, deepnlp.io.read_analogies(*source, **options))),
        ": places\nbar beer café tea\n",
        lambda word: [["bar", "beer", word, "tea", "places"]],
    ),
    "n-best": (
        lambda *source, **options: deepnlp.io.read_nbest(*source, **options)["1"],
        "1\ta café opens\t-2\n",
        lambda word: [(f"a {word} opens", -2)],
    ),
    "arpa": (
        lambda *source, **options: deepnlp.io.read_arpa(*source, **options).words_[2:],
        "\\data\\\nngram 1=3\n\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 café\n\n\\end\\\n",
        lambda word: [word],
    ),
    "senses": (
        lambda xml, **options: deepnlp.io.read_senses(xml, io.StringIO("1 a%1"), **options)[0],
        '<sentence>\n<instance id="1" lemma="a" pos="X">café</instance>\n</sentence>\n',
        lambda word: [[(word, "a", "X")]],
    ),
    "vectors": (
        vectors_as_lists,
        "2 2\ncafé 1 0.5\ntea -2 4\n",
        lambda word: ([word, "tea"], [[1, 0.5], [-2, 4]]),
    ),
}
SAVED_AS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t \n").encode(),
    "blank lines at the ends": lambda text: f"\n\n{text}\n\n".encode(),
    "gz": lambda text: gzip.compress(text.encode()),
    "bz2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.fixture(params=READERS)
def reader(request):
    return READERS[request.param]


@pytest.mark.parametrize("block_size", [1, 1 << 18])
@pytest.mark.parametrize("form", SAVED_AS)
def test_the_same_result_however_the_file_was_saved(reader, form, block_size, write, monkeypatch):
    monkeypatch.setattr(_files, "BLOCK_SIZE", block_size)
    read, text, expected = reader
    data = SAVED_AS[form](text)
    assert read(write(data, f"mes données.{form}")) == expected("café")
    stream = io.BytesIO(data)
    assert read(stream) == expected("café")
    assert not stream.closed


def test_a_file_opened_as_text(reader):
    read, text, expected = reader
    assert read(io.StringIO("\ufeff" + text)) == expected("café")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_never_guessed(reader, encoding, write):
    read, text, expected = reader
    path = write(text.encode(encoding), "old.txt")
    with pytest.raises(InputError, match=r"old\.txt, line \d.*encoding option"):
        read(path)
    assert read(path, encoding=encoding) == expected("café")


@pytest.mark.parametrize("character", ["\u00a0", "\u0085", "\u2028", "\x0c", "\u3000"])
def test_unicode_spaces_and_line_ends_are_ordinary_characters(reader, character, write):
    read, text, expected = reader
    if character == "\x0c" and text.startswith("<"):
        pytest.skip("XML has no form feed")
    for word in (f"a{character}b", character):
        assert read(write(text.replace("café", word))) == expected(word)


VALID_FOR = {
    b'{"text": "a b", "label": "c"}\n': deepnlp.io.read_labeled,
    b"text,label\nhello,a\n": deepnlp.io.read_labeled,
    b"(S (NP (DT a) (NN b)) (VP (VB c)))\n": leaves_of_trees,
}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "is empty; expected"),
        (b"\n \n", "is empty; expected"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file"),
        *((contents, "expected|mark two mentions") for contents in VALID_FOR),
        (b"Time flies like an arrow.\nSo it goes.\n", "expected"),
        (gzip.compress(b"a 1\n" * 999, mtime=0)[:-9], "cannot read"),
    ],
)
def test_the_wrong_kind_of_file_is_named(reader, contents, message, write):
    if VALID_FOR.get(contents) is reader[0]:
        pytest.skip("that is its own kind of file")
    with pytest.raises(deepnlp.DeepNLPError, match=message) as caught:
        reader[0](write(contents, "wrong.txt"))
    assert "wrong.txt" in str(caught.value)


def test_a_missing_file_and_an_unknown_encoding(reader, tmp_path, write):
    read, text, _ = reader
    with pytest.raises(deepnlp.FileError, match="absent"):
        read(tmp_path / "absent")
    with pytest.raises(InputError, match="'klingon' is not a text encoding"):
        read(write(text), encoding="klingon")
