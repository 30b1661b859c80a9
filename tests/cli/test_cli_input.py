"""How the commands read what they are given, and what they show of it."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import textwrap
import tracemalloc
import warnings

import pytest

import deepnlp
from deepnlp import cli
from tests.support.commands import COMMAND
from tests.support.corpora import SAMPLE

TITLE = "\x1b]0;x\x07"


@pytest.fixture
def run(capsys, monkeypatch):
    """In this process. It gives the output, the messages and the status."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run_command(*arguments):
        status = 0
        with warnings.catch_warnings():
            warnings.simplefilter("always", deepnlp.DataWarning)
            try:
                cli.main(list(map(str, arguments)))
            except SystemExit as exit:
                status = exit.code
        return *capsys.readouterr(), status

    return run_command


@pytest.fixture(scope="module")
def models(tmp_path_factory, trip_tagger):
    folder = tmp_path_factory.mktemp("models")
    texts = ["warm soup", "cold soup", "warm tea", "cold tea"]
    deepnlp.TextClassifier().fit(texts, ["good", "bad"] * 2).save(folder / "classifier")
    deepnlp.NgramModel(order=2).fit(texts).save(folder / "ngram")
    trip_tagger.save(folder / "tagger")
    return folder


def test_answers_line_up_with_the_rows(run, models, write):
    def answers(table, *options, name="a.csv"):
        return run("predict", models / "classifier", write(table, name), *options)

    out, err, status = answers("Feedback\nwarm soup\ncold soup\n")
    assert (out, status) == ("", 1) and "--header" in err
    for options in (["--header"], ["--text", "Feedback"]):
        assert answers("Feedback\nwarm, soup\ncold, soup\n", *options)[0] == "good\nbad\n"
    assert "--header" in answers("Name,What they said\nKim,warm soup\nBo,cold soup\n")[1]
    assert answers("text\nwarm\ntext\n")[0].count("\n") == 2
    assert answers("warm soup\ncold soup\n", "--no-header")[0] == "good\nbad\n"
    assert answers("id,text\n1,warm\n2,cold\n", name="piped")[0] == "good\nbad\n"
    assert answers("Survey,2024\nid,text\n1,warm\n2,cold\n")[0] == "good\nbad\n"
    for table in ("text\nwarm\n\ncold\n\n", "id,text\n1,warm\n,\n\n3,cold\n,\n"):
        assert answers(table)[0].splitlines()[::2] == ["good", "bad"]
        assert answers(table)[0].count("\n") == 3


@pytest.mark.parametrize("model", ["classifier", "tagger", "ngram"])
def test_each_line_feed_or_record_gets_one_answer(run, models, model, write):
    expected = run("predict", models / model, write("warm soup\ncold soup\n"))
    assert expected[0].count("\n") == 2
    for data in ("warm\rsoup\ncold soup\n", "warm\0soup\ncold soup\n"):
        assert run("predict", models / model, write(data)) == expected
    table = write("id,text\n1,warm soup\n2,cold soup\n", "a.csv")
    assert run("predict", models / model, table) == expected


def test_plain_text_commands_read_the_field_of_json_lines(run, models, write, tmp_path):
    plain, records = write("warm soup\n"), write('{"id": 1, "said": "warm soup"}\n', "records")
    for command in (
        ["predict", models / "ngram"],
        ["evaluate", models / "ngram"],
        ["annotate", "--layers", "tags"],
    ):
        assert run(*command, records, "--text", "said") == run(*command, plain)
        assert "such as: said" in run(*command, records)[1]
    run("train", "ngram", records, "--text", "said", "-o", tmp_path / "m")
    assert {"warm", "soup"} == set(deepnlp.load(tmp_path / "m").words_) - {"<s>", "</s>", "<unk>"}


def test_wrapped_prose_is_not_annotated_line_by_line_unasked(run, write):
    sentences = (SAMPLE / "trips-test.txt").read_text()
    wrapped = write(textwrap.fill(" ".join(sentences.split()), 72))
    command = ["annotate", "--layers", "tags", "--format", "jsonl"]
    out, err, status = run(*command, wrapped)
    assert (out, status) == ("", 1) and "--paragraphs" in err
    assert run(*command, wrapped, "--paragraphs")[0].count("\n") == 1
    assert run(*command, wrapped, "--lines")[0].count("\n") == len(wrapped.read_text().split("\n"))
    assert run(*command, write(sentences))[0].count("\n") == 20


