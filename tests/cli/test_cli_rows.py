"""Rows of numbers give the same model in every format, and a bad one is named."""

import gzip
import json
from io import BytesIO

import numpy as np
import pytest
from scipy import sparse

import deepnlp
from tests.support.commands import call, refusal

X = np.array([[0.5, 0, 2], [1, 0.25, 0], [0, 0, 3], [4, 1, 0]], np.float32)
Y = [1, 2, 1, 2]
TABLE = "a,b,c,label\n0.5,0,2,1\n1,0.25,0,2\n0,0,3,1\n4,1,0,2\n"
BARE = TABLE.partition("\n")[2]
SVMLIGHT = "1 0:0.5 2:2\n2 0:1 1:0.25 # why\n\n1 2:3\n2 0:4 1:1\n"
FROM_ONE = "1 1:0.5 3:2\n2 1:1 2:0.25\n1 3:3\n2 1:4 2:1\n"
OPTIONS = {"hidden": 4, "epochs": 20}
FLAGS = ["--hidden", "4", "--epochs", "20", "-o", "model"]


def saved(save, *arrays, **named):
    file = BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def npy(array):
    return saved(np.save, np.asarray(array))


FORMATS = {
    "header": (TABLE, []),
    "spreadsheet": ("\ufeffMy rows;;;\n\n" + TABLE.replace(",", ";").replace("\n", "\r\n"), []),
    "joined": (TABLE.replace("0,0,3", "a,b,c,label\n0,0,3") + ",,,\n", []),
    "index": (",Class,a,b,c\n0,1,.5,0,2\n1,2,1,.25,0\n2,1,0,0,3\n3,2,4,1,0\n", []),
    "named": (TABLE.replace("label", "kind").replace(",", "\t"), ["--label", "kind"]),
    "numbered": (BARE, ["--label", "-1"]),
    "savetxt": (saved(np.savetxt, np.column_stack([Y, X]), "%g"), ["--label", "0"]),
    "npy": (npy(np.column_stack([X, Y])), ["--label", "3"]),
    "npy and labels": (npy(X), ["--labels", "y.npy"]),
    "npz": (saved(np.savez_compressed, X=X, y=Y), []),
    "sparse npz": (saved(sparse.save_npz, sparse.csc_matrix(X)), ["--labels", "y.txt"]),
    "svmlight": (gzip.compress(SVMLIGHT.encode()), []),
    "svmlight from 1": (FROM_ONE, ["--no-zero-based"]),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write(npy(Y), "y.npy")
    write("1\n2\n1\n2\n\n", "y.txt")


@pytest.fixture(scope="module")
def expected():
    return deepnlp.MLPClassifier(**OPTIONS).fit(X, Y)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_model(name, expected, write):
    contents, options = FORMATS[name]
    call("train", "mlp", write(contents), *options, *FLAGS)
    model = deepnlp.load("model")
    assert model.predict_proba(X) == pytest.approx(expected.predict_proba(X), abs=1e-4)
    labels = list(map(str, expected.predict(X)))
    assert call("predict", "model", stdin=contents)[0].split() == labels
    assert call("predict", "model", stdin=saved(np.savetxt, X))[0].split() == labels
    again = options if "--labels" in options else []
    report = json.loads(call("evaluate", "model", "--json", *again, stdin=contents)[0])
    assert report["score"] == expected.score(X, Y)


def test_an_encoder_writes_its_codes_and_leaves_the_labels_out(write):
    call("train", "autoencoder", write(TABLE), "--n-components", "2", "-o", "model")
    model = deepnlp.load("model")
    codes = np.loadtxt(call("predict", "model", stdin=TABLE)[0].splitlines())
    assert codes == pytest.approx(model.transform(X), rel=1e-5)
    assert call("evaluate", "model", stdin=npy(X))[0] == f"score {model.score(X):.4f} on 4 rows\n"
    assert "one of vector" in refusal("predict", "model", "--format", "label", stdin=TABLE)
    assert call("predict", "model", stdin="")[0] == ""


def test_a_pretrained_model_takes_rows_without_labels(write):
    bare = write(npy(X), "bare.npy")
    assert "codes from 4 rows" in call("train", "dbn", bare, "--hidden", "4", "-o", "model")[1]
    assert len(call("predict", "model", bare)[0].split()) == 4 * 4
    assert "no labels" in refusal("evaluate", "model", bare)
    partly = write(TABLE + "1,1,1,\n")
    assert "2 labels from 9 rows" in call("train", "dbn", partly, bare, *FLAGS)[1]
    assert set(call("predict", "model", bare)[0].split()) <= {"1", "2"}


def test_probabilities_and_mistakes(expected):
    expected.save("model")
    record = json.loads(call("predict", "model", "--format", "jsonl", stdin="0.5 0 2")[0])
    assert record["label"] == expected.predict(X[:1])[0]
    assert record["probabilities"]["1"] == pytest.approx(expected.predict_proba(X)[0, 0], abs=1e-4)
    out, _ = call("evaluate", "model", "--mistakes", stdin=TABLE + "0.5,0,2,7\n")
    assert f"line 6: 7 labelled as {record['label']}" in out


def test_columns_must_mean_what_they_did_in_training(expected, write):
    call("train", "mlp", write(TABLE), *FLAGS)
    assert "in their order" in refusal("predict", "model", stdin="b,a,c\n1,2,3\n")
    assert "line 1: it has 2 numbers" in refusal("predict", "model", stdin="1,2\n")
    assert "line 2: an empty row" in refusal("predict", "model", stdin="1,2,3\n,,\n1,2,3\n")
    expected.save("model")
    assert "--no-zero-based" in refusal("predict", "model", stdin=FROM_ONE)
    out, err = call("predict", "model", stdin="1 0:4 1:1 9:5\n")
    assert out == f"{expected.predict(X)[3]}\n" and "left out the columns" in err


def test_each_file_has_its_own_labels(write):
    rows = write(npy(X))
    given = ["train", "mlp", rows, "--dev", write(npy(X), "dev"), "--labels", "y.npy", *FLAGS]
    assert "once for each" in refusal(*given)
    assert "validation" in call(*given, "--labels", "y.txt")[1]


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ("", [], "has no rows"),
        ("a,b,label\n", [], "has no rows"),
        (BARE, [], "--label"),
        (TABLE, ["--label", "kind"], "asks for 'kind'"),
        (TABLE + "1,,3,1\n", [], "line 6: column 'b' has ''"),
        (TABLE.replace(",", ";").replace(".", ","), [], "line 2: column 'a' has '0,5'"),
        (TABLE + "1,2\n", [], "line 6: expected 4 columns, not 2"),
        (TABLE + "1,2,3,\n", [], "line 6: the label is missing"),
        (TABLE + "1,1e99,3,1\n", [], "line 6: a number is NaN, infinite or too large"),
        (TABLE + "1,2,3,1.0\n", [], "line 6: the labels '1' and '1.0' look alike"),
        ("id,a,label\n1,2,x\nTotal,2,\n", [], "line 3: a row of totals"),
        ("0,1,2,3\n" + BARE, ["--label", "3"], "--no-header"),
        ("1,x,2,1\n" + BARE, ["--label", "3"], "--no-header"),
        (SVMLIGHT + "1 2:x\n", [], "line 6: expected LABEL INDEX:VALUE"),
        (SVMLIGHT + "1 2:nan\n", [], "line 6: a number is NaN"),
        (SVMLIGHT, ["--no-zero-based"], "line 1"),
        (npy(X)[:-9], [], "cannot read"),
        (npy([{}]), [], "no array of numbers"),
        (npy(np.zeros((4, 2, 2))), [], "shape is (4, 2, 2)"),
        (npy(X[:3]), ["--labels", "y.npy"], "3 rows but y.npy has 4 labels"),
        (saved(np.savez, a=X, b=Y), [], "the arrays a, b"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_line(contents, options, message, write):
    line = refusal("train", "mlp", write(contents), *options, *FLAGS)
    assert "data.txt" in line and message in line
