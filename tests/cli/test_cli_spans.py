"""The command line on annotation tools' JSON, and cross-validation."""

import io
import json
import re
import statistics

import pytest

import deepnlp
from tests.io.test_spans import RECORDS, SLOPPY, TEXT, lines
from tests.support.commands import TRAIN, run
from tests.support.corpora import annotated_trips


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spans")
    deepnlp.io.write_spans(folder / "train", *annotated_trips("train"), format="label-studio")
    deepnlp.io.write_spans(folder / "test.jsonl", *annotated_trips("test"), format="doccano")
    _, err = run("train", "tagger", folder / "train", "-o", folder / "model")
    assert "3 span labels from 80 texts" in err
    return folder


def test_evaluate_scores_spans_and_lists_mistakes(folder):
    score = deepnlp.load(folder / "model").score(*annotated_trips("test"))
    report = run("evaluate", folder / "model", folder / "test.jsonl", "--json")[0]
    assert json.loads(report)["score"] == score > 0.8

    record = json.dumps({"text": "Fly to York", "label": [[7, 10, "FROM"]]})
    out, err = run(
        "evaluate", folder / "model", "--mistakes", "--bad-spans", "expand", stdin=record
    )
    assert "line 1: missed FROM: Fly to [York]\n" in out and "spurious TO" in out
    assert err.startswith("deepnlp: warning: found 1 bad span")


@pytest.mark.parametrize("tool", ["prodigy", "doccano", "doccano with relations", "label studio"])
def test_predict_gives_records_back_in_their_own_format(tool, folder):
    record = json.loads(json.dumps(RECORDS[tool]).replace("Ada met Bo in", "Fly me now to"))
    text = TEXT.replace("Ada met Bo in", "Fly me now to")
    out = json.loads(run("predict", folder / "model", stdin=json.dumps({**record, "mine": 1}))[0])
    answer = out[0] if tool == "label studio" else out
    assert answer["mine"] == 1
    if tool == "label studio":
        assert answer.pop("annotations") == record["annotations"]
        assert answer["predictions"][0]["result"][0]["from_name"] == "ner"
    expected = deepnlp.load(folder / "model").predict([text])
    assert (16, 24, "TO") in expected[0]
    assert deepnlp.io.read_spans(lines(answer)) == ([text], expected)


@pytest.mark.parametrize("format", ["prodigy", "doccano", "label-studio", "jsonl"])
def test_predict_writes_raw_text_for_a_tool(format, folder):
    out, _ = run("predict", folder / "model", "--format", format, stdin="Fly to York\n\n")
    assert deepnlp.io.read_spans(io.StringIO(out)) == (["Fly to York", ""], [[(7, 11, "TO")], []])


def test_bad_spans_are_one_line_of_error_and_other_formats_options_are_refused(folder, tmp_path):
    train = ["train", "tagger", "-o", tmp_path / "m"]
    _, err = run(*train, stdin=lines(*SLOPPY).read(), succeeds=False)
    assert re.fullmatch(r"deepnlp: found 3 bad spans.*line 1.*line 2.*line 3.*\n", err)
    assert "--tag does not apply" in run(*train, folder / "train", "--tag", 1, succeeds=False)[1]
    assert "both hold spans, or both" in run(*train, folder / "train", TRAIN, succeeds=False)[1]
    assert not (tmp_path / "m").exists()


def test_folds_report_the_mean_and_spread(tmp_path):
    out, _ = run("train", "tagger", TRAIN, "--folds", 4, "--epochs", 8)
    scores = list(map(float, re.findall(r"fold \d/4  (\S+)", out)))
    mean, deviation = map(float, re.search(r"F1 .* mean (\S+), .* deviation (\S+),", out).groups())
    assert len(scores) == 4 and 0.3 < mean < 1
    assert (mean, deviation) == pytest.approx(
        (statistics.mean(scores), statistics.stdev(scores)), abs=2e-4
    )
    again, _ = run("train", "tagger", TRAIN, "--folds", 4, "--epochs", 8, "-o", tmp_path / "m")
    expected = deepnlp.Tagger(epochs=8).fit(*deepnlp.io.read_conll(TRAIN))
    assert again == out and deepnlp.load(tmp_path / "m").history_ == expected.history_


def test_a_fold_is_never_trained_on():
    """Each sentence has a tag of its own, which no other fold can teach."""
    data = "".join(f"w{number} T{number}\n\n" for number in range(6))
    assert (
        "accuracy over 3 folds: mean 0.0000" in run("train", "tagger", "--folds", 3, stdin=data)[0]
    )
    assert (
        "only 6 labelled examples"
        in run("train", "tagger", "--folds", 7, stdin=data, succeeds=False)[1]
    )


def test_folds_report_bad_spans_once():
    data = lines(*SLOPPY[:2] * 3).read()
    _, err = run("train", "tagger", "--folds", 2, "--bad-spans", "skip", stdin=data)
    assert err.count("warning") == 1 and "6 bad spans" in err


def test_a_fold_without_spans_has_no_score():
    records = [{"text": f"Thanks {number}", "spans": []} for number in range(5)]
    records += [{"text": f"To York {number}", "spans": [[3, 7, "TO"]]} for number in range(3)]
    out, _ = run("train", "tagger", "--folds", 8, stdin=lines(*records).read())
    assert out.count("nothing to score") == 5 and "over 3 folds: mean 1.0000" in out


def test_predict_keeps_what_is_not_a_span_and_names_the_projects_control(folder):
    records = [
        {"text": "Fly to York", "label": ["travel"]},
        {"text": "Fly to York", "entities": [], "relations": [{"from_id": 0, "to_id": 1}]},
    ]
    out, _ = run("predict", folder / "model", stdin=lines(*records).read())
    first, second = map(json.loads, out.splitlines())
    assert first["label"] == ["travel"] and first["entities"] == second["entities"] != []
    assert second["relations"] == []

    rows = [{"text": "Fly to York", "annotation_id": ""}, RECORDS["label studio's short form"]]
    waiting, done = json.loads(run("predict", folder / "model", stdin=json.dumps(rows))[0])
    assert waiting["predictions"][0]["result"][0]["from_name"] == "ner"
    assert len(done["annotations"][0]["result"]) == 2


def test_a_model_remembers_the_unit_of_offsets(tmp_path):
    data = lines({"text": "😀 To York now", "label": [[6, 10, "TO"]]}).read()
    run("train", "tagger", "--offsets", "utf-16", "-o", tmp_path / "m", stdin=data)
    assert json.loads(run("predict", tmp_path / "m", stdin=data)[0]) == json.loads(data)
