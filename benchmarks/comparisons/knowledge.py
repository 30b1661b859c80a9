"""Link prediction in WordNet, and word senses."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.measure import print_table, seconds, wordnet_folder
from deepnlp import KnowledgeEmbedding, SemanticParser, datasets
from deepnlp.io._wordnet import read_wordnet

PUBLISHED_HITS = {
    "structured": 80.5,
    "matching-linear": 74.1,
    "matching-bilinear": 61.3,
    "transe": 89.2,
}
KINDS = {"NOUN": "1", "VERB": "2", "ADJ": "3", "ADV": "4"}


def compare_accuracy() -> None:
    def rows(name: str, energies: list[str]) -> Iterator[list[object]]:
        train, dev, test = (datasets.load(name, split) for split in ("train", "dev", "test"))
        for energy in energies:
            model = KnowledgeEmbedding().set_params(energy=energy)
            taken = seconds(partial(model.fit, train))
            report = model.rank(test, known=dev)
            raw, filtered = report.raw, report.filtered
            yield [
                f"{name}, {energy}",
                f"{raw.mean_rank:.0f} / {filtered.mean_rank:.0f}",
                f"{100 * raw.hits_at_10:.1f} / {100 * filtered.hits_at_10:.1f}",
                PUBLISHED_HITS.get(energy, "") if name == "wn18" else "",
                f"{filtered.mrr:.3f}",
                f"{filtered.mrr * (1 - report.unseen / len(test)):.3f}",
                f"{taken:.0f}",
            ]

    header = [
        "",
        "Mean rank",
        "Hits@10",
        "Published",
        "MRR",
        "With the unseen as misses",
        "Seconds",
    ]
    print_table("Raw / filtered", header, rows("wn18", [*PUBLISHED_HITS, "distmult", "complex"]))
    print_table("Raw / filtered", header, rows("wn18rr", ["distmult", "complex"]))


def _first_senses(sentences: list[Any]) -> list[list[str | None]]:
    """WordNet lists a lemma's commonest sense first."""
    first: dict[str, str] = {}
    for key, _, _ in read_wordnet(wordnet_folder()).senses:
        first.setdefault(key[: key.index("%") + 2].replace("%5", "%3"), key)
    return [
        [first.get(f"{lemma}%{KINDS.get(tag)}") for _, lemma, tag in tokens] for tokens in sentences
    ]


def _accuracy(found: list[Any], gold: list[Any], places: set[tuple[int, int]]) -> str:
    """Every instance gets an answer, so this is F1 too."""
    right = sum(found[row][token] in gold[row][token].split() for row, token in places)
    return f"{100 * right / len(places):.1f}"


def _questions(model: SemanticParser, sentences: list[Any], commonest: list[str]) -> str:
    """Hits@10 for the objects of whole clauses, beside those of the commonest objects."""
    hits = Counter[str]()
    for subject, verb, target in (clause for own in model.parse(sentences) for clause in own):
        if subject and subject.synset and verb.synset and target and target.key:
            lemma = target.key.partition("%")[0]
            answers = model.answer((subject.synset, verb.synset, None))
            hits.update(asked=1, model=int(lemma in dict(answers)), common=int(lemma in commonest))
    shares = [f"{100 * hits[who] / hits['asked']:.1f}" for who in ("model", "common")]
    return f"{shares[0]} ({shares[1]}) of {hits['asked']}"


def compare_senses() -> None:
    train, (X, y) = datasets.load("word-senses"), datasets.load("word-senses", "test")
    everything = {(row, at) for row, keys in enumerate(y) for at, key in enumerate(keys) if key}
    configurations: dict[str, dict[str, Any]] = {
        "The default": {},
        **{energy: {"energy": energy} for energy in ("distmult", "matching-linear")},
    }

    def rows() -> Iterator[list[str]]:
        in_clauses: set[tuple[int, int]] = set()
        for name, options in configurations.items():
            model = SemanticParser(wordnet=wordnet_folder(), **options)
            taken = seconds(partial(model.fit, *train))
            if not in_clauses:
                for row, clauses in enumerate(model.parse(X)):
                    in_clauses |= {(row, m.position) for c in clauses if all(c) for m in c if m}
                in_clauses &= everything
                objects = (c.object for own in model.parse(train[0]) for c in own)
                counts = Counter(m.key.partition("%")[0] for m in objects if m and m.key)
                commonest = [lemma for lemma, _ in counts.most_common(10)]
                first = _first_senses(X)
                yield ["Instances", str(len(everything)), str(len(in_clauses))]
                yield ["First sense", *(_accuracy(first, y, on) for on in (everything, in_clauses))]
            scores = [_accuracy(model.predict(X), y, on) for on in (everything, in_clauses)]
            rate = sum(map(len, X)) / seconds(partial(model.set_params(n_threads=1).predict, X))
            yield [name, *scores, _questions(model, X, commonest), f"{taken:.0f}", f"{rate:,.0f}"]

    header = ["", "All words", "In whole clauses", "Objects, hits@10", "Seconds", "Tokens/s"]
    print_table("Senseval-3", header, rows())
