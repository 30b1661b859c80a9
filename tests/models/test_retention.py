"""partial_fit learns the new thing and keeps the old, without the old data."""

import copy

import numpy as np
import pytest
from scipy import sparse

import deepnlp
from tests.support.corpora import SAMPLE, clusters, facts, noisy_intents, noisy_names
from tests.support.oracles import saved_tensors
from tests.support.saved_models import FOLDER
from tests.support.treebanks import SMALL_ANNOTATOR, treebank


def test_a_new_intent_is_learned_from_twenty_examples():
    old_test, new_test = noisy_intents(600, 1), noisy_intents(200, 2, [10])
    model = deepnlp.load(deepnlp.TextClassifier().fit(*noisy_intents(600, 0)).to_bytes())
    before, examples = model.score(*old_test), noisy_intents(20, 3, [10])
    assert copy.copy(model).partial_fit(*examples, retention=0).score(*old_test) < before - 0.1
    model.partial_fit(*examples)
    assert model.score(*old_test) > before - 0.02 and model.score(*new_test) > 0.5


@pytest.mark.parametrize("options", [{"encoder": "convolution"}, {"multilabel": True}, {"dim": 8}])
def test_every_kind_of_classifier_keeps_its_labels(options):
    old_test, new_test = noisy_intents(300, 1, clarity=0.6), noisy_intents(99, 2, [10], 0.6)
    model = deepnlp.TextClassifier(**options).fit(*noisy_intents(400, 0, clarity=0.6))
    before = model.score(*old_test)
    model.partial_fit(*noisy_intents(20, 3, [10], 0.6))
    assert model.score(*old_test) > before - 0.02 and model.score(*new_test) > 0.5


def test_ten_parts_come_close_to_one_fit():
    (X, y), test = noisy_intents(1001, 0, range(11)), noisy_intents(1000, 1, range(11))
    model = deepnlp.TextClassifier()
    for part in range(10):
        model.partial_fit(X[part::10], y[part::10])
    assert model.score(*test) > deepnlp.TextClassifier().fit(X, y).score(*test) - 0.03


def test_a_correction_is_learned():
    X, y = noisy_intents(600, 1)
    model = deepnlp.TextClassifier().fit(*noisy_intents(600, 0))
    before = model.score(X, y)
    wrong = next(at for at, label in enumerate(model.predict(X)) if label != y[at])
    model.partial_fit([X[wrong]], [y[wrong]])
    assert model.predict([X[wrong]])[0] == y[wrong] and model.score(X, y) > before - 0.005


def test_a_new_type_of_name_is_learned_from_sentences_that_mark_only_that():
    model = deepnlp.Tagger().fit(*noisy_names(400, 0))
    (ships, ship_tags), (others, _) = noisy_names(50, 1, ["SHIP"]), noisy_names(50, 2)
    X = [first + second for first, second in zip(ships, others, strict=True)]
    y = [tags + len(words) * ["O"] for tags, words in zip(ship_tags, others, strict=True)]
    old_test = noisy_names(300, 3)
    assert copy.copy(model).partial_fit(X, y, retention=0).score(*old_test) < 0.5
    model.partial_fit(X, y)
    assert model.score(*old_test) > 0.99 and model.score(*noisy_names(100, 4, ["SHIP"])) > 0.9


def test_the_english_tagger_learns_a_name_and_changes_little_else():
    english = deepnlp.english()
    text = (SAMPLE / "trips-train.txt").read_text("utf-8")
    sentences = [words for words in map(str.split, text.splitlines()) if words]
    taught = {"names": ([["Ship", "it", "by", "Hermes"]], [["O", "O", "O", "B-ORG"]])}
    tagger = copy.copy(english.tagger).set_params(epochs=5, min_count=1).partial_fit(taught)
    assert english.tagger.score(taught) == {"names": 0} and tagger.score(taught) == {"names": 1}
    before, after = english.tagger.predict(sentences), tagger.predict(sentences)
    for task in before[0]:
        old, new = (np.concatenate([own[task] for own in found]) for found in (before, after))
        assert np.mean(old == new) > 0.98, task


def test_an_annotator_learns_a_new_tag_and_relation_and_keeps_every_layer():
    model = deepnlp.load(deepnlp.Annotator(**SMALL_ANNOTATOR).fit(treebank(200, 0)).to_bytes())
    old_test, new_test = treebank(100, 1), treebank(100, 2, adverbs=True)
    assert model.score(old_test) > 0.99 and model.score(new_test) < 0.95
    model.partial_fit(treebank(30, 3, adverbs=True))
    assert model.score(old_test) > 0.99 and model.score(new_test) > 0.99
    assert model.evaluate(old_test).words.f1 == 1


@pytest.mark.parametrize("form", [np.asarray, lambda X: sparse.csr_matrix(np.maximum(X - 2, 0))])
@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_a_classifier_of_numbers_learns_a_new_label(form, optimizer):
    def data(count, seed, is_new):
        X, y = clusters(count, seed, ("ash", "elm", "oak", "birch"))
        chosen = (np.array(y) == "birch") == is_new
        return form(X[chosen]), np.array(y)[chosen]

    model = deepnlp.MLPClassifier(hidden=16, optimizer=optimizer).fit(*data(400, 0, False))
    model = deepnlp.load(model.to_bytes()).partial_fit(*data(80, 1, True))
    assert model.score(*data(400, 2, False)) > 0.95 and model.score(*data(400, 2, True)) > 0.8


def test_the_mean_of_one_or_two_rows_is_not_kept():
    X, y = clusters(60, 0)
    secret = np.full((2, 6), 777, np.float32)
    model = deepnlp.MLPClassifier(epochs=1).fit(np.vstack([X, secret]), [*y, "rare", "rare"])
    tensors = saved_tensors(model)
    assert (tensors["label_means.lowest"] + 255 * tensors["label_means.steps"]).max() < 10


def test_a_knowledge_base_learns_new_facts_and_keeps_the_old():
    old, everything = facts(300, 0)[0], facts(400, 0, "abcd")[0]
    model = deepnlp.KnowledgeEmbedding(dim=32).fit(old)
    new = [fact for fact in everything if fact[0] not in model.entities_]
    before = model.score(old)
    model.partial_fit(new)
    assert model.score(old) > before - 0.01 and model.score(new) > 0.9


def test_a_classifier_of_numbers_from_format_1_has_no_means_but_keeps_its_labels():
    model = deepnlp.load(FOLDER / "mlp-quantized.safetensors")
    X, y = clusters(300, 1)
    before = model.score(X, y)
    model.partial_fit(5 * np.eye(6)[[4] * 10], 10 * ["birch"])
    assert model.score(X, y) > before - 0.05 and model.predict(5 * np.eye(6)[[4]])[0] == "birch"


@pytest.mark.parametrize("retention", [-1, float("nan"), "much", None])
def test_retention_must_be_a_weight(retention):
    with pytest.raises(deepnlp.InputError, match="retention must be a number"):
        deepnlp.TextClassifier().partial_fit(*noisy_intents(20, 0), retention=retention)
