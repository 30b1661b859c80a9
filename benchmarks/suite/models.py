"""Whole models on generated data, so that the suite runs anywhere."""

from pathlib import Path
from string import ascii_lowercase
from typing import ClassVar

import numpy as np

import deepnlp

Corpus = tuple[list[list[str]], list[list[str]]]


def generate_corpus(tokens: int, seed: int) -> Corpus:
    """Words with Zipf's frequencies, whose tag follows from their last letter."""
    spelling = np.random.default_rng(0)
    letters = np.array(list(ascii_lowercase))
    words = [
        "".join(spelling.choice(letters, size=size)) for size in spelling.integers(2, 10, 20_000)
    ]
    ranks = np.random.default_rng(seed).zipf(1.2, size=(tokens // 16, 16)) % len(words)
    sentences = [[words[rank] for rank in row] for row in ranks]
    return sentences, [[f"T{ord(word[-1]) % 17}" for word in sentence] for sentence in sentences]


class TaggerTraining:
    params: ClassVar = [["word", "sentence"], [1, 2]]
    param_names: ClassVar = ["likelihood", "threads"]

    def setup(self, likelihood: str, threads: int) -> None:
        self.corpus = generate_corpus(100_000, seed=1)
        self.tagger = deepnlp.Tagger(epochs=1).set_params(likelihood=likelihood, n_threads=threads)

    def time_epoch(self, likelihood: str, threads: int) -> None:
        self.tagger.fit(*self.corpus)

    def peakmem_epoch(self, likelihood: str, threads: int) -> None:
        self.tagger.fit(*self.corpus)


class TaggerPrediction:
    # One call for each setup, so that the model's cache is cold.
    number = 1
    warmup_time = 0

    def setup_cache(self) -> Path:
        path = Path("tagger.safetensors").resolve()
        deepnlp.Tagger(epochs=1).fit(*generate_corpus(100_000, seed=1)).save(path)
        return path

    def setup(self, path: Path) -> None:
        self.sentences, _ = generate_corpus(25_000, seed=2)
        self.text = " ".join(" ".join(sentence) + "." for sentence in self.sentences)
        self.tagger = deepnlp.load(path).set_params(n_threads=1)

    def time_predict(self, path: Path) -> None:
        self.tagger.predict(self.sentences)

    def time_annotate(self, path: Path) -> None:
        self.tagger.annotate(self.text)

    def time_load_and_tag_a_sentence(self, path: Path) -> None:
        deepnlp.load(path).predict(self.sentences[:1])

    def track_file_bytes(self, path: Path) -> int:
        return path.stat().st_size


class MLPTraining:
    def setup(self) -> None:
        self.X = np.random.default_rng(0).random((10_000, 784), dtype=np.float32)
        self.y = self.X[:, :10].argmax(axis=1)

    def time_epoch(self) -> None:
        deepnlp.MLPClassifier(epochs=1).fit(self.X, self.y)


def timeraw_import() -> str:
    return "import deepnlp"
