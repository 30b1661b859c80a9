import gzip
import json
import subprocess

import pytest

import deepnlp
from tests.io.test_conll import CONLLU
from tests.support.commands import COMMAND, TEST, TRAIN, run
from tests.support.corpora import clusters


@pytest.fixture(scope="module")
def model(tmp_path_factory, trip_tagger):
    path = tmp_path_factory.mktemp("cli") / "trips.safetensors"
    trip_tagger.save(path)
    return path


def test_train_takes_the_constructors_options_and_reports_on_standard_error(tmp_path):
    options = ["--hidden", "8,6", "--epochs", "3", "--optimizer", "sgd:momentum=0.5,schedule=1/t"]
    out, err = run(
        "train",
        "tagger",
        "-o",
        tmp_path / "m",
        "--dev",
        TEST,
        *options,
        stdin=gzip.compress(TRAIN.read_bytes()),
    )
    assert out == ""
    assert "epoch 3/3" in err and "validation" in err and "IOB2" in err

    optimizer = deepnlp.optim.SGD(momentum=0.5, schedule="1/t")
    expected = deepnlp.Tagger(hidden=(8, 6), epochs=3, optimizer=optimizer)
    expected.fit(*deepnlp.io.read_conll(TRAIN), validation=deepnlp.io.read_conll(TEST))
    assert deepnlp.load(tmp_path / "m").history_ == expected.history_


def test_help_lists_every_option():
    out, _ = run("train", "tagger", "--help")
    assert all(f"--{name.replace('_', '-')} " in out for name in deepnlp.Tagger().get_params())


def test_evaluate_and_its_mistakes(model, trip_tagger, write):
    score = trip_tagger.score(*deepnlp.io.read_conll(TEST))
    assert f"span F1 {score:.4f}" in run("evaluate", model, TEST)[0]
    assert json.loads(run("evaluate", model, TEST, "--json")[0])["score"] == score

    wrong = write("\nBook O\na O\ntrain B-TO\nfrom O\nLeeds B-FROM\n")
    out, _ = run("evaluate", model, wrong, "--mistakes")
    assert out.startswith("line 4: B-TO tagged as O: Book a [train] from Leeds\n\n")


def test_a_model_remembers_its_columns_and_writes_conllu_back(write, tmp_path):
    data, path = write(CONLLU * 9, "a.conllu"), tmp_path / "m"
    run("train", "tagger", data, "-o", path, "--tag", "xpos", "--features", "upos")
    assert json.loads(run("evaluate", path, data, "--json")[0])["labels"]["PRP"]["f1"] == 1
    assert run("predict", path, stdin=CONLLU.replace("\tMD\t", "\t_\t"))[0] == CONLLU
    assert "feature columns" in run("predict", path, stdin="I can", succeeds=False)[1]
    assert json.loads(run("info", path, "--json")[0])["reader"] == {
        "tag": "xpos",
        "features": ["upos"],
    }


def test_predict_gives_a_result_for_each_line_of_text(model):
    assert run("predict", model, stdin="Fly to York.")[0] == "Fly/O to/O York/B-TO ./O\n"
    lines = run("predict", model, stdin="old </s> new\n\nlast")[0].split("\n")
    assert [bool(line) for line in lines] == [True, False, True, False]
    assert run("predict", model, stdin="") == ("", "")


def test_predict_formats(model):
    def predict(output):
        return run("predict", model, "--format", output, stdin="Fly to York.\n\n")[0]

    first, second = map(json.loads, predict("jsonl").splitlines())
    assert [(span["start"], span["end"], span["label"]) for span in first["spans"]] == [
        (7, 11, "TO")
    ]
    assert second["tokens"] == []
    assert predict("columns") == "Fly\tO\nto\tO\nYork\tB-TO\n.\tO\n\n"
    assert "3\tYork\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No|Tag=B-TO\n" in predict("conllu")


def test_predict_adds_a_column(model):
    assert (
        run("predict", model, stdin="-DOCSTART- O\n\nto O\nYork O\n")[0]
        == "-DOCSTART- O\n\nto O O\nYork O B-TO\n"
    )
    assert (
        run("predict", model, "--input", "columns", stdin="to\nYork\n")[0] == "to\tO\nYork\tB-TO\n"
    )
    assert (
        run("predict", model, stdin="to York\nfrom Leeds\n")[0]
        == "to/O York/B-TO\nfrom/O Leeds/B-FROM\n"
    )


def test_predict_answers_each_line_as_it_arrives_and_leaves_quietly_when_the_pipe_closes(model):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "predict", model], bufsize=0, **pipes) as process:
        for line, answer in [(b"a\n", b"a/O\n"), (b"to York\n", b"to/O York/B-TO\n")]:
            process.stdin.write(line)
            assert process.stdout.readline() == answer
        process.stdout.close()
        process.stdin.write(b"more\n")
        assert process.stderr.read() == b""


def test_info(model, tmp_path):
    out, _ = run("info", model)
    assert "kind        tagger" in out and "B-FROM B-TO" in out and "window=5" in out
    deepnlp.MLPClassifier(epochs=1).fit(*clusters(9, 0)).save(tmp_path / "mlp")
    assert "ash elm oak" in run("info", tmp_path / "mlp")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train tagger absent.txt -o {tmp}/m", "cannot read absent.txt"),
        ("train tagger {data} -o {tmp}/no/m", "cannot write"),
        ("train tagger {data} -o {data}", "would overwrite"),
        ("train tagger {data}", "--output"),
        ("train tagger {data} -o {tmp}/m --window 4", "window must be odd"),
        ("train tagger {data} -o {tmp}/m --epochs many", "not a valid integer"),
        ("train tagger {data} -o {tmp}/m --colour red", "No such option"),
        ("train tagger {data} -o {tmp}/m --optimizer adam:momentum=1", "momentum does not apply"),
        ("train oracle {data} -o {tmp}/m", "oracle"),
        ("evaluate {data} {data}", "not a deepnlp model"),
        ("predict {model} {model}", "binary file"),
    ],
)
def test_a_mistake_is_one_line(arguments, message, model, tmp_path, write):
    data = write("a X\n")
    out, err = run(*arguments.format(tmp=tmp_path, data=data, model=model).split(), succeeds=False)
    assert (out, err.count("\n"), data.read_text()) == ("", 1, "a X\n")
    assert message in err
