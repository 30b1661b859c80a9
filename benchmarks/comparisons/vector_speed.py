"""The speed and memory of learning word vectors."""

import lzma
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from gensim.models import Word2Vec
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.comparisons.word_vectors import NEWS, WIKIPEDIA, corpus, similarity_scores
from benchmarks.measure import best_in_turns, data_file, print_table, seconds
from deepnlp import WordEmbedding, WordVectors, io, optim

SKIP_GRAM: dict[str, Any] = {
    "dim": 100,
    "window": 5,
    "negatives": 5,
    "subsample": 1e-4,
    "min_count": 5,
}
WINDOW, DIM, HIDDEN = 11, 50, 100

PEAK_MEMORY = """
import re, sys, deepnlp
times = len(sys.argv) - 1
model = deepnlp.WordEmbedding(epochs=1, min_count=5 * times).fit(deepnlp.io.Corpus(*sys.argv[1:]))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(len(model.vectors_), peak)
"""


def _skip_gram_rows(ready: Path) -> Iterator[list[str]]:
    tokens = 0
    with ready.open("w", encoding="utf-8") as file:
        for line in corpus(WIKIPEDIA, NEWS):
            tokens += len(line)
            print(" ".join(line).lower(), file=file)

    peer = Word2Vec(vector_size=100, window=5, sg=1, negative=5, sample=1e-4, workers=2, epochs=1)

    def train_peer() -> None:
        peer.build_vocab(corpus_file=str(ready))
        peer.train(corpus_file=str(ready), total_words=peer.corpus_total_words, epochs=1)

    def row(name: str, taken: float, vectors: WordVectors) -> list[str]:
        rate = f"{tokens / taken:,.0f} ({peer_time / taken:.1f}x)"
        return [name, f"{taken:.1f}", rate, *similarity_scores(vectors)]

    peer_time = seconds(train_peer)
    yield row("gensim", peer_time, WordVectors(peer.wv.index_to_key, peer.wv.vectors))
    for name, threads, text in [
        ("deepnlp", 2, io.Corpus(ready, tokenizer="whitespace")),
        ("On one thread", 1, io.Corpus(ready, tokenizer="whitespace")),
        ("From the raw, compressed files", 2, corpus(WIKIPEDIA, NEWS)),
    ]:
        model = WordEmbedding(**SKIP_GRAM, epochs=1, n_threads=threads)
        yield row(name, seconds(partial(model.fit, text)), model.vectors_)


def compare_skip_gram() -> None:
    with TemporaryDirectory() as folder:
        print_table(
            "Skip-gram: one pass and the vocabulary's scan, from a tokenised file, on two threads",
            ["System", "Seconds", "Words a second", "WordSim-353", "SimLex", "MEN"],
            _skip_gram_rows(Path(folder, "tokens.txt")),
        )


class TorchRanker:
    """Its windows are ready beforehand, and a window's two scores share the context's product."""

    def __init__(self, lines: list[list[str]], share: float) -> None:
        counts = Counter(chain(*lines))
        ids = {word: row for row, word in enumerate((w for w in counts if counts[w] >= 5), start=2)}
        lines = lines[: int(share * len(lines))]
        padded = (
            np.pad([ids.get(w, 0) for w in line], WINDOW // 2, constant_values=1) for line in lines
        )
        windows = np.concatenate([sliding_window_view(line, WINDOW) for line in padded])
        self.targets = torch.as_tensor(windows[:, WINDOW // 2].copy())
        self.contexts = torch.as_tensor(np.delete(windows, WINDOW // 2, axis=1))
        self.table = torch.nn.Embedding(len(ids) + 2, DIM, sparse=True)
        self.layers = torch.nn.ModuleList(
            [
                torch.nn.Linear((WINDOW - 1) * DIM, HIDDEN),
                torch.nn.Linear(DIM, HIDDEN, bias=False),
                torch.nn.Linear(HIDDEN, 1, bias=False),
            ]
        )
        self.optimizer = torch.optim.SGD([self.table.weight, *self.layers.parameters()], 0.1)

    def epoch(self, batch_size: int, threads: int) -> None:
        torch.set_num_threads(threads)
        of_context, of_word, score = self.layers
        for contexts, targets in zip(
            self.contexts.split(batch_size), self.targets.split(batch_size), strict=True
        ):
            words = torch.stack([targets, torch.randint_like(targets, 2, len(self.table.weight))])
            hidden = of_context(self.table(contexts).flatten(1)) + of_word(self.table(words))
            true, false = score(torch.nn.functional.hardtanh(hidden))
            self.optimizer.zero_grad()
            torch.relu(1 - true + false).mean().backward()
            self.optimizer.step()


def compare_ranking() -> None:
    """PyTorch's work is the same for every window, so a twentieth of the text gives its rate."""
    text = corpus(NEWS)
    lines = [[word.lower() for word in line] for line in text]
    tokens, peer = sum(map(len, lines)), TorchRanker(lines, share=0.05)
    del lines

    def rows() -> Iterator[list[str]]:
        for size in (128, 512, 2048):
            step = optim.SGD(learning_rate=0.1, momentum=0)
            model = WordEmbedding(
                objective="ranking", min_count=5, epochs=1, batch_size=size, optimizer=step
            )
            trials: list[Callable[[], object]] = [partial(model.fit, text)]
            trials += [partial(peer.epoch, size, threads) for threads in (1, 2)]
            taken, *others = best_in_turns([partial(seconds, trial) for trial in trials], 2)
            own, best = tokens / taken, len(peer.targets) / min(others)
            yield [str(size), f"{own:,.0f}", f"{best:,.0f} ({own / best:.1f}x)"]

    print_table(
        f"Ranking, windows a second: {WINDOW} words of {DIM}, {HIDDEN} hidden units, plain SGD",
        ["Batch", "deepnlp", "PyTorch"],
        rows(),
    )


def compare_memory() -> None:
    def rows(path: Path) -> Iterator[list[str]]:
        for times in (1, 10):
            command = [sys.executable, "-c", PEAK_MEMORY, *[str(path)] * times]
            words, kilobytes = map(int, subprocess.check_output(command).split())
            yield [str(times), f"{words:,}", f"{kilobytes * 1024 / 1e6:.0f}"]

    with TemporaryDirectory() as folder:
        path = Path(folder, "news.txt")
        path.write_bytes(lzma.decompress(data_file(NEWS).read_bytes()))
        print_table("Skip-gram on the news", ["Copies", "Words", "Peak memory, MB"], rows(path))
