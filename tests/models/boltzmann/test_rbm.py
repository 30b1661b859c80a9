"""Small machines, against sums over all their states."""

import itertools

import numpy as np
import pytest
from safetensors.numpy import load
from scipy import sparse, stats
from scipy.special import expit, log_expit, logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline

import deepnlp
from deepnlp import RBM, InputError, optim
from tests.support.corpora import noisy_bits, patterns


def all_states(size):
    return np.array(list(itertools.product([0.0, 1.0], repeat=size)))


def weights_of(rbm):
    return rbm.components_.T.astype(float), rbm.intercept_visible_, rbm.intercept_hidden_


def log_joint(W, b, d):
    """-E(v, h), with a row for each v."""
    V, H = all_states(len(b)), all_states(len(d))
    return V @ W @ H.T + (V @ b)[:, None] + H @ d


def log_marginal(W, b, d):
    joint = log_joint(W, b, d)
    return logsumexp(joint, axis=1) - logsumexp(joint)


def numbers(V):
    return (V @ 2 ** np.arange(V.shape[1])[::-1]).astype(int)


def exact_likelihood(rbm, X):
    return log_marginal(*weights_of(rbm))[numbers(X)].mean()


def transitions(W, b, d):
    """P(v' | v) of one Gibbs step."""
    joint = log_joint(W, b, d)
    up, down = (np.exp(joint - logsumexp(joint, axis=axis, keepdims=True)) for axis in (1, 0))
    return up @ down.T


def assert_drawn_from(probabilities, rows):
    counts = np.bincount(numbers(rows), minlength=len(probabilities))
    expected = len(rows) * probabilities / probabilities.sum()
    assert stats.chisquare(counts, expected).pvalue > 1e-4


@pytest.fixture(scope="module")
def tiny():
    rng = np.random.default_rng(0)
    return RBM.from_weights(rng.normal(size=(4, 6)), rng.normal(size=6) / 2, rng.normal(size=4))


@pytest.mark.parametrize("to_input", [np.asarray, sparse.csr_array])
def test_energies_codes_and_pseudo_likelihood_match_enumeration(tiny, to_input):
    V, joint = all_states(6), log_joint(*weights_of(tiny))
    energies = -logsumexp(joint, axis=1)
    np.testing.assert_allclose(tiny.free_energy(to_input(V)), energies, atol=1e-5)
    posterior = np.exp(joint + energies[:, None])
    np.testing.assert_allclose(tiny.transform(to_input(V)), posterior @ all_states(4), atol=1e-6)
    flipped = np.arange(64)[:, None] ^ (1 << np.arange(6))
    conditionals = log_expit(energies[flipped] - energies[:, None])
    np.testing.assert_allclose(tiny.pseudo_likelihood(to_input(V)), conditionals.sum(1), atol=1e-5)


def test_pseudo_likelihood_of_wide_rows_is_near_the_full_sum():
    rng = np.random.default_rng(0)
    b = rng.normal(-4, 0.3, 5000)
    rbm = RBM.from_weights(np.zeros((2, 5000)), b, np.zeros(2))
    X = rng.random((20, 5000)) < expit(b)
    np.testing.assert_allclose(rbm.pseudo_likelihood(X), log_expit(np.where(X, b, -b)).sum(1), 0.02)


def test_gibbs_steps_follow_the_transition_matrix_and_end_in_the_marginal(tiny):
    step, marginal = transitions(*weights_of(tiny)), np.exp(log_marginal(*weights_of(tiny)))
    np.testing.assert_allclose(marginal @ step, marginal)
    start = np.tile(all_states(6)[21], (100_000, 1))
    assert_drawn_from(step[21], tiny.gibbs(start, random_state=0))
    assert_drawn_from((step @ step @ step)[21], tiny.gibbs(start, steps=3, random_state=1))
    assert_drawn_from(marginal, tiny.sample(50_000, steps=30))
    means = tiny.gibbs(start, means=True, random_state=2).mean(axis=0)
    np.testing.assert_allclose(means, step[21] @ all_states(6), atol=0.01)


def test_a_seed_repeats_the_draws_and_gibbs_without_one_does_not(tiny):
    X = all_states(6)
    assert (tiny.sample(64, steps=3) == tiny.sample(64, steps=3)).all()
    assert (tiny.sample(64, steps=3) != tiny.sample(64, steps=3, random_state=1)).any()
    assert (tiny.gibbs(X) != tiny.gibbs(X)).any()


def test_annealing_finds_the_partition_function(tiny):
    V = all_states(6)
    estimate = tiny.log_likelihood(V, runs=400, temperatures=500)
    np.testing.assert_allclose(estimate, log_marginal(*weights_of(tiny)), atol=0.02)


def test_annealing_is_exact_for_its_own_starting_model():
    X = noisy_bits(100, 0)
    ones = X.sum(axis=0)
    rbm = RBM.from_weights(np.zeros((3, 6)), np.log((ones + 1) / (101 - ones)), np.zeros(3))
    estimate = rbm.log_likelihood(X, runs=1, temperatures=2).mean()
    assert estimate == pytest.approx(exact_likelihood(rbm, X), abs=1e-5)


