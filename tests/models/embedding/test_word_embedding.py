"""What WordEmbedding and SenseEmbedding promise beyond the contract."""

import pickle
import random

import numpy as np
import pytest
from safetensors.numpy import load
from scipy.special import softmax

import deepnlp
from deepnlp import InputError, SenseEmbedding, WordEmbedding, io, optim
from tests.support.corpora import grammar, made_up_word, topic_texts
from tests.support.oracles import saved_keys, saved_tensors


def rows_of(model, text):
    words = saved_keys(saved_tensors(model), "words")
    return [words.index(word.encode()) for word in text.split()]


def large_vocabulary(count=30_000):
    rng = np.random.default_rng(0)
    topics, members = rng.integers(300, size=count), rng.integers(15, size=(count, 8))
    return [
        [f"{topic}-{member}" for member in row] for topic, row in zip(topics, members, strict=True)
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"positional": True},
        {"objective": "ranking", "window": 5},
        {"objective": "global-context", "window": 3},
    ],
    ids=str,
)
def test_planted_classes_become_neighbors(options):
    vectors = WordEmbedding(dim=10, **options).fit(grammar(1000, 0)).vectors_
    assert all(
        other[0] == word[0] for word in vectors for other, _ in vectors.most_similar(word, k=3)
    )


@pytest.mark.parametrize(
    "options", [{"dim": 100}, {"dim": 7, "negatives": 12}, {"dim": 32, "positional": True}], ids=str
)
def test_a_fused_step_equals_the_tapes(options):
    """The text has too few pairs for a second group, and its five tokens scale the tape's rate."""
    start = WordEmbedding(window=2, epochs=3, **options).fit(topic_texts(30, 0)[0])
    fused, plain = (
        deepnlp.load(start.to_bytes()).set_params(epochs=1, **step).partial_fit(["a1 a2 b1 a1 c3"])
        for step in (
            {"learning_rate": 0.5},
            {"optimizer": optim.SGD(learning_rate=2.5, momentum=0)},
        )
    )
    assert fused.history_[-1]["loss"] == pytest.approx(plain.history_[-1]["loss"], rel=1e-5)
    for name in ("embeddings", "outputs"):
        before, found, wanted = (saved_tensors(model)[name] for model in (start, fused, plain))
        assert abs(found - before).max() > 1e-3
        np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_skip_grams_loss_matches_numpy():
    """Of two words, a negative that counts is the input itself, half the time."""
    model = WordEmbedding(window=1, subsample=0, negatives=3, epochs=2).fit(["a b"] * 20)
    x, y = (saved_tensors(model)[name][2:] for name in ("embeddings", "outputs"))
    true, false = np.sum(x * y[::-1], axis=1), np.sum(x * y, axis=1)
    expected = np.mean(np.logaddexp(0, -true) + 1.5 * np.logaddexp(0, false))
    assert -model.score(["a b"] * 50_000) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("objective", ["ranking", "global-context"])
def test_the_ranking_losses_match_numpy(objective):
    """Of two words, the negative is always the other."""
    text = "a b b a b a a"
    model = WordEmbedding(objective=objective, window=3, dim=4, hidden=5, epochs=2)
    weights = saved_tensors(model.fit([text, "a"]))
    table, words = weights["embeddings"], rows_of(model, text)
    squash = np.tanh if objective != "ranking" else lambda z: np.clip(z, -1, 1)

    def part(name, context, word):
        inputs = context @ weights[f"{name}.context.weights"] + weights[f"{name}.context.bias"]
        return (
            squash(inputs + table[word] @ weights[f"{name}.word"]) @ weights[f"{name}.score"]
        ).item()

    def score(at, word):
        padded = [1, 1, *words, 1]
        if objective == "ranking":
            return part("local", table[[padded[at + 1], padded[at + 3]]].ravel(), word)
        others = words[:at] + words[at + 1 :]
        document = np.average(table[others], axis=0, weights=weights["idf"][others])
        return part("local", table[padded[at : at + 2]].ravel(), word) + part(
            "global", document, word
        )

    hinges = [max(0, 1 - score(at, word) + score(at, 5 - word)) for at, word in enumerate(words)]
    assert -model.score([text]) == pytest.approx(np.mean(hinges), rel=1e-4)


