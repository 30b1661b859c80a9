"""Boltzmann machines and pre-trained networks on MNIST."""

from collections.abc import Callable, Iterator
from functools import partial

from sklearn.neural_network import BernoulliRBM

from benchmarks.comparisons.feature_peers import TorchRbm
from benchmarks.datasets import binary_mnist
from benchmarks.measure import best_in_turns, print_table, seconds
from deepnlp import DBN, RBM, StackedAutoencoder, datasets, optim

HIDDEN, BATCH_SIZE, RATE, EPOCHS = 500, 64, 0.05, 5


def _speed_rows() -> Iterator[list[str]]:
    train, test = binary_mnist("train"), binary_mnist("test")
    sgd = optim.SGD(learning_rate=RATE, momentum=0, schedule="constant")
    ours = RBM(n_components=HIDDEN, batch_size=BATCH_SIZE, epochs=EPOCHS, optimizer=sgd)
    persistent = RBM(**ours.set_params(n_threads=2).get_params()).set_params(persistent=True)
    torch = TorchRbm(train, HIDDEN, BATCH_SIZE, RATE)
    scikit = BernoulliRBM(HIDDEN, batch_size=BATCH_SIZE, learning_rate=RATE, n_iter=EPOCHS)
    scikit.set_params(random_state=0)

    trials: list[Callable[[], object]] = [
        partial(ours.fit, train),
        torch.epoch,
        partial(persistent.fit, train),
    ]
    our_time, torch_epoch, persistent_time = best_in_turns(
        [partial(seconds, trial) for trial in trials], EPOCHS
    )
    scikit_time = min(seconds(partial(scikit.fit, train)) for _ in range(2))
    from_torch = RBM.from_weights(torch.weights.T, torch.visible_bias, torch.hidden_bias)
    from_scikit = RBM.from_weights(
        scikit.components_, scikit.intercept_visible_, scikit.intercept_hidden_
    )
    for name, rbm, time, ours_alike in [
        ("deepnlp, CD-1", ours, our_time, our_time),
        ("PyTorch, CD-1", from_torch, EPOCHS * torch_epoch, our_time),
        ("deepnlp, PCD-1", persistent, persistent_time, persistent_time),
        ("scikit-learn, PCD-1", from_scikit, scikit_time, persistent_time),
    ]:
        speed = [f"{EPOCHS * len(train) / time:,.0f}", f"{time / ours_alike:.1f}x"]
        yield [name, *speed, f"{rbm.log_likelihood(test).mean():.1f}", f"{rbm.score(test):.1f}"]


def compare_rbm_speed() -> None:
    print_table(
        f"A 784 x {HIDDEN} RBM on binarised MNIST: {EPOCHS} epochs of SGD, two threads",
        ["System", "Rows/s", "Against deepnlp", "Test log-likelihood", "Pseudo-likelihood"],
        _speed_rows(),
    )


def compare_likelihood() -> None:
    rbm = RBM(n_components=HIDDEN, persistent=True, k=5, epochs=110, learning_rate=2e-3, l2=1e-5)
    time = seconds(partial(rbm.fit, binary_mnist("train")))
    test = binary_mnist("test")
    rows = (
        [
            f"{steps:,}",
            seed,
            f"{rbm.log_likelihood(test, temperatures=steps, random_state=seed).mean():.1f}",
        ]
        for steps, seed in [(14_500, 0), (58_000, 1)]
    )
    print_table(f"{rbm}, trained in {time:.0f} s", ["Temperatures", "Seed", "Test nats"], rows)


def _error_rows() -> Iterator[list[str]]:
    train, test = datasets.load("mnist", "train"), datasets.load("mnist", "test")
    for kind in (DBN, StackedAutoencoder):
        for pretrain_epochs in (10, 0):
            model = kind(hidden=(500, 500), input_dropout=0.2, epochs=25)
            time = seconds(partial(model.set_params(pretrain_epochs=pretrain_epochs).fit, *train))
            error = 100 * (1 - model.score(*test))
            yield [kind.__name__, str(pretrain_epochs), f"{error:.2f}", f"{time:.0f}"]


def compare_pretraining() -> None:
    print_table(
        "MNIST: 784-500-500-10, with 25 epochs of fine-tuning",
        ["Model", "Epochs of pre-training", "Test error", "Seconds"],
        _error_rows(),
    )
