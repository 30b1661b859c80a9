import io

import pytest

from deepnlp import InputError
from deepnlp.io import read_conll, write_conll

CONLLU = """\
# sent_id = 1
# text = I can't #go
1\tI\tI\tPRON\tPRP\t_\t0\troot\t_\t_
2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_
2\tca\tcan\tAUX\tMD\t_\t1\tdep\t_\t_
3\tn't\tnot\tPART\tRB\t_\t1\tdep\t_\t_
3.1\tgone\t_\tVERB\t_\t_\t_\t_\t_\t_
4\t#go\t#go\tX\tADD\t_\t1\tdep\t_\tSpaceAfter=No

"""


def read(text, **options):
    return read_conll(io.StringIO(text), **options)


@pytest.mark.parametrize(
    ("text", "sentences", "tags"),
    [
        ("#\tSYM\n7\tNUM\n#rain\tX\n", [["#", "7", "#rain"]], [["SYM", "NUM", "X"]]),
        ("# # B-NP\n5 CD I-NP\n", [["#", "5"]], [["B-NP", "I-NP"]]),
        ("# a comment here\na X\n\n# id = 2\nb Y\n", [["a"], ["b"]], [["X"], ["Y"]]),
        ("# id = 2\na b c X\n", [["a"]], [["X"]]),
        (
            "-DOCSTART- -X- O O\n\na b c X\n-DOCSTART- -X- O O\nd e f Y\n",
            [["a"], ["d"]],
            [["X"], ["Y"]],
        ),
        ("-DOCSTART- -X- O O\n\na\tX\n", [["a"]], [["X"]]),
        ("Port Elm\tB-LOC\nis \t O\n", [["Port Elm", "is"]], [["B-LOC", "O"]]),
        ("a    X\n  bb   Y\n", [["a", "bb"]], [["X", "Y"]]),
        ("a\tX\n\t\n\nb\tY\n", [["a"], ["b"]], [["X"], ["Y"]]),
        ("# note\n1\ta\tX\n2\t#\tY\n", [["a", "#"]], [["X", "Y"]]),
        ("1\tNUM\n2\tNUM\n", [["1", "2"]], [["NUM", "NUM"]]),
        ("1 CD B-NP\ncat NN I-NP\n", [["1", "cat"]], [["B-NP", "I-NP"]]),
        (CONLLU, [["I", "ca", "n't", "#go"]], [["PRON", "AUX", "PART", "X"]]),
    ],
)
def test_shapes_of_file(text, sentences, tags):
    assert read(text) == (sentences, tags)


def test_choosing_columns():
    assert read(CONLLU, word="LEMMA", tag="xpos") == (
        [["I", "can", "not", "#go"]],
        [["PRP", "MD", "RB", "ADD"]],
    )
    assert read("a DT B-NP O\n", tag=-2, features=[1]) == ([[("a", "DT")]], [["B-NP"]])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a b X\nc d X\ne X\n", {}, "line 3: expected 3 columns separated by spaces, found 2"),
        ("a\tX\n" * 70_000 + "b\n", {}, "line 70001: expected 2 columns"),
        ("a X\nNew York X\nb X\n", {}, "line 2: expected 2 columns"),
        ("a\tX\n#\nb\tX\n", {}, "line 2: expected 2 columns"),
        ("a\tX\n\tY\n", {}, "line 2: column 0 is empty"),
        ("a\nb\n", {}, "one column, and so no tags"),
        ("a X\n", {"tag": 2}, "has columns 0 to 1"),
        ("a X\n", {"tag": "upos"}, "not CoNLL-U"),
        ("a b X\n", {"features": [2]}, "both the tag and an input"),
        (CONLLU, {"tag": "feats"}, "every tag .* is '_'"),
        (CONLLU, {"tag": "pos"}, "one of id, form"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults_are_named(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize("name", ["a.txt", "a.conllu", "a.conll.gz", "a.conllu.xz", "a.bz2"])
def test_what_is_written_reads_back(name, tmp_path):
    data = [["#", "Port Elm", "=1+1", "a\u2028b"], ["1"]], [["SYM", "B", "_", "X"], ["NUM"]]
    write_conll(tmp_path / name, *data)
    assert read_conll(tmp_path / name) == data


def test_writing_features_and_fields():
    columns, conllu = io.StringIO(), io.BytesIO()
    write_conll(columns, [[("a", "DT")]], [["O"]])
    write_conll(conllu, [["a"]], [["DT"]], field="xpos")
    assert columns.getvalue() == "a\tDT\tO\n\n"
    assert conllu.getvalue() == b"# sent_id = 1\n# text = a\n1\ta\t_\t_\tDT\t_\t_\t_\t_\t_\n\n"


@pytest.mark.parametrize(
    "sentence", [["a\tb"], ["a\n"], [""], [" a"], ["-DOCSTART-"], [], "a", ["a", "b"]]
)
def test_a_refused_write_leaves_the_old_file(sentence, write):
    path = write("old")
    with pytest.raises(InputError, match="sentence 1"):
        write_conll(path, [["fine"], sentence], [["X"], ["X"]])
    assert path.read_text() == "old"
