"""A window tagger with a CRF in PyTorch. Its batches are ready before the clock starts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

WINDOW, BOUNDARY = 5, 0


class Batch:
    """Tokens in order of position, from the longest sentence down, so that nothing is padded."""

    def __init__(self, sentences: Sequence[Any], tags: Sequence[Any]) -> None:
        order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
        windows = [
            sliding_window_view(np.pad(sentences[i] + 1, WINDOW // 2), WINDOW) for i in order
        ]
        positions = np.concatenate([np.arange(len(rows)) for rows in windows])
        by_position = np.argsort(positions, kind="stable")
        paths = [np.pad(tags[i] + 1, 1, constant_values=BOUNDARY) for i in order]
        self.sizes: list[int] = np.bincount(positions).tolist()
        self.windows = torch.as_tensor(np.concatenate(windows)[by_position])
        self.tags = torch.as_tensor(np.concatenate([tags[i] for i in order])[by_position])
        self.sources = torch.as_tensor(np.concatenate([path[:-1] for path in paths]))
        self.targets = torch.as_tensor(np.concatenate([path[1:] for path in paths]))


class TorchTagger:
    """It looks up only the word, where deepnlp also has its shape and affixes."""

    def __init__(
        self, sentences: Sequence[Any], tags: Sequence[Any], dim: int, hidden: int, tokens: int
    ) -> None:
        size = round(tokens * len(sentences) / sum(map(len, sentences)))
        starts = range(0, len(sentences), size)
        self.batches = [Batch(sentences[i : i + size], tags[i : i + size]) for i in starts]
        classes = 1 + max(map(np.max, tags))
        self.network = torch.nn.Sequential(
            torch.nn.Embedding(2 + max(map(np.max, sentences)), dim),
            torch.nn.Flatten(),
            torch.nn.Linear(WINDOW * dim, hidden),
            torch.nn.ReLU(),
            torch.nn.Linear(hidden, classes),
        )
        self.transitions = torch.zeros(1 + classes, 1 + classes, requires_grad=True)
        self.optimizer = torch.optim.SGD([*self.network.parameters(), self.transitions], 0.02)

    def _log_partition(self, scores: Any, sizes: list[int]) -> Any:
        inner = self.transitions[1:, 1:]
        first, *later = scores.split(sizes)
        alpha, ended = first + self.transitions[BOUNDARY, 1:], []
        for step in later:
            alpha, done = alpha.split([len(step), len(alpha) - len(step)])
            ended.append(done)
            alpha = step + (alpha[:, :, None] + inner).logsumexp(1)
        return (torch.cat([*ended, alpha]) + self.transitions[1:, BOUNDARY]).logsumexp(1).sum()

    def epoch(self) -> None:
        for batch in self.batches:
            scores = self.network(batch.windows)
            gold = scores.gather(1, batch.tags[:, None]).sum()
            gold = gold + self.transitions[batch.sources, batch.targets].sum()
            self.optimizer.zero_grad()
            ((self._log_partition(scores, batch.sizes) - gold) / len(scores)).backward()
            self.optimizer.step()
