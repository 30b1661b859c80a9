"""Confidences mean what they say at every size of data, and a rare label is not ignored."""

import numpy as np
import pytest

import deepnlp
from deepnlp import metrics
from tests.support.corpora import noisy_intents, noisy_names


def overconfidence(model, X, y):
    return model.predict_proba(X).max(axis=1).mean() - model.score(X, y)


@pytest.mark.parametrize("count", [30, 50, 150, 190, 210, 2000])
def test_a_classifier_is_as_sure_as_it_is_right(count):
    gaps = [
        overconfidence(
            deepnlp.TextClassifier().fit(*noisy_intents(count, seed)), *noisy_intents(500, 9)
        )
        for seed in range(3)
    ]
    assert abs(np.mean(gaps)) < 0.1


def test_copies_of_a_text_do_not_make_a_classifier_surer():
    gaps = []
    for seed in range(5):
        X, y = noisy_intents(100, seed, clarity=0.2)
        copies = [form(text) for form in (str, str.upper, " {} ".format) for text in X]
        model = deepnlp.TextClassifier().fit(copies, 3 * y)
        gaps.append(overconfidence(model, *noisy_intents(500, 9, clarity=0.2)))
    assert abs(np.mean(gaps)) < 0.1


def test_copies_of_the_training_texts_in_the_validation_data_are_not_calibrated_on():
    (X, y), (others, labels) = noisy_intents(300, 0), noisy_intents(100, 1)
    for validation in [(X + others, y + labels), (X, y)]:
        model = deepnlp.TextClassifier().fit(X, y, validation=validation)
        assert abs(overconfidence(model, *noisy_intents(500, 9))) < 0.1


def test_a_small_multilabel_model_does_not_predict_every_label():
    model = deepnlp.TextClassifier(multilabel=True).fit(*noisy_intents(90, 0, range(3), 0.5))
    assert model.score(*noisy_intents(300, 1, range(3), 0.5)) > 0.9


@pytest.mark.parametrize("count", [100, 300, 1000])
def test_one_label_in_a_hundred_is_found(count):
    X, y = noisy_intents(count - count // 100, 0, range(2), clarity=0.1)
    rare = noisy_intents(count // 100, 1, [2], clarity=0.8)
    model = deepnlp.TextClassifier().fit(X + rare[0], y + rare[1])
    assert model.score(*noisy_intents(200, 2, [2], clarity=0.8)) > 0.5
    assert np.mean(model.predict(noisy_intents(500, 3, range(2), clarity=0.1)[0]) == "2") < 0.01


def test_a_rare_label_that_no_word_foretells_stays_improbable():
    X, y = noisy_intents(1000, 0, range(2))
    y[::100] = 10 * ["2"]
    model = deepnlp.TextClassifier().fit(X, y)
    assert model.predict_proba(noisy_intents(500, 1, range(2))[0])[:, 2].mean() < 0.03


def span_overconfidence(model):
    X, y = noisy_names(500, 9, noise=0.5)
    sure = [span.confidence for document in model.annotate(X) for span in document.spans]
    return np.mean(sure) - metrics.report(y, model.predict(X)).total.precision


@pytest.mark.parametrize("count", [60, 400])
def test_a_taggers_spans_are_as_sure_as_they_are_right(count):
    X, y = noisy_names(count, 0, noise=0.5)
    plain = deepnlp.Tagger(calibrate=False).fit(X, y)
    model = deepnlp.load(deepnlp.Tagger().fit(X, y).to_bytes())
    assert abs(span_overconfidence(model)) < 0.1 < span_overconfidence(plain)
    assert model.predict(X) == plain.predict(X)


def test_a_tagger_calibrates_on_its_validation_data_and_keeps_that_when_it_continues():
    model = deepnlp.Tagger(patience=99)
    model.fit(*noisy_names(200, 0, noise=0.5), validation=noisy_names(200, 1, noise=0.5))
    assert abs(span_overconfidence(model)) < 0.1
    assert abs(span_overconfidence(model.partial_fit(*noisy_names(3, 2)))) < 0.1


def test_copies_of_a_sentence_do_not_make_a_tagger_surer():
    X, y = noisy_names(150, 0, noise=0.5)
    assert abs(span_overconfidence(deepnlp.Tagger().fit(3 * X, 3 * y))) < 0.1
