"""WordNet's database files, as NLTK reads them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any, NamedTuple

from deepnlp._base.errors import InputError, file_error

Folder = str | os.PathLike[str]

_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}

# One of each pair of inverses, by the names of NLTK's methods.
_SYNSET_POINTERS = (
    "hypernyms",
    "instance_hypernyms",
    "member_holonyms",
    "part_holonyms",
    "substance_holonyms",
    "topic_domains",
    "similar_tos",
    "verb_groups",
    "entailments",
    "causes",
    "attributes",
    "also_sees",
)
_LEMMA_POINTERS = ("derivationally_related_forms", "pertainyms", "antonyms")

# Steps below "entity". Container, vehicle and social group are about this deep.
_CLASS_DEPTHS = (4, 6)


class WordNet(NamedTuple):
    """The lists that src/core/models/semantics/inventory.h describes."""

    synsets: list[tuple[str, str, str]]
    senses: list[tuple[str, str, str]]
    exceptions: list[tuple[str, str, str]]
    pointers: list[tuple[str, str, str]]
    examples: list[tuple[str, str, str]]


def usual_folder() -> str:
    return os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")


def _make_reader(folder: str) -> Any:
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        """It needs only the files of Debian's wordnet-base."""

        def open(self, file: str) -> Any:
            if file == "lexnames":  # The topics' numbers serve as their names.
                return StringIO("".join(f"{number} {number:02} 0\n" for number in range(100)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            return None

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(folder, None)


@contextmanager
def _opened(folder: Folder) -> Iterator[Any]:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"wordnet must be the path of a folder, not {type(folder).__name__}")
    try:
        import nltk
    except ImportError:
        raise InputError("reading WordNet needs NLTK; install the extra named wordnet") from None

    path = os.path.realpath(folder)
    nltk.data.path.append(path)  # NLTK opens only what is below these.
    reader = None
    try:
        os.stat(os.path.join(path, "data.noun"))
        reader = _make_reader(path)
        yield reader
    except OSError as error:
        raise file_error("read WordNet's database in", os.fspath(folder), error) from error
    except (nltk.corpus.reader.WordNetError, ValueError, LookupError, StopIteration) as error:
        raise InputError(f"the files in {os.fspath(folder)} are not in WordNet's format") from error
    finally:
        nltk.data.path.remove(path)
        for file in reader._data_file_map.values() if reader else ():
            file.close()


def _senses(reader: Any, pos: str) -> Iterator[tuple[str, list[Any]]]:
    """Each lemma, with its senses in order. NLTK's own lookup would add those of its stems."""
    for name, offsets in reader._lemma_pos_offset_map.items():
        synsets = [reader.synset_from_pos_and_offset(pos, at) for at in offsets.get(pos, ())]
        if synsets:
            own = (next(x for x in s.lemmas() if x.name().lower() == name) for s in synsets)
            yield name, list(own)


def _exceptions(reader: Any, pos: str) -> Iterator[tuple[str, str, str]]:
    for form, lemmas in reader._exception_map[pos].items():
        yield from ((form, pos, lemma) for lemma in lemmas)


def _pointers(synset: Any) -> Iterator[tuple[str, str, str]]:
    found = {(kind, other.name()) for kind in _SYNSET_POINTERS for other in getattr(synset, kind)()}
    for lemma in synset.lemmas():
        for kind in _LEMMA_POINTERS:
            found.update((kind, other.synset().name()) for other in getattr(lemma, kind)())
    return ((synset.name(), kind, other) for kind, other in sorted(found))


def _examples(name: str, senses: list[Any]) -> Iterator[tuple[str, str, str]]:
    """A synset's examples are of all its words, so only those that may be of this one are kept."""
    for sense in senses if len(senses) > 1 else ():
        phrases = (phrase for phrase in sense.synset().examples() if name[:-1] in phrase.lower())
        yield from ((sense.key(), phrase, "") for phrase in phrases)


def _parent(synset: Any) -> Any:
    """Its first hypernym, or the adjective of which it is a satellite, or else itself."""
    heads = synset.similar_tos() if synset.pos() == "s" else []
    parents = [*synset.hypernyms(), *synset.instance_hypernyms(), *heads]
    return min(parents, key=lambda parent: parent.offset(), default=synset)


def read_wordnet(folder: Folder) -> WordNet:
    found = WordNet([], [], [], [], [])
    synsets: dict[str, Any] = {}
    with _opened(folder) as reader:
        for pos in _PARTS_OF_SPEECH:
            for name, senses in _senses(reader, pos):
                found.examples.extend(_examples(name, senses))
                found.senses.extend((sense.key(), sense.synset().name(), "") for sense in senses)
                synsets.update((sense.synset().name(), sense.synset()) for sense in senses)
            found.exceptions.extend(_exceptions(reader, pos))
        for name, synset in synsets.items():
            found.synsets.append((name, _parent(synset).name(), synset.lexname()))
            found.pointers.extend(_pointers(synset))
    return found


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _classes_of(synset: Any) -> tuple[str, ...]:
    lineage = [synset]
    while (parent := _parent(lineage[0])) not in lineage:
        lineage.insert(0, parent)
    return synset.lexname(), *(lineage[: depth + 1][-1].name() for depth in _CLASS_DEPTHS)


def read_noun_classes(folder: Folder) -> list[tuple[str, ...]]:
    """Each one-word noun and plural, with its commonest sense's topic and two of its hypernyms."""
    with _opened(folder) as reader:
        nouns = (item for item in _senses(reader, "n") if "_" not in item[0])
        classes = {noun: _classes_of(senses[0].synset()) for noun, senses in nouns}
        irregular = {form: noun for form, _, noun in reversed(list(_exceptions(reader, "n")))}
    plurals = {**{_plural(noun): noun for noun in classes}, **irregular}
    inflected = {word: classes[noun] for word, noun in plurals.items() if noun in classes}
    return [(word, *own) for word, own in {**inflected, **classes}.items()]
