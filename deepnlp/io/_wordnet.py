"""Coarse classes for English nouns, from WordNet's database (wndb(5) describes its files)."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from deepnlp._errors import InputError
from deepnlp.io._files import read_lines

# Steps below "entity". Container, vehicle and social group are about this deep.
_DEPTHS = (4, 6)


def _entries(path: Path) -> Iterator[list[str]]:
    """Lines that start with a space are the licence."""
    for line in chain.from_iterable(read_lines(path, "utf-8")):
        if line and not line.startswith(" "):
            yield line.partition(" | ")[0].split()


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _read_classes(folder: Path) -> dict[str, tuple[str, ...]]:
    topics, parents = {}, {}
    for synset, topic, *fields in _entries(folder / "data.noun"):
        topics[synset] = topic
        pointers = (at for at, field in enumerate(fields) if field in ("@", "@i"))
        parents[synset] = next((fields[at + 1] for at in pointers), None)

    @cache
    def lineage(synset: str | None) -> tuple[str, ...]:
        return () if synset is None else (*lineage(parents[synset]), synset)

    classes = {}
    for noun, _, senses, *fields in _entries(folder / "index.noun"):
        commonest = fields[-int(senses)]
        hypernyms = (lineage(commonest)[: depth + 1][-1] for depth in _DEPTHS)
        if "_" not in noun:
            classes[noun] = (topics[commonest], *hypernyms)
    irregular = {plural: noun for plural, noun, *_ in _entries(folder / "noun.exc")}
    plurals = {**{_plural(noun): noun for noun in classes}, **irregular}
    return {**{word: classes[noun] for word, noun in plurals.items() if noun in classes}, **classes}


def read_noun_classes(folder: str | os.PathLike[str]) -> list[tuple[str, ...]]:
    """Each one-word noun and plural, with its commonest sense's topic and two of its hypernyms."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"wordnet must be the path of a folder, not {type(folder).__name__}")
    try:
        classes = _read_classes(Path(folder))
    except InputError:
        raise
    except (ValueError, LookupError, RecursionError):
        classes = {}
    if not classes:
        raise InputError(f"the nouns in {os.fspath(folder)} are not in WordNet's format")
    return [(word, *own) for word, own in classes.items()]