def test_a_satisfied_margin_moves_nothing():
    texts = ["a b a b"] * 64
    model = WordEmbedding(objective="ranking", window=3, epochs=40).fit(texts)
    assert model.score(texts) == 0
    before = model.vectors_.matrix
    assert (model.partial_fit(texts).vectors_.matrix == before).all()


def test_shards_learn_well_and_alike_on_any_threads(monkeypatch, tmp_path, interrupt_after):
    monkeypatch.setenv("DEEPNLP_PART_BYTES", "100000")
    texts = large_vocabulary()
    model = WordEmbedding(dim=20, epochs=4, n_threads=1).fit(texts)
    vectors, whole = model.vectors_, model.to_bytes()
    assert len(vectors) > 4000
    topics = [
        (word.split("-")[0], vectors.most_similar(word)[0][0].split("-")[0])
        for word in vectors.words[::20]
    ]
    assert np.mean([own == other for own, other in topics]) > 0.97
    with interrupt_after(2):
        model.set_params(n_threads=3).fit(texts, checkpoint=tmp_path / "run")
    assert model.fit(texts, checkpoint=tmp_path / "run").to_bytes() == whole


def test_the_choice_of_words():
    texts = ["Café CAFÉ cafe\u0301 tea tea milk"]
    assert WordEmbedding().fit(texts).vectors_.words == ["café", "tea", "milk"]
    assert WordEmbedding(min_count=2).fit(texts).vectors_.words == ["café", "tea"]
    assert WordEmbedding(lowercase=False, max_words=2).fit(texts).vectors_.words == ["tea", "Café"]
    with pytest.raises(InputError, match="two different words"):
        WordEmbedding(min_count=3).fit(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "ranking", "window": 4}, "must be odd"),
        ({"objective": "ranking", "positional": True}, "positional does not apply"),
        ({"hidden": 5}, "hidden does not apply"),
        ({"objective": "cbow"}, "must be one of"),
    ],
)
def test_options_of_another_objective_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        WordEmbedding(**options).fit(["a b c"])


def test_transform_is_the_mean_of_the_known_words():
    model = WordEmbedding().fit(["a b c"])
    a, b = model.vectors_["a"], model.vectors_["b"]
    found = model.transform(["A b b z", ["a"], "z", ""])
    np.testing.assert_allclose(found, [(a + 2 * b) / 3, a, 0 * a, 0 * a], atol=1e-7)


@pytest.fixture(scope="module")
def with_subwords():
    rng = random.Random(0)
    endings = {"the": "ness", "to": "ize"}
    texts = [f"{before} {made_up_word(rng)[:3]}{endings[before]}" for before in [*endings] * 4000]
    return WordEmbedding(dim=12, subwords=True, epochs=5).fit(texts)


def test_subwords_place_an_unseen_word(with_subwords, tmp_path):
    with_subwords.save(tmp_path / "model")
    vectors = with_subwords.vectors_
    for same in (vectors, io.read_vectors(tmp_path / "model"), pickle.loads(pickle.dumps(vectors))):
        assert "quixness" not in same and (same["QUIXNESS"] == vectors["quixness"]).all()
        for word in ("quixness", "quixize"):
            assert all(other[-3:] == word[-3:] for other, _ in same.most_similar(word))
        with pytest.raises(KeyError):
            same["99"]


def test_subwords_carry_over_into_other_models(with_subwords, tmp_path):
    with_subwords.save(tmp_path / "model")
    known = with_subwords.vectors_.words[2:62]
    labels = [word[-3:] for word in known]
    classifier = deepnlp.TextClassifier(vectors=tmp_path / "model", char_ngrams=0).fit(
        known, labels
    )
    loaded = deepnlp.load(classifier.to_bytes())
    assert loaded.predict(["quixness", "quixize"]).tolist() == ["ess", "ize"]

    tagger = deepnlp.Tagger(vectors=with_subwords.vectors_).fit([known], [labels])
    assert "vectors.subwords.keys" in load(tagger.to_bytes())


