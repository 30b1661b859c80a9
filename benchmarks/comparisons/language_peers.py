"""Language models as a PyTorch user would write them, on text that is numbered beforehand."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import nn

WINDOW, DIM, HIDDEN = 4, 64, 200
STEPS = 20


class TorchModel:
    """Words are numbered from the commonest, as an adaptive softmax needs."""

    def __init__(self, words: list[str], is_lstm: bool, is_adaptive: bool = False) -> None:
        torch.manual_seed(0)
        self._numbers = {word: number for number, word in enumerate(words)}
        self._is_lstm, self._is_adaptive = is_lstm, is_adaptive
        self._embeddings = nn.Embedding(len(words), HIDDEN if is_lstm else DIM, sparse=True)
        nn.init.uniform_(self._embeddings.weight, -0.1, 0.1)
        self._context = nn.LSTM(HIDDEN, HIDDEN) if is_lstm else nn.Linear(WINDOW * DIM, HIDDEN)
        self._output = (
            nn.AdaptiveLogSoftmaxWithLoss(HIDDEN, len(words), [500, 2000], head_bias=True)
            if is_adaptive
            else nn.Linear(HIDDEN, len(words))
        )

    def batches(self, sentences: list[list[str]], size: int) -> list[Any]:
        """An LSTM's are rectangles of one stream, with no padding."""
        if self._is_lstm:
            stream = torch.tensor([self._numbers[w] for own in sentences for w in [*own, "</s>"]])
            return list(stream.unfold(0, STEPS + 1, STEPS).T.split(size // STEPS, dim=1))
        windows = torch.tensor(list(self._windows(sentences)))
        return list(windows[torch.randperm(len(windows))].split(size))

    def _windows(self, sentences: list[list[str]]) -> Iterator[list[int]]:
        for words in sentences:
            numbers = [self._numbers[word] for word in [*["</s>"] * WINDOW, *words, "</s>"]]
            yield from (numbers[at : at + WINDOW + 1] for at in range(len(words) + 1))

    def _loss(self, batch: Any) -> Any:
        if self._is_lstm:
            h = self._context(self._embeddings(batch[:-1]))[0].flatten(0, 1)
            targets = batch[1:].flatten()
        else:
            h = torch.tanh(self._context(self._embeddings(batch[:, :-1]).flatten(1)))
            targets = batch[:, -1]
        if self._is_adaptive:
            return self._output(h, targets).loss
        return nn.functional.cross_entropy(self._output(h), targets)

    def epoch(self, batches: list[Any], rate: float, threads: int) -> None:
        torch.set_num_threads(threads)
        layers = nn.ModuleList([self._embeddings, self._context, self._output])
        optimizer = torch.optim.SGD(layers.parameters(), rate)
        for step, batch in enumerate(batches):
            optimizer.param_groups[0]["lr"] = rate * (1 - step / len(batches))
            optimizer.zero_grad()
            self._loss(batch).backward()
            optimizer.step()

    def perplexity(self, sentences: list[list[str]]) -> float:
        batches = self.batches(sentences, 1024)
        with torch.no_grad():
            total = sum(self._loss(batch).item() * len(batch) for batch in batches)
        return math.exp(total / sum(map(len, batches)))
