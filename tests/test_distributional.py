"""Clusters and vectors by counting, against slow and plain versions."""

import operator
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.special import gammaln, xlogy

import deepnlp
from deepnlp import InputError, _core, distributional
from deepnlp.io._corpus import encode_corpus
from tests.support.corpora import grammar, topic_texts


def chain_text(seed, words=14):
    """From a random Markov chain, in which a word often follows itself."""
    rng = np.random.default_rng(seed)
    steps = rng.dirichlet(np.full(words, 0.4), words) + 0.3 * np.eye(words)
    text = [0]
    for _ in range(1500):
        text.append(rng.choice(words, p=steps[text[-1]] / 1.3))
    return list(map(str, text))


def information(text, classes):
    """Of the bigrams whose words both have a class, against the marginals of all."""
    bigrams = [(classes.get(a), classes.get(b)) for a, b in pairwise(text)]
    firsts, lasts = Counter(a for a, _ in bigrams), Counter(b for _, b in bigrams)
    known = Counter(pair for pair in bigrams if None not in pair)
    return sum(xlogy(n, n / firsts[a] / lasts[b]) for (a, b), n in known.items())


def partition(classes):
    return {frozenset(w for w in classes if classes[w] == name) for name in classes.values()}


def merge_best(text, classes):
    def merged(pair):
        return {word: pair[0] if name == pair[1] else name for word, name in classes.items()}

    options = map(merged, combinations(sorted(set(classes.values())), 2))
    return max(options, key=lambda option: information(text, option))


@pytest.mark.parametrize("seed", range(3))
def test_brown_equals_full_recomputation(seed):
    text = chain_text(seed)
    paths = distributional.brown([text], n_clusters=5)
    classes = {}
    for count, word in enumerate(paths):
        classes[word] = word
        classes = merge_best(text, classes) if count >= 5 else classes
    assert partition(paths) == partition(classes)
    for _ in range(3):
        classes = merge_best(text, classes)
    assert partition({word: path[0] for word, path in paths.items()}) == partition(classes)


@pytest.mark.parametrize("seed", range(3))
def test_exchange_equals_full_recomputation(seed):
    text = chain_text(seed)
    found = distributional.exchange([text], n_clusters=4, epochs=2)
    classes = {word: str(rank % 4) for rank, word in enumerate(found)}
    for word in [*found] * 2:
        options = [{**classes, word: name} for name in [classes[word], *"0123"]]
        classes = max(options, key=lambda option: round(information(text, option), 6))
    assert found == classes


def test_lda_samples_its_posterior():
    documents, alpha, beta = [["a", "b"], ["a", "c", "c"]], 0.3, 0.4
    tokens = [(d, "abc".index(word)) for d, words in enumerate(documents) for word in words]
    weights, agreements = [], []
    for topics in product(range(2), repeat=5):
        by_document, by_word = np.zeros((2, 2)), np.zeros((3, 2))
        for (document, word), topic in zip(tokens, topics, strict=True):
            by_document[document, topic] += 1
            by_word[word, topic] += 1
        joint = gammaln(by_document + alpha).sum() + gammaln(by_word + beta).sum()
        weights.append(np.exp(joint - gammaln(by_word.sum(axis=0) + 3 * beta).sum()))
        agreements.append(by_word[1] @ by_word[2] / 2)
    options = {"n_clusters": 2, "alpha": alpha, "beta": beta, "n_threads": 1}
    samples = (distributional.lda(documents, random_state=seed, **options) for seed in range(2000))
    found = np.mean([vectors["b"] @ vectors["c"] for vectors in samples])
    assert found == pytest.approx(np.average(agreements, weights=weights), abs=0.03)


def test_baum_welch_never_lowers_the_likelihood_and_reaches_the_sources():
    session = _core.Session("cpu", 2, b"", lambda *_: None)
    corpus = encode_corpus(grammar(2000, 0), None, 1)
    _, (_, history) = _core.hmm_clusters(session, '{"n_clusters": 5, "epochs": 15}', corpus)
    assert (np.diff(history) > -1e-5).all() and history[0] < -3
    assert history[-1] == pytest.approx(-np.log(8), abs=0.01)


def test_lsa_and_random_projections_match_numpy():
    text = chain_text(0)
    words = distributional.lsa([text], dim=3, window=1).words
    counts = np.zeros((14, 14))
    for a, b in pairwise(map(words.index, text)):
        counts[a, b] += 1
    counts += counts.T
    contexts = counts.sum(axis=0) ** 0.75
    pmi = np.log(np.maximum(counts / counts.sum(axis=1)[:, None] / contexts * contexts.sum(), 1))
    left, values, _ = np.linalg.svd(pmi)

    def cosines(rows):
        units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return units @ units.T

    for dim in (3, 99):
        found = distributional.lsa([text], dim=dim, window=1).matrix
        np.testing.assert_allclose(found @ found.T, cosines((left * values)[:, :dim]), atol=1e-4)
    found = distributional.random_projection([text], dim=4096, window=1).matrix
    np.testing.assert_allclose(found @ found.T, cosines(pmi), atol=0.07)


@pytest.mark.parametrize(
    "method",
    [
        lambda X: distributional.brown(X, n_clusters=5).to_vectors(),
        lambda X: distributional.exchange(X, n_clusters=10).to_vectors(),
        lambda X: distributional.hmm(X, n_clusters=10),
        lambda X: distributional.lsa(X, dim=5, positional=True),
        lambda X: distributional.random_projection(X, positional=True),
    ],
)
def test_each_lets_a_tagger_reach_unseen_words(method):
    rng = np.random.default_rng(0)
    names = {f"{k}{i}": "".join(rng.choice(list("xyzw"), 9)) for k in "abcde" for i in range(60)}
    lines = map(operator.add, grammar(3000, 0, members=60), grammar(3000, 1, members=60))
    vectors = method([[names[word] for word in line] for line in lines])
    train, test = ([word for word in names if (word[1] < "5") == part] for part in (True, False))
    data = [
        ([[names[word]] for word in part], [[word[0]] for word in part]) for part in (train, test)
    ]
    assert deepnlp.Tagger(vectors=vectors).fit(*data[0]).score(*data[1]) > 0.9


def test_lda_finds_topics_and_misuse_is_named():
    texts = topic_texts(300, 0)[0]
    topics = distributional.lda(texts, n_clusters=3)
    assert len({(word[0], topics[word].argmax()) for word in topics}) == 3
    assert len(set(distributional.brown(texts).values())) == 15
    for options, message in [({"n_clusters": 1}, "n_clusters"), ({"colour": 1}, "no option")]:
        with pytest.raises(InputError, match=message):
            distributional.brown(texts, **options)
    with pytest.raises(InputError, match="beside it"):
        distributional.lsa(["a", "b"])
