"""What word vectors are worth: against people's ratings, and to other models."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean
from typing import Any

import numpy as np
from scipy.stats import bootstrap, spearmanr

from benchmarks import texts
from benchmarks.measure import data_file, print_table
from deepnlp import (
    SenseEmbedding,
    Tagger,
    TextClassifier,
    WordEmbedding,
    WordVectors,
    distributional,
    io,
)
from deepnlp.cli._vectors import FOR_KIND

WIKIPEDIA, NEWS = "text/enwiki-2015.txt.xz", "text/news-1bw-heldout.txt.xz"
RATINGS = ("wordsim353/combined.tab", "simlex999/SimLex-999.txt", "men/MEN_dataset_lemma_form.test")
SEEDS = (0, 1, 2)
FEW_SENTENCES = 800
BEST: dict[str, Any] = {"window": 10, "subsample": 1e-5, "epochs": 12, "subwords": True}


def corpus(*names: str) -> io.Corpus:
    return io.Corpus(*map(data_file, names))


def similarity_scores(vectors: WordVectors) -> list[str]:
    sets = (io.read_word_pairs(data_file(f"wordsim/{name}")) for name in RATINGS)
    return [f"{100 * vectors.score_pairs(pairs).score:.1f}" for pairs in sets]


def _learn(text: io.Corpus, **options: Any) -> WordVectors:
    return WordEmbedding(**options).fit(text).vectors_


def _timed(method: Callable[[], Any]) -> tuple[Any, str]:
    started = time.perf_counter()
    return method(), f"{time.perf_counter() - started:.0f}"


def _tagging(train: Any, test: Any, vectors: WordVectors | None) -> float:
    taggers = (Tagger(vectors=vectors, random_state=seed).fit(*train) for seed in SEEDS)
    return 100 * mean(tagger.score(*test) for tagger in taggers)


def _names(vectors: WordVectors | None) -> float:
    train, test = (io.read_conll(data_file(f"conll2003/eng.{part}")) for part in ("train", "testb"))
    return _tagging(train, test, vectors)


def _few_sentences(vectors: WordVectors | None) -> float:
    """Drawn at random, since the file is in order of genre."""
    train, test = (
        io.read_conll(data_file(f"ud-ewt/en_ewt-ud-{part}.conllu")) for part in ("train", "test")
    )
    chosen = np.random.default_rng(0).permutation(len(train[0]))[:FEW_SENTENCES]
    return _tagging([[column[at] for at in chosen] for column in train], test, vectors)


def compare_quality() -> None:
    def rows() -> Iterator[list[str]]:
        yield ["No vectors", "", "", "", "", "", f"{_names(None):.2f}"]
        questions = io.read_analogies(data_file("wordsim/analogy/questions-words.txt"))
        for options in ({}, BEST):
            vectors, taken = _timed(partial(_learn, corpus(WIKIPEDIA, NEWS), **options))
            analogies = f"{100 * vectors.score_analogies(questions).score:.1f}"
            yield [
                str(options),
                taken,
                *similarity_scores(vectors),
                analogies,
                f"{_names(vectors):.2f}",
            ]

    print_table(
        "Skip-gram on all the text",
        ["Options", "Seconds", "WordSim-353", "SimLex", "MEN", "Analogies", "CoNLL-2003 F1"],
        rows(),
    )


def compare_features() -> None:
    text = corpus(NEWS)
    methods: dict[str, Callable[[], WordVectors]] = {
        "Skip-gram": partial(_learn, text),
        "Skip-gram, as for a tagger": partial(_learn, text, **FOR_KIND["tagger"]),
        "Ranking": partial(_learn, text, objective="ranking"),
        "Global context": partial(_learn, text, objective="global-context"),
        "Brown clusters": lambda: distributional.brown(text).to_vectors(),
        "Exchange clusters": lambda: distributional.exchange(text).to_vectors(),
        "HMM states": partial(distributional.hmm, text),
        "LDA topics": partial(distributional.lda, text),
        "LSA, positional": partial(distributional.lsa, text, positional=True),
        "Random projection, positional": partial(
            distributional.random_projection, text, positional=True
        ),
    }

    def rows() -> Iterator[list[str]]:
        for name, method in {"None": lambda: None, **methods}.items():
            vectors, taken = _timed(method)
            yield [name, taken, f"{_few_sentences(vectors):.2f}", f"{_names(vectors):.2f}"]

    print_table(
        f"Features from the news for the tagger, the mean of {len(SEEDS)} seeds",
        ["Features", "Seconds", f"UD-EWT from {FEW_SENTENCES} sentences", "CoNLL-2003 F1"],
        rows(),
    )


def compare_unlabeled() -> None:
    def reviews(vectors: WordVectors | None) -> float:
        train, test = texts.DATA_SETS["MR"]()
        models = (TextClassifier(vectors=vectors, random_state=seed).fit(*train) for seed in SEEDS)
        return 100 * mean(model.score(*test) for model in models)

    def rows() -> Iterator[list[str]]:
        for kind, judge in (("tagger", _few_sentences), ("classifier", reviews)):
            vectors, taken = _timed(partial(_learn, corpus(WIKIPEDIA, NEWS), **FOR_KIND[kind]))
            before, after = judge(None), judge(vectors)
            yield [
                kind,
                taken,
                f"{before:.2f}",
                f"{after:.2f}",
                f"{(after - before) / (100 - before):.0%}",
            ]

    print_table(
        f"What --unlabeled learns, for {FEW_SENTENCES} sentences of UD-EWT and for MR",
        ["Model", "Seconds", "Without", "With", "Fewer errors"],
        rows(),
    )


def compare_senses() -> None:
    """Every fourth pair is kept for choosing settings."""
    model = SenseEmbedding()
    _, taken = _timed(partial(model.fit, corpus(WIKIPEDIA, NEWS)))
    listed = enumerate(io.read_word_pairs(data_file("wordsim/scws/ratings.txt")))
    pairs = [pair for at, pair in listed if at % 4 and all(w in model.vectors_ for w in pair[:2])]
    ratings = [pair.rating for pair in pairs]
    single = [model.vectors_.similarity(*pair[:2]) for pair in pairs]

    def gain(ratings: Any, single: Any, several: Any) -> float:
        return float(100 * (spearmanr(ratings, several)[0] - spearmanr(ratings, single)[0]))

    def row(name: str, found: list[float]) -> list[str]:
        data = (ratings, single, found)
        low, high = bootstrap(
            data, gain, paired=True, n_resamples=2000, method="percentile", rng=0
        ).confidence_interval
        return [
            name,
            f"{100 * spearmanr(ratings, found)[0]:.1f}",
            f"{gain(*data):.1f} ({low:.1f} to {high:.1f})",
        ]

    print_table(
        f"SCWS, {len(pairs)} pairs, after {taken} s of training",
        ["Similarity", "Spearman", "Gain (95% interval)"],
        [
            ["One prototype", f"{100 * spearmanr(ratings, single)[0]:.1f}", ""],
            row("AvgSim", [model.similarity(*pair[:2]) for pair in pairs]),
            row("AvgSimC", [model.similarity(*pair[:2], pair.contexts) for pair in pairs]),
        ],
    )