def test_gaussian_density_is_the_mixture_over_hidden_states():
    rng = np.random.default_rng(0)
    X = [10, -3] + [5, 0.1] * (rng.choice([-2, 2], (600, 1)) + rng.normal(size=(600, 2)))
    rbm = RBM(n_components=3, epochs=30).fit(X)
    assert rbm.settings_["visible"] == "gaussian"
    (W, b, d), H = weights_of(rbm), all_states(3)
    log_shares = H @ d + H @ W.T @ b + ((H @ W.T) ** 2).sum(axis=1) / 2
    centers = X.mean(axis=0) + X.std(axis=0) * (b + H @ W.T)
    parts = stats.norm.logpdf(X[:, None], centers, X.std(axis=0)).sum(axis=2)
    exact = logsumexp(parts + log_shares - logsumexp(log_shares), axis=1)
    np.testing.assert_allclose(rbm.log_likelihood(X, runs=400, temperatures=500), exact, atol=0.03)
    assert exact.mean() > stats.norm.logpdf(X, X.mean(0), X.std(0)).sum(axis=1).mean()
    mean = np.exp(log_shares - logsumexp(log_shares)) @ centers
    assert (abs(rbm.sample(20_000, steps=50).mean(axis=0) - mean) < 0.05 * X.std(axis=0)).all()


@pytest.mark.parametrize("k", [1, 2, 40])
def test_the_mean_update_is_that_of_k_gibbs_steps(tiny, k):
    (W, b, d), V = weights_of(tiny), all_states(6)
    X = V[[5, 21, 21, 48]].repeat(25_000, axis=0)
    data = np.bincount(numbers(X), minlength=64) / len(X)
    # Enough steps reach the marginal, which makes this the gradient of the likelihood.
    steps = np.linalg.matrix_power(transitions(W, b, d), k)
    gap = data - (np.exp(log_marginal(W, b, d)) if k == 40 else data @ steps)
    P = expit(V @ W + d)

    sgd = optim.SGD(learning_rate=1, momentum=0, schedule="constant")
    rbm = deepnlp.load(tiny.to_bytes()).set_params(k=k, epochs=1, batch_size=len(X), optimizer=sgd)
    moved = weights_of(rbm.partial_fit(X))
    for after, before, step in zip(
        moved, (W, b, d), (V.T @ (gap[:, None] * P), gap @ V, gap @ P), strict=True
    ):
        np.testing.assert_allclose(after - before, step, atol=0.006)


@pytest.mark.parametrize("density", [0.1, 0.6])
def test_the_fused_update_matches_the_one_that_stores_the_gradient(density):
    X = np.random.default_rng(0).random((20, 150)) < density
    sgd = optim.SGD(learning_rate=1, momentum=0, schedule="constant")
    rbm = RBM(n_components=70, epochs=1, batch_size=20, optimizer=sgd)
    start = RBM(**rbm.get_params()).set_params(optimizer="sgd", learning_rate=1e-30).fit(X)
    clipped = optim.SGD(learning_rate=1, momentum=0, schedule="constant", clip_norm=1e9)
    stored_whole = RBM(**rbm.get_params()).set_params(optimizer=clipped).fit(X)
    np.testing.assert_allclose(rbm.fit(X).components_, stored_whole.components_, atol=1e-6)
    assert abs(rbm.components_ - start.components_).max() > 0.05


@pytest.mark.parametrize(
    "options",
    [{}, {"k": 5}, {"persistent": True}, {"optimizer": "sgd", "l2": 2e-4}],
    ids=str,
)
def test_training_comes_near_the_likelihood_of_the_source(options):
    X = noisy_bits(2000, 0)
    source = np.log(np.bincount(numbers(X))[numbers(X)] / len(X)).mean()
    independent = np.log(np.where(X, X.mean(axis=0), 1 - X.mean(axis=0))).sum(axis=1).mean()
    found = exact_likelihood(
        RBM(n_components=4, epochs=60, learning_rate=0.05, **options).fit(X), X
    )
    assert independent + 0.8 * (source - independent) < found < source


def test_ratio_matching_is_unbiased_and_learns():
    X = noisy_bits(2000, 0, columns=10)
    rbm = RBM(n_components=4, reconstruction="sampled", epochs=30).fit(sparse.csr_array(X))
    independent = np.log(np.where(X, X.mean(axis=0), 1 - X.mean(axis=0))).sum(axis=1).mean()
    assert exact_likelihood(rbm, X) > independent + 0.7

    energies = rbm.free_energy(all_states(10))
    flipped = numbers(X)[:, None] ^ (1 << np.arange(10))
    loss = (expit(energies[numbers(X), None] - energies[flipped]) ** 2).sum(axis=1).mean()
    rbm.set_params(learning_rate=1e-20, epochs=20).partial_fit(X)
    assert np.mean([epoch["loss"] for epoch in rbm.history_[30:]]) == pytest.approx(loss, rel=0.02)


