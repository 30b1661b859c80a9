import random
from io import StringIO

import pytest

from deepnlp import Hypothesis, InputError, NgramModel, io, metrics
from tests.support.corpora import spelled_sentences

MODEL = NgramModel().fit(spelled_sentences(50, 0)[0])


def recognized(count, seed, scale):
    """The recogniser is noisy and likes short sentences, and the model cannot tell a from b."""
    rng = random.Random(seed)
    references, lists = spelled_sentences(count, seed)[0], []
    for words in references:
        other = [word.replace(word[0], "b" if word[0] == "a" else "a") for word in words]
        means = [(words, 0), (words[::-1], 0.5), (words[:2], 1), (other, -4)]
        own = [(" ".join(text), scale * rng.gauss(mean, 0.5)) for text, mean in means]
        lists.append(sorted(own, key=lambda pair: -pair[1]))
    return lists, references


def error_rate(references, lists):
    return metrics.error_rate(references, [own[0][0] for own in lists])


def test_the_new_score_and_order():
    lists = [[("a1 a0", -1), (["a0", "a1", "a2", "a3"], -2)], [], [("", 0.0)]]
    worse, better, empty = MODEL.log_probabilities(["a1 a0", "a0 a1 a2 a3", ""])
    assert MODEL.rescore(lists, 0.5, 0.25) == [
        [(["a0", "a1", "a2", "a3"], -2 + better / 2 + 1), ("a1 a0", -1 + worse / 2 + 0.5)],
        [],
        [("", empty / 2)],
    ]
    assert MODEL.rescore([], 1) == []


def test_no_weight_keeps_the_order_ties_included():
    lists = [*recognized(20, 0, 1)[0], [("b", 1), ("a0", 1), ("c", 1)]]
    assert MODEL.rescore(lists, 0) == lists == MODEL.rescore(dict(enumerate(lists)), 0)


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_tuning_works_whatever_the_scale_of_the_scores(scale):
    weights = MODEL.tune_rescoring(*recognized(200, 0, scale))
    lists, references = recognized(200, 1, scale)
    assert error_rate(references, lists) > 0.4
    assert error_rate(references, MODEL.rescore(lists, *weights)) < 0.02


def test_tuning_leaves_alone_what_it_cannot_improve():
    assert MODEL.tune_rescoring([[("x y", 1), ("a0 a1 a2 a3", 0)]], ["x y"]) == (0, 0)


@pytest.mark.parametrize(
    ("lists", "references", "message"),
    [
        (["a b"], ["a"], r"list of \(sentence, score\)"),
        ([[("a", float("nan"))]], ["a"], "finite number"),
        ([[(1.0, "a")]], ["a"], "finite number"),
        ([[("a", 1)]], ["a", "b"], "1 lists but 2 references"),
        ([[("a", 1)]], "a", "list of references"),
        ([[]], ["a"], "no hypotheses"),
    ],
)
def test_misuse_is_named(lists, references, message):
    with pytest.raises(InputError, match=message):
        MODEL.tune_rescoring(lists, references)


@pytest.mark.parametrize(
    "text",
    [
        "u2\ta b\t-1\nu1\t\t2e1\nu2\tc\t-3\n",
        "\ufeffu2 ||| a b ||| -1 \r\n\r\nu1 |||  ||| 20\r\nu2 ||| c ||| -3",
        "u2 ||| a b ||| F= 1 2 ||| -1 ||| 0-0\nu1 ||| ||| F= 0 ||| 20\nu2 ||| c ||| F= 3 ||| -3\n",
    ],
)
def test_the_layouts_of_lists(text):
    assert list(io.read_nbest(StringIO(text)).items()) == [
        ("u2", [Hypothesis("a b", -1), Hypothesis("c", -3)]),
        ("u1", [Hypothesis("", 20)]),
    ]


@pytest.mark.parametrize("line", ["just text", "1\t-2\ta b", "1\ta\tnan", "1 ||| a"])
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match="line 2: expected an id, a sentence and a finite score"):
        io.read_nbest(StringIO(f"0\ta\t1\n{line}"))
