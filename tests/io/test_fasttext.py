"""Imports of models that fastText itself trains."""

import random

import fasttext
import numpy as np
import pytest

import deepnlp
from deepnlp import ModelFileError, TextClassifier
from tests.support.commands import run

WORDS = ["Fine", "fine", "dull", "naïve", "日本語", "a", "so,so", "ice\u00a0cap", "delightful"]
TEXTS = ["", " \t", "unseen", "Fine\tdull\r\x0bnaïveté  日本", "a __label__3 a\0b", "<s> a <"]
TEXTS += [" ".join(random.Random(seed).choices(WORDS, k=seed)) for seed in range(1, 20)]


def train(folder, labels=4, **settings):
    rng = random.Random(0)
    lines = []
    for i in range(1200):
        label = i % labels if i < 900 else rng.randrange(3)
        words = [WORDS[label % 9], f"w{label}", f"rare{i % 300}", *rng.choices(WORDS, k=3)]
        lines.append(f"__label__{label} {' '.join(words)}\n")
    (folder / "train.txt").write_text("".join(lines), "utf-8")
    usual = {"dim": 10, "bucket": 1000, "lr": 0.3, "thread": 11, "verbose": 0}
    # Each of fastText's threads initialises a tenth of its table, and it leaves the rest as found.
    return fasttext.train_supervised(str(folder / "train.txt"), **{**usual, **settings})


def assert_imported(peer, path):
    peer.save_model(str(path))
    model = deepnlp.load(TextClassifier.from_fasttext(path).to_bytes())
    found = model.predict_proba(TEXTS)
    for row, labels, shares in zip(found, *peer.predict(TEXTS, k=-1), strict=True):
        wanted = dict(zip(labels, shares, strict=True))
        expected = [wanted.get(f"__label__{label}", 0) for label in model.classes_]
        np.testing.assert_allclose(row, expected, atol=1e-4)
    assert np.ptp(found, axis=0).max() > 0.005
    return model


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"wordNgrams": 3},
        {"minn": 1, "maxn": 4, "wordNgrams": 2},
        {"loss": "hs", "labels": 9, "minn": 2, "maxn": 3},
        {"loss": "hs", "labels": 30},
        {"loss": "ova", "minCount": 5},
        {"loss": "ns"},
        {"labels": 30},
    ],
    ids=str,
)
def test_probabilities_match(settings, tmp_path):
    model = assert_imported(train(tmp_path, **settings), tmp_path / "model.bin")
    assert model.multilabel_ == (settings.get("loss") in ("ova", "ns"))
    assert model.explain("the w2 w2", "2")[0].word == "w2"


@pytest.mark.parametrize(
    ("labels", "settings"),
    [(4, {}), (4, {"cutoff": 600, "qnorm": True, "dsub": 3}), (300, {"qout": True, "qnorm": True})],
    ids=str,
)
def test_quantized_models_match(labels, settings, tmp_path):
    peer = train(tmp_path, labels, wordNgrams=2, minn=2, maxn=3, epoch=20)
    peer.quantize(**settings)
    assert_imported(peer, tmp_path / "model.ftz")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fasttext")
    train(folder, wordNgrams=2, loss="hs").save_model(str(folder / "model.bin"))
    return folder / "model.bin"


def test_no_text_ends_itself_early(saved):
    model = TextClassifier.from_fasttext(saved)
    plain, with_newline, marked, cut = model.predict_proba(
        ["w1 w2", "w1\nw2\n", "w1 </s> w2", "w1"]
    )
    assert (plain == with_newline).all() and abs(marked - cut).max() > 0.01
    with pytest.raises(deepnlp.InputError, match="cannot go on training"):
        model.partial_fit(["a"], ["1"])


def test_convert_then_predict_and_evaluate(saved, tmp_path):
    run("convert", saved, "-o", tmp_path / "model", "--quantize")
    assert run("predict", tmp_path / "model", stdin="w1 fine\nw3 naïve\n")[0] == "1\n3\n"
    assert (
        "on 1200 examples" in run("evaluate", tmp_path / "model", saved.with_name("train.txt"))[0]
    )
    assert "deepnlp convert" in run("predict", saved, succeeds=False)[1]


def test_damaged_and_foreign_files_are_named(saved, write):
    data = saved.read_bytes()
    rng = random.Random(0)
    for size in [0, 3, 30, 100, 2000, len(data) - 1]:
        with pytest.raises(ModelFileError, match=r"cut short|not a fastText model"):
            TextClassifier.from_fasttext(write(data[:size]))
    with pytest.raises(ModelFileError, match="word vectors, not a classifier"):
        TextClassifier.from_fasttext(write(data[:36] + b"\2" + data[37:]))
    refused = 0
    for at in range(4, 200):
        try:
            changed = write(data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :])
            assert np.isfinite(TextClassifier.from_fasttext(changed).predict_proba(TEXTS)).all()
        except ModelFileError:
            refused += 1
    assert refused > 20


def test_another_label_prefix_is_dropped_too(saved, write):
    changed = write(saved.read_bytes().replace(b"__label__", b"__class__"))
    assert TextClassifier.from_fasttext(changed).classes_.tolist() == list("0123")


def test_any_model_gives_its_word_vectors_also_in_the_first_format(tmp_path, write):
    peer = train(tmp_path, minn=1, maxn=4, epoch=1)
    peer.save_model(str(tmp_path / "model.bin"))
    data = (tmp_path / "model.bin").read_bytes()
    unsupervised = data[:36] + b"\2" + data[37:]

    # The first format has no mark, no version, no count of kept buckets and no flags.
    table = len(data) - sum(
        17 + m.nbytes for m in (peer.get_input_matrix(), peer.get_output_matrix())
    )
    output = len(data) - 17 - peer.get_output_matrix().nbytes
    oldest = unsupervised[8:84] + data[92:table] + data[table + 1 : output] + data[output + 1 :]
    for contents in (data, unsupervised, oldest):
        vectors = deepnlp.io.read_vectors(write(contents))
        assert vectors.words == peer.words
        np.testing.assert_allclose(vectors.matrix, [peer[word] for word in peer.words], atol=1e-6)
    with pytest.raises(ModelFileError, match=r"word vectors, not a classifier.*read_vectors"):
        TextClassifier.from_fasttext(write(oldest))
    with pytest.raises(ModelFileError, match="cut short"):
        deepnlp.io.read_vectors(write(data[:-9]))