def test_a_label_studio_task_may_list_its_predictions_by_id(run, models, write):
    task = write(json.dumps([{"data": {"text": "Fly to York"}, "predictions": [286]}]))
    (answer,) = json.loads(run("predict", models / "tagger", task)[0])
    assert [own["result"][0]["value"]["text"] for own in answer["predictions"]] == ["York"]
    assert run("predict", models / "classifier", task)[0].count("\n") == 1


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("Fly|O to|O York|O\n", "Fly|O|O to|O|O York|O|B-TO\n"),
        (
            '{"tokens": ["to", "York"], "ner_tags": ["O", "O"]}\n',
            '{"tokens": ["to", "York"], "ner_tags": ["O", "O"], "predicted_tags": ["O", "B-TO"]}\n',
        ),
        ('["to York", {"entities": []}]\n', '["to York", {"entities": [[3, 7, "TO"]]}]\n'),
        (
            "# global.columns = ID FORM NE\n1\tto\tO\n2\tYork\tO\n",
            "# global.columns = ID FORM NE DEEPNLP:TAG\n1\tto\tO\tO\n2\tYork\tO\tB-TO\n",
        ),
    ],
)
def test_a_taggers_input_comes_back_in_its_own_format(run, models, write, given, answer):
    assert run("predict", models / "tagger", write(given))[0] == answer
    report = json.loads(run("evaluate", models / "tagger", write(given), "--json")[0])
    assert report["labels"]["TO"]["predicted"] == 1


def test_a_stray_tag_stops_training_but_is_a_mistake_in_a_test_file(run, models, write, tmp_path):
    data = write("Fly O\nto 0\nYork B-TO\n")
    assert (
        "line 2: the other tags mark spans, but '0'"
        in run("train", "tagger", data, "-o", tmp_path / "m")[1]
    )
    assert "line 2: 0 tagged as O" in run("evaluate", models / "tagger", data, "--mistakes")[0]


def test_a_test_files_tags_are_compared_with_the_models(run, models, write):
    command = ("evaluate", models / "tagger", write("Fly O\nto O\nYork B-to\n"))
    assert "line 3: the labels 'TO' and 'to' look alike" in run(*command)[1]
    clean = run("evaluate", models / "tagger", write("Fly O\nto O\nYork B-TO\n", "clean"))
    assert run(*command, "--similar-labels", "merge")[0] == clean[0]


def test_labels_that_look_alike_are_noticed_across_files(run, models, write, tmp_path):
    first, second = (
        write("text,label\nwarm,good\ncold,bad\n"),
        write("text,label\nwarm,Good\n", "b"),
    )
    for command in (
        ["train", "classifier", first, second, "-o", tmp_path / "m"],
        ["evaluate", models / "classifier", second],
    ):
        assert "'good' and 'Good' look alike" in run(*command)[1]
    assert "accuracy 1.0000" in run(*command, "--similar-labels", "merge")[0]


def test_options_for_a_table_leave_unlabeled_text_plain(run, write, tmp_path):
    table, plain = (
        write("a,b\nwarm soup,good\ncold soup,bad\n"),
        write("warm, cold soup\n" * 9, "b"),
    )
    options = ["--header", "--text", 0, "--label", 1, "--unlabeled", plain, "-o", tmp_path / "m"]
    assert "from 36 tokens" in run("train", "classifier", table, *options)[1]


def test_bad_files_do_not_stop_the_others(run, models, write, tmp_path):
    files = [
        write(b"caf\xe9 " * 99, "bad"),
        tmp_path / "gone",
        write("warm\n", "a"),
        write("", "b"),
    ]
    _, err, status = run("predict", models / "classifier", *files, "--output-dir", tmp_path / "out")
    assert status == 1 and "2 of 4 files failed" in err and "bad, line 1" in err and "gone" in err
    outputs = {path.name: path.read_text() for path in (tmp_path / "out").glob("*.out")}
    assert outputs == {"a.out": "good\n", "b.out": ""}


@pytest.mark.parametrize("options", [["--format", "scores"], ["--field", "text"]])
def test_the_scores_of_many_labels_are_held_a_batch_at_a_time(run, write, tmp_path, options):
    words = [f"w{number}" for number in range(2000)] * 2
    deepnlp.TextClassifier(epochs=1, dim=4, calibrate=False).fit(words, words).save(tmp_path / "m")
    data = write('{"text":"w1"}\n' * 8000)
    tracemalloc.start()
    out = run("predict", tmp_path / "m", data, "--top", 1, "--n-threads", 1, *options)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert out.count("\n") == 8000 and peak < 8000 * 2000 * 4 / 2


def test_reports_and_messages_show_control_characters_escaped(run, models, write, tmp_path):
    data = write(f"text,label\nwarm {TITLE},{TITLE}\ncold,bad\n", f"{TITLE}.csv")
    run("train", "classifier", data, "-o", tmp_path / "m")
    for shown in (
        run("evaluate", models / "classifier", data, "--mistakes")[0],
        run("evaluate", models / "classifier", data)[1],
        run("info", tmp_path / "m")[0],
        run("evaluate", models / "tagger", data)[1],
    ):
        assert "\\x1b]0;x\\x07" in shown and "\x1b" not in shown


def test_results_are_escaped_for_a_terminal_and_exact_in_a_pipe(run, models, write):
    command = ["predict", str(models / "ngram"), str(write(f"{TITLE}\x9b\n"))]
    assert run(*command)[0].endswith(f"{TITLE}\x9b\n")
    screen, terminal = pty.openpty()
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(os.close, screen)
        cleanup.callback(os.close, terminal)
        subprocess.run([*COMMAND, *command], stdout=terminal, check=True)
        assert b"\\x1b]0;x\\x07\\x9b" in os.read(screen, 1000)
