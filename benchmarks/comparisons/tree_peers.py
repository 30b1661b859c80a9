"""The same networks in PyTorch and DyNet. Their indices are ready before the clock starts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from deepnlp import Tree

BATCH_SIZE, LEARNING_RATE, CLASSES = 25, 0.02, 5


class Node(NamedTuple):
    label: int
    height: int
    word: int = 0
    children: tuple[int, ...] = ()


def number_nodes(tree: Tree, vocabulary: dict[str, int]) -> list[Node]:
    """Children come before their parents."""
    nodes: list[Node] = []

    def visit(node: Any) -> int:
        below = node.children
        if isinstance(below[0], str):
            nodes.append(Node(int(node.label), 0, vocabulary.get(below[0].lower(), 0)))
        else:
            children = tuple(map(visit, below))
            height = 1 + max(nodes[child].height for child in children)
            nodes.append(Node(int(node.label), height, children=children))
        return len(nodes) - 1

    visit(tree)
    return nodes


class Corpus:
    def __init__(
        self, train: Sequence[Tree], dev: Sequence[Tree], batch_size: int = BATCH_SIZE
    ) -> None:
        words = sorted({word.lower() for tree in train for word in tree.leaves()})
        vocabulary = {word: number for number, word in enumerate(words, start=1)}
        trees = [number_nodes(train[i], vocabulary) for i in _shuffled(len(train))]
        self.words = len(words) + 1
        self.batches = [trees[i : i + batch_size] for i in range(0, len(trees), batch_size)]
        self.batch_size = batch_size
        self.dev = [number_nodes(tree, vocabulary) for tree in dev]

    def accuracy(self, root_scores: Any) -> float:
        return float(np.mean(np.argmax(root_scores, axis=1) == [t[-1].label for t in self.dev]))


def _shuffled(count: int) -> list[int]:
    return list(np.random.default_rng(0).permutation(count))


def _uniform(rows: int, cols: int, radius: float) -> Any:
    return np.random.default_rng(rows).uniform(-radius, radius, (rows, cols)).astype(np.float32)


def _mean_weights(dim: int) -> Any:
    """As deepnlp starts its plain cell."""
    return (
        _uniform(2 * dim, dim, (2 / dim) ** 0.5 / 4) + np.tile(np.eye(dim, dtype="f"), (2, 1)) / 2
    )


class Levels:
    """A batch's nodes in order of height."""

    def __init__(self, trees: list[list[Node]]) -> None:
        import torch

        order = sorted(
            (node.height, t, n) for t, tree in enumerate(trees) for n, node in enumerate(tree)
        )
        rows = {(t, n): row for row, (_, t, n) in enumerate(order)}
        children: list[list[int]] = [[] for _ in range(order[-1][0])]
        for height, t, n in order:
            for child in trees[t][n].children:
                children[height - 1].append(rows[t, child])
        self.children = [torch.tensor(level) for level in children]
        self.words = torch.tensor([trees[t][n].word for height, t, n in order if height == 0])
        self.labels = torch.tensor([trees[t][n].label for _, t, n in order])
        self.roots = torch.tensor([rows[t, len(tree) - 1] for t, tree in enumerate(trees)])


