"""The commands on language models."""

import gzip
import json
import re

import pytest

import deepnlp
from deepnlp import io
from tests.models.language.test_rescoring import recognized
from tests.support.commands import run
from tests.support.corpora import spelled_sentences

LINES = [" ".join(words) for words in spelled_sentences(200, 0)[0]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")
    text = folder / "text"
    text.write_text("\n".join(LINES))
    options = ["--architecture", "recurrent", "--output", "classes", "--dim", 16]
    _, err = run("train", "lm", text, "--dev", text, *options, "-o", folder / "lm")
    assert "a model of 14 words from 800 tokens" in err
    run("train", "ngram", "--order", 3, "-o", folder / "ngram", stdin=text.read_text())
    parts = f"{folder / 'lm'},{folder / 'ngram'}"
    _, err = run("train", "interpolated", text, "--models", parts, "-o", folder / "mixed")
    assert "the weights 0." in err
    return folder


def test_predict_scores_every_line_as_python_does(folder):
    model, lines = deepnlp.load(folder / "mixed"), ["a0 a1 a2 a3", "", "b0 what"]
    rows = [
        row.split("\t")
        for row in run("predict", folder / "mixed", stdin="\n".join(lines))[0].splitlines()
    ]
    assert [row[2] for row in rows] == lines
    assert [float(row[0]) for row in rows] == pytest.approx(
        model.log_probabilities(lines), abs=1e-4
    )
    assert float(rows[0][1]) == pytest.approx(model.perplexity(lines[:1]), abs=0.01)

    record = json.loads(run("predict", folder / "mixed", "--format", "jsonl", stdin=lines[2])[0])
    assert record["words"] == [word._asdict() for word in model.score_words(lines)[2]]
    assert run("predict", folder / "lm", "--top", 2, stdin="c0 c1")[0].split("\t")[0] == "c2"


def test_evaluate_sample_and_info(folder):
    model = deepnlp.load(folder / "lm")
    assert model.settings_["output"] == "classes"
    report = json.loads(run("evaluate", folder / "lm", folder / "text", "--json")[0])
    assert (report["tokens"], report["perplexity"]) == (1000, model.perplexity(LINES))
    assert "without the 1 unknown" in run("evaluate", folder / "ngram", stdin="a0 x")[0]
    out, _ = run("sample", folder / "ngram", "--count", 2, "--start", "b0", "--temperature", 0.1)
    assert out == "b0 b1 b2 b3\n" * 2
    assert re.search(r"words +14\nweights +0\.\d+ ", run("info", folder / "mixed")[0])


def test_convert_goes_to_arpa_and_back_and_gives_vectors(folder):
    run("convert", folder / "ngram", "--to", "arpa", "-o", folder / "arpa.gz")
    run("convert", folder / "arpa.gz", "-o", folder / "back")
    back, first = (deepnlp.load(folder / name).score(LINES) for name in ("back", "ngram"))
    assert back == pytest.approx(first)
    arpa = gzip.decompress((folder / "arpa.gz").read_bytes()).decode()
    run("convert", "-", "--tokenizer", "unicode", "-o", folder / "piped", stdin=arpa)
    assert deepnlp.load(folder / "piped").likelihood(["a0,a1"]).tokens == 4
    run("convert", folder / "lm", "--to", "word2vec", "-o", folder / "vectors")
    assert len(io.read_vectors(folder / "vectors")) == 12


def test_rescore_tunes_and_applies_weights(folder, write):
    lists, references = recognized(50, 0, 1)
    rows = (f"{n}\t{text}\t{score}\n" for n, own in enumerate(lists) for text, score in own)
    wanted = "".join(" ".join(words) + "\n" for words in references)
    command = ["rescore", folder / "ngram", write("".join(rows), "lists")]
    report, flags = run(*command, "--references", write(wanted + "\n"))[0].split(", with ")
    assert report.startswith("word error rate 0.0000, from 0.")
    assert run(*command, *flags.split())[0] == wanted
    rescored = io.read_nbest(write(run(*command, *flags.split(), "--all")[0]))
    assert [own[0].text.split() for own in rescored.values()] == references


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rescore ngram", "give --weight"),
        ("rescore ngram text --weight 1", "text, line 1: expected an id"),
        ("evaluate lm text --mistakes", "does not apply"),
        ("predict lm text --tag 2", "--tag does not apply"),
        ("convert lm --to arpa -o out", "only an NgramModel"),
        ("evaluate arpa text", "ARPA file; `deepnlp convert` imports it"),
        ("train interpolated text --models lm,ngram -o lm", "would overwrite"),
        ("train ngram text --dev text -o out", "--dev"),
        ("train ngram text -o out.arpa.gz", "--to arpa"),
        ("convert lm --quantize --encoding cp1252 -o out", "for importing an ARPA file"),
        ("plot ngram", "any epoch"),
    ],
)
def test_a_mistake_is_one_line(folder, arguments, message, monkeypatch):
    monkeypatch.chdir(folder)
    io.write_arpa("arpa", deepnlp.load("ngram"))
    out, err = run(*arguments.split(), succeeds=False)
    assert out == "" and message in err and err.count("\n") == 1