@pytest.fixture(scope="module")
def senses():
    """Two unrelated words are merged into "both"."""
    texts = [text.replace("a0", "both").replace("b0", "both") for text in topic_texts(1500, 0)[0]]
    return deepnlp.load(SenseEmbedding(senses=2, dim=10, epochs=5).fit(texts).to_bytes())


def test_a_pseudo_word_separates_again(senses):
    for topic in "ab":
        shares = senses.sense_probabilities("both", f"{topic}1 {topic}2 Both {topic}3")
        assert shares.max() > 0.9
        sense = senses.sense_vectors("both")[shares.argmax()]
        assert senses.vectors_.most_similar(sense, k=1)[0][0][0] == topic
    near, far = (
        senses.similarity("both", "a1", [text, "a1 a2"]) for text in ("a3 both", "b3 both")
    )
    assert near > far + 0.3


def test_similarity_in_context_matches_numpy(senses):
    weights = saved_tensors(senses)

    def parts(word, around):
        rows, first = rows_of(senses, around), 2 * (rows_of(senses, word)[0] - 2)
        context = np.average(weights["embeddings"][rows], axis=0, weights=weights["idf"][rows])
        context = context + weights["context_offset"][0]
        cosines = weights["centroids"][first : first + 2] @ context / np.linalg.norm(context)
        vectors = weights["senses"][first : first + 2]
        return softmax(2 * cosines), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    (p, u), (q, v) = parts("both", "c1 a1 b2 b2 c3 a2"), parts("c1", "c2")
    contexts = [("a4 c1 a1 b2 b2 c3", "unknown a2"), "c1 c2"]
    assert senses.similarity("both", "c1", contexts) == pytest.approx(p @ u @ v.T @ q, abs=1e-5)
    assert senses.similarity("both", "c1") == pytest.approx((u @ v.T).mean(), abs=1e-5)
    with pytest.raises(InputError, match="not in its context"):
        senses.sense_probabilities("both", "a1 bother a2")
    with pytest.raises(KeyError):
        senses.sense_vectors("unknown")


def test_one_prototype_is_the_cosine_and_rare_words_are_not_split():
    texts = [*topic_texts(300, 0)[0], "a1 rare"]
    model = SenseEmbedding(senses=1, epochs=2).fit(texts)
    a, b = (model.sense_vectors(word)[0] for word in ("a1", "b1"))
    cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    assert model.similarity("a1", "b1", ["a1 a2", "b1 c1"]) == pytest.approx(cosine, abs=1e-6)
    model.set_params(senses=2).fit(texts)
    assert (model.sense_vectors("rare") == [model.vectors_["rare"]]).all()
    assert len(model.sense_vectors("a1")) == 2


def test_senses_resume_in_either_stage(tmp_path, interrupt_after):
    texts = topic_texts(300, 0)[0]
    model = SenseEmbedding(epochs=2, subwords=True)
    whole = model.fit(texts).to_bytes()
    for epoch in (1, 2, 3, 4):
        with interrupt_after(epoch):
            model.fit(texts, checkpoint=tmp_path / str(epoch))
        assert model.fit(texts, checkpoint=tmp_path / str(epoch)).to_bytes() == whole


def test_a_word_is_found_in_its_context_as_it_is_folded():
    model = SenseEmbedding(dim=4, epochs=1).fit(["die Straße ist lang"] * 20)
    assert model.sense_probabilities("strasse", "die Straße ist").sum() == pytest.approx(1)


def test_held_out_text_is_split_as_the_corpus_is_and_needs_a_known_word(write):
    corpus = io.Corpus(write("it's a b\n" * 20), tokenizer="whitespace")
    model = WordEmbedding(dim=4, epochs=1).fit(corpus, validation=["it's a"])
    assert model.history_[0]["score"] == pytest.approx(model.score([["it's", "a"]]))
    with pytest.raises(InputError, match="knows none of the text's words"):
        model.score(["qq zz"])