class PyTorch:
    """One product for each height, and sparse updates of the embeddings."""

    def __init__(self, corpus: Corpus, cell: str, dim: int, threads: int) -> None:
        import torch

        self.torch, self.corpus, self.dim, self.threads = torch, corpus, dim, threads
        self.is_lstm = cell == "lstm"
        self.batches = list(map(Levels, corpus.batches))
        torch.manual_seed(0)
        self.embeddings = torch.nn.Embedding(corpus.words, dim, sparse=True)
        self.leaf = torch.nn.Linear(dim, 2 * dim)
        self.cell = torch.nn.Linear(2 * dim, 5 * dim if self.is_lstm else dim)
        self.output = torch.nn.Linear(dim, CLASSES)
        self.embeddings.weight.data.uniform_(-0.01, 0.01)
        if not self.is_lstm:
            self.cell.weight.data.copy_(torch.from_numpy(_mean_weights(dim).T))
        layers = torch.nn.ModuleList([self.embeddings, self.leaf, self.cell, self.output])
        self.optimizer = torch.optim.SGD(layers.parameters(), LEARNING_RATE)

    def _plain_vectors(self, batch: Levels) -> Any:
        h = self.embeddings(batch.words)
        for children in batch.children:
            parents = self.cell(h.index_select(0, children).view(-1, 2 * self.dim)).tanh()
            h = self.torch.cat([h, parents])
        return h

    def _lstm_vectors(self, batch: Levels) -> Any:
        dim = self.dim
        c, o = self.leaf(self.embeddings(batch.words)).chunk(2, dim=1)
        h = o.sigmoid() * c.tanh()
        for children in batch.children:
            z = self.cell(h.index_select(0, children).view(-1, 2 * dim))
            gates, u = z.split([4 * dim, dim], dim=1)
            f, i, o = gates.sigmoid().split([2 * dim, dim, dim], dim=1)
            kept = (f * c.index_select(0, children).view(-1, 2 * dim)).view(-1, 2, dim).sum(dim=1)
            memory = kept + i * u.tanh()
            h, c = self.torch.cat([h, o * memory.tanh()]), self.torch.cat([c, memory])
        return h

    def _scores(self, batch: Levels) -> Any:
        return self.output((self._lstm_vectors if self.is_lstm else self._plain_vectors)(batch))

    def epoch(self) -> None:
        self.torch.set_num_threads(self.threads)
        cross_entropy = self.torch.nn.functional.cross_entropy
        for batch in self.batches:
            self.optimizer.zero_grad()
            loss = cross_entropy(self._scores(batch), batch.labels, reduction="sum")
            (loss / self.corpus.batch_size).backward()
            self.optimizer.step()

    def accuracy(self) -> float:
        batch = Levels(self.corpus.dev)
        return self.corpus.accuracy(self._scores(batch)[batch.roots].detach().numpy())


class DyNet:
    """The plain cell, written a node at a time and batched automatically."""

    def __init__(self, corpus: Corpus, dim: int) -> None:
        import dynet_config

        dynet_config.set(mem="1024", random_seed=1, autobatch=1)
        import dynet

        self.dynet, self.corpus = dynet, corpus
        self.parameters = parameters = dynet.ParameterCollection()
        self.embeddings = parameters.lookup_parameters_from_numpy(_uniform(corpus.words, dim, 0.01))
        self.weights = parameters.parameters_from_numpy(_mean_weights(dim).T)
        self.bias = parameters.add_parameters(dim, init=0)
        self.output = parameters.add_parameters((CLASSES, dim))
        self.output_bias = parameters.add_parameters(CLASSES, init=0)
        self.trainer = dynet.SimpleSGDTrainer(parameters, LEARNING_RATE)
        self.trainer.set_clip_threshold(0)

    def _scores(self, trees: list[list[Node]]) -> Any:
        """A column for each node."""
        dynet = self.dynet
        dynet.renew_cg()
        vectors: list[Any] = []
        for tree in trees:
            first = len(vectors)
            for _, height, word, children in tree:
                if height == 0:
                    vectors.append(self.embeddings[word])
                    continue
                pair = dynet.concatenate(
                    [vectors[first + children[0]], vectors[first + children[1]]]
                )
                vectors.append(dynet.tanh(dynet.affine_transform([self.bias, self.weights, pair])))
        every = dynet.concatenate_to_batch(vectors)
        return dynet.affine_transform([self.output_bias, self.output, every])

    def epoch(self) -> None:
        for trees in self.corpus.batches:
            labels = [node.label for tree in trees for node in tree]
            losses = self.dynet.pickneglogsoftmax_batch(self._scores(trees), labels)
            loss = self.dynet.sum_batches(losses) / BATCH_SIZE
            loss.value()
            loss.backward()
            self.trainer.update()

    def accuracy(self) -> float:
        roots = [
            self._scores([tree]).npvalue().reshape(CLASSES, -1)[:, -1] for tree in self.corpus.dev
        ]
        return self.corpus.accuracy(roots)
