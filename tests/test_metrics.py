import math
import random

import conlleval
import pytest

from deepnlp import InputError, metrics


@pytest.mark.parametrize("letters", ["BI", "BIES", "IE"])
def test_span_scores_equal_conllevals_even_on_illegal_sequences(letters):
    rng = random.Random(0)
    tags = ["O", *(f"{letter}-{kind}" for letter in letters for kind in ("X", "Y-Z"))]
    gold = [rng.choices(tags, k=rng.randint(1, 8)) for _ in range(400)]
    predicted = [[tag if rng.random() < 0.8 else rng.choice(tags) for tag in row] for row in gold]
    lines = []
    for rows in zip(gold, predicted, strict=True):
        lines += [f"w {wanted} {found}" for wanted, found in zip(*rows, strict=True)] + [""]

    expected = conlleval.evaluate(lines)
    report = metrics.report(gold, predicted)
    assert report.score == pytest.approx(expected["overall"]["chunks"]["evals"]["f1"])
    assert set(report.labels) == {"X", "Y-Z"}
    for label, scores in report.labels.items():
        counts = expected["slots"]["chunks"][label]["stats"]
        assert scores == metrics.Scores(counts["correct"], counts["pred"], counts["gold"])


def test_schemes_that_mark_the_same_spans_agree():
    assert metrics.span_f1([["B-A", "L-A", "U-A", "O"]], [["I-A", "I-A", "B-A", "O"]]) == 1


def test_plain_tags_are_scored_by_token():
    report = metrics.report([["NOUN", "IN"], ["B", "IN"]], [["NOUN", "NOUN"], ["B", "IN"]])
    assert (report.spans, report.score) == (False, 0.75)
    assert (report.labels["NOUN"].precision, report.labels["IN"].recall) == (0.5, 0.5)


def test_accuracy_of_labels_or_lists_of_tags():
    assert metrics.accuracy([1, 2, 3, 4], [1, 2, 3, 0]) == 0.75
    assert metrics.accuracy([["B-A", "O"]], [["B-A", "B-A"]]) == 0.5
    with pytest.raises(InputError, match="sentence 0 has 2 gold tags but 1 predicted"):
        metrics.accuracy([["a", "b"]], [["a"]])


def test_no_spans_at_all():
    report = metrics.report([["O"]], [["O"]], spans=True)
    assert (report.score, report.accuracy) == (0, 1)
    assert "span F1 0.0000" in str(report)


def test_kl_divergence_normalises_votes_and_averages_rows():
    expected = (0.75 * math.log(0.75 / 0.5) + 0.25 * math.log(0.25 / 0.5)) / 2
    assert metrics.kl_divergence([[3, 1], [0, 2]], [[1, 1], [0, 1]]) == pytest.approx(expected)
    for gold in ([[1, 1, 1]], [[0, 0]], [[-1, 2]], [1, 1]):
        with pytest.raises(InputError):
            metrics.kl_divergence(gold, [[1, 1]])


@pytest.mark.parametrize(
    ("said", "heard", "errors"),
    [("kitten", "sitting", 3), ("abc", "", 3), ("a", "bab", 2), ("ab", "ba", 2), ("ab", "ab", 0)],
)
def test_error_rate_counts_edits(said, heard, errors):
    assert metrics.error_rate([list(said), "x"], [" ".join(heard), ["x"]]) == errors / (
        len(said) + 1
    )


def test_transfer_is_measured_against_the_baseline_in_the_target():
    errors, baseline = [[0.1, 0.3], [0.4, 0.2]], [0.2, 0.25]
    assert metrics.transfer_loss(errors, baseline).round(2).tolist() == [[-0.1, 0.05], [0.2, -0.05]]
    assert metrics.transfer_ratio(errors, baseline) == pytest.approx((1.2 + 2) / 2)
    assert metrics.in_domain_ratio(errors, [0.1, 0.2]) == 1
    for wrong, message in [([0.2], "two or more"), ([20, 25], "fractions"), ([0, 0.1], "is 0")]:
        with pytest.raises(ValueError, match=message):
            metrics.transfer_ratio(errors, wrong)
