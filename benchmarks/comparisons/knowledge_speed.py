"""Training and ranking on WN18RR, beside PyKEEN."""

import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import SE, TransE
from pykeen.training import SLCWATrainingLoop, TrainingCallback
from pykeen.triples import TriplesFactory

from benchmarks.measure import best_in_turns, print_table, run_measured, seconds
from deepnlp import KnowledgeEmbedding, datasets

DIM, BATCH, EPOCHS = 50, 512, 30
PEER_QUERIES = 200


def _peer_model(energy: str, factory: Any) -> Any:
    cls = TransE if energy == "transe" else SE
    return cls(triples_factory=factory, embedding_dim=DIM, scoring_fct_norm=1, random_seed=0)


class _EpochTimes(TrainingCallback):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.ends: list[float] = []

    def post_epoch(self, *_: Any, **__: Any) -> None:
        self.ends.append(time.perf_counter())


def _peer_epoch(energy: str, factory: Any, threads: int) -> float:
    """Its cheapest: plain SGD on sparse gradients, and an epoch that has no setting up."""
    torch.set_num_threads(threads)
    model, times = _peer_model(energy, factory), _EpochTimes()
    model.entity_representations[0]._embeddings.sparse = True
    loop = SLCWATrainingLoop(
        model=model, triples_factory=factory, optimizer=torch.optim.SGD(model.parameters(), 0.01)
    )
    options = {"batch_size": BATCH, "use_tqdm": False, "pin_memory": False, "callbacks": times}
    loop.train(factory, num_epochs=2, **options)
    return times.ends[1] - times.ends[0]


def _with_weights_of(model: KnowledgeEmbedding, energy: str, factory: Any) -> Any:
    peer, weights = _peer_model(energy, factory), model._native.parameter
    if energy == "transe":
        relations = [weights("relations")]
    else:  # PyKEEN's matrices multiply from the left.
        matrices = (weights(f"{end}.matrices").reshape(-1, DIM, DIM) for end in ("left", "right"))
        relations = [own.transpose(0, 2, 1).reshape(len(own), -1) for own in matrices]
    tables = [*peer.entity_representations, *peer.relation_representations]
    for table, values in zip(tables, [weights("entities"), *relations], strict=True):
        next(table.parameters()).data.copy_(torch.from_numpy(values))
    return peer


def _peer_ranks(peer: Any, triples: Any, known: list[Any], batch: int) -> Any:
    evaluator = RankBasedEvaluator(filtered=True, clear_on_finalize=False)
    options = {"batch_size": batch, "use_tqdm": False, "additional_filter_triples": known}
    evaluator.evaluate(peer, triples, **options)
    return np.stack(
        [np.concatenate(evaluator.ranks[end, "realistic"]) for end in ("head", "tail")]
    ).T


def _peak_megabytes(model: KnowledgeEmbedding) -> float:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "kb"))
        test, dev = (datasets.paths("wn18rr", split)[0] for split in ("test", "dev"))
        arguments = ["evaluate", Path(folder, "kb"), test, "--known", dev]
        return run_measured([sys.executable, "-m", "deepnlp", *arguments])[1]


def _rows(energy: str) -> Iterator[list[str]]:
    train, dev, test = (datasets.load("wn18rr", split) for split in ("train", "dev", "test"))
    model = KnowledgeEmbedding(dim=DIM, batch_size=BATCH, epochs=EPOCHS).set_params(energy=energy)
    model.fit(train)
    entities, relations = (
        {name: number for number, name in enumerate(names)}
        for names in (model.entities_, model.relations_)
    )
    factory = TriplesFactory.from_labeled_triples(
        np.array(train), entity_to_id=entities, relation_to_id=relations
    )
    trials = [partial(_peer_epoch, energy, factory, threads) for threads in (1, 2)]
    ours, *theirs = best_in_turns([lambda: seconds(partial(model.fit, train)) / EPOCHS, *trials], 2)
    rates = len(train) / ours, len(train) / min(theirs)
    yield [
        f"{energy}: training",
        f"{rates[0]:,.0f}",
        f"{rates[1]:,.0f} ({rates[0] / rates[1]:.1f}x)",
    ]

    def numbered(triples: list[Any]) -> Any:
        return torch.tensor([(entities[h], relations[r], entities[t]) for h, r, t in triples])

    dev, test = ([x for x in own if x[0] in entities and x[2] in entities] for own in (dev, test))
    peer = _with_weights_of(model, energy, factory)
    known = [factory.mapped_triples, numbered(dev), numbered(test)]
    peer_ranks = partial(_peer_ranks, peer, numbered(test[:PEER_QUERIES]), known)
    trials = [partial(seconds, partial(peer_ranks, batch)) for batch in (1, 16)]
    (ours,) = best_in_turns([partial(seconds, partial(model.rank, test, known=dev))], 3)
    rates = len(test) / ours, PEER_QUERIES / min(best_in_turns(trials, 1))
    gaps = abs(model.rank(test, known=dev).filtered_ranks[:PEER_QUERIES] - peer_ranks(1))
    yield [
        f"{energy}: ranking",
        f"{rates[0]:,.0f}",
        f"{rates[1]:,.0f} ({rates[0] / rates[1]:.0f}x)",
        f"{np.count_nonzero(gaps)} of {gaps.size}, by at most {gaps.max():g}",
        f"{_peak_megabytes(model):.0f}",
    ]


def compare() -> None:
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", ".*pin_memory")
    print_table(
        "Triples a second on WN18RR",
        ["", "deepnlp", "PyKEEN", "Ranks that differ", "Peak MB of deepnlp evaluate"],
        (row for energy in ("transe", "structured") for row in _rows(energy)),
    )
