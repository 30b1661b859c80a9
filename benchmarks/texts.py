"""The public data sets of labelled texts."""

import lzma
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import PurePath
from typing import Any, NamedTuple

from benchmarks.measure import data_file
from deepnlp import io

Examples = tuple[list[str], list[Any]]


class Split(NamedTuple):
    train: Examples
    test: Examples


def _examples(pairs: list[tuple[str, Any]]) -> Examples:
    return [text for text, _ in pairs], [label for _, label in pairs]


def _numbered_lines(stem: str) -> Iterator[tuple[int, tuple[str, str]]]:
    for label in ("pos", "neg"):
        lines = data_file(f"{stem}.{label}").read_bytes().splitlines()
        yield from enumerate((line.decode("cp1252").strip(), label) for line in lines)


def polarity_lines(stem: str) -> Examples:
    """Those that are not empty."""
    return _examples([pair for _, pair in _numbered_lines(stem) if pair[0]])


@cache
def polarity(stem: str) -> Split:
    """Holds out every tenth line."""
    lines = list(_numbered_lines(stem))
    train = [pair for number, pair in lines if number % 10]
    return Split(_examples(train), _examples([pair for number, pair in lines if number % 10 == 0]))


def sst_sentences(part: str) -> Examples:
    (path,) = data_file("sst").glob(f"{part}.txt*")
    return _examples([(" ".join(tree.leaves()), str(tree.label)) for tree in io.read_trees(path)])


@cache
def sst() -> Split:
    return Split(sst_sentences("train"), sst_sentences("test"))


@cache
def newsgroups() -> Split:
    """Split by date, with the headers kept. Each part is in order of group and number."""
    parts: dict[str, list[tuple[str, int, str]]] = {"train": [], "test": []}
    with tarfile.open(data_file("20news/20news-bydate.tar.xz"), "r:xz") as archive:
        for member in archive:
            if file := member.isfile() and archive.extractfile(member):
                folder, group, number = PurePath(member.name).parts
                text = file.read().decode("latin-1")
                parts[folder.rpartition("-")[2]].append((group, int(number), text))
    return Split(
        *(_examples([(text, group) for group, _, text in sorted(part)]) for part in parts.values())
    )


DATA_SETS: dict[str, Callable[[], Split]] = {
    "MR": partial(polarity, "mr/rt-polarity"),
    "MPQA": partial(polarity, "mpqa/mpqa"),
    "SST-5": sst,
    "20 Newsgroups": newsgroups,
}


@cache
def _wordnet() -> tuple[dict[str, str], dict[str, str]]:
    """Each concept's name and definition, and its hypernym if it has one."""
    with lzma.open(data_file("wn18rr/entity2text.txt.xz"), "rt", encoding="utf-8") as lines:
        glosses = dict(line.rstrip("\n").split("\t") for line in lines)
    triples = map(str.split, data_file("wn18rr/train.txt").read_text("ascii").splitlines())
    return glosses, {head: tail for head, relation, tail in triples if relation == "_hypernym"}


def _every_tenth(pairs: list[tuple[str, Any]]) -> Split:
    train = [pair for number, pair in enumerate(pairs) if number % 10]
    return Split(_examples(train), _examples(pairs[::10]))


def hypernyms() -> Split:
    """From a definition to the concept above, of those with at least four below."""
    glosses, parents = _wordnet()
    sizes = Counter(parents.values())
    return _every_tenth([(glosses[key], up) for key, up in parents.items() if sizes[up] >= 4])


def ancestors() -> Split:
    """From a definition to all the concepts above, of those with at least a hundred below."""
    glosses, parents = _wordnet()

    def above(key: str) -> set[str]:
        found: set[str] = set()
        while key in parents and parents[key] not in found:
            key = parents[key]
            found.add(key)
        return found

    sizes = Counter(up for key in parents for up in above(key))
    sets = {key: sorted(up for up in above(key) if sizes[up] >= 100) for key in parents}
    return _every_tenth([(glosses[key], labels) for key, labels in sets.items() if labels])