def test_a_sparsity_target_sets_the_activity():
    X, _ = patterns(500, 0)
    assert RBM(n_components=20).fit_transform(X).mean() > 0.25
    rbm = RBM(n_components=20, sparsity_target=0.05, sparsity=10)
    assert rbm.fit_transform(X).mean() == pytest.approx(0.05, abs=0.03)


def test_persistent_chains_start_from_the_data_so_single_steps_learn():
    X, _ = patterns(20, 0)
    sgd = optim.SGD(learning_rate=0.2, momentum=0, schedule="constant")
    rbm = RBM(n_components=8, persistent=True, epochs=1, batch_size=20, optimizer=sgd)
    for _ in range(500):
        rbm.partial_fit(X)
    assert rbm.score(X) > -0.5


def test_pseudo_likelihood_survives_saturated_units():
    rbm = RBM.from_weights([[100, 0]], [-100, 0], [0])
    np.testing.assert_allclose(rbm.pseudo_likelihood([[1, 0], [0, 0]]), -np.log([6, 3]), atol=1e-4)


def test_the_range_allows_for_rounding_and_counts_repeated_entries_together():
    X = [[1.0000001, 0], [-1e-8, 1]]
    assert RBM(epochs=1).fit(X).settings_["visible"] == "binary"
    with pytest.raises(InputError, match="from 0 to 2"):
        RBM().fit(sparse.csr_array(([1, 1], [0, 0], [0, 2]), shape=(1, 2)))


def test_a_checkpoint_keeps_the_persistent_chains(tmp_path, interrupt_after):
    X = noisy_bits(100, 0)
    rbm = RBM(n_components=4, persistent=True, epochs=6)
    expected = rbm.fit(X).to_bytes()
    with interrupt_after(3):
        rbm.fit(X, checkpoint=tmp_path / "run")
    assert rbm.fit(X, checkpoint=tmp_path / "run").to_bytes() == expected


def test_threads_do_not_change_the_model_or_its_samples():
    X = np.random.default_rng(0).random((300, 700)) < 0.1
    models = [RBM(n_components=300, batch_size=64, epochs=1, n_threads=n).fit(X) for n in (1, 2, 3)]
    assert len({model.to_bytes() for model in models}) == 1
    assert len({model.sample(70, steps=4).tobytes() for model in models}) == 1


def test_sparse_and_dense_input_give_the_same_model():
    X, y = patterns(100, 0)
    rbm = RBM(n_components=8, epochs=20)
    assert rbm.fit(X).to_bytes() == rbm.fit(sparse.coo_array(X)).to_bytes()
    assert make_pipeline(rbm, LogisticRegression()).fit(X, y).score(X, y) == 1


def test_scikit_learns_machine_carries_over():
    X = noisy_bits(200, 0)
    theirs = BernoulliRBM(5, random_state=0).fit(X)
    ours = RBM.from_weights(theirs.components_, theirs.intercept_visible_, theirs.intercept_hidden_)
    loaded = deepnlp.load(ours.to_bytes())
    np.testing.assert_allclose(loaded.transform(X), theirs.transform(X), atol=1e-6)
    assert load(ours.to_bytes())["rbm.weights"].shape == (6, 5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: RBM(visible="binary").fit([[0, 255]]), "runs from 0 to 255"),
        (lambda _: RBM().fit(sparse.csr_array([[0, 3]])), "use X > 0"),
        (lambda _: RBM(reconstruction="sampled").fit([[2.5, 1]]), "needs binary"),
        (lambda _: RBM(reconstruction="sampled", k=2).fit([[0, 1]]), "k does not apply"),
        (lambda _: RBM(reconstruction="sampled").fit([[0, 0]]), "only zeros"),
        (lambda _: RBM(epochs=1).fit([[2.5, 1]]).pseudo_likelihood([[1, 1]]), "log_likelihood"),
        (lambda _: RBM.from_weights(np.ones((2, 3)), [0, 0], [0, 0, 0]), "shapes are"),
        (lambda _: RBM.from_weights([[np.nan]], [0], [0]), "NaN"),
        (lambda rbm: rbm.log_likelihood(255 * all_states(6)), "from 0 to 1"),
        (lambda _: RBM().fit([[0, 1]], validation=([[0, 1]], [3])), "not a pair"),
        (lambda rbm: rbm.sample(-1), "n_samples must be"),
        (lambda rbm: rbm.sample(steps=0), "steps must be"),
        (lambda rbm: rbm.gibbs([[0, 1]]), "2 columns"),
        (lambda rbm: rbm.log_likelihood(all_states(6), runs=0), "runs must be"),
        (lambda rbm: rbm.pseudo_likelihood(255 * all_states(6)), "from 0 to 1"),
    ],
)
def test_misuse_is_named(tiny, call, message):
    with pytest.raises(InputError, match=message):
        call(tiny)
