from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from xml.parsers import expat

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp.io._files import Source, name_of, read_lines, read_text

SenseToken = tuple[str, str, str]


def _read_keys(source: Source, encoding: str) -> dict[str, str]:
    keys: dict[str, str] = {}
    for number, line in enumerate(chain.from_iterable(read_lines(source, encoding)), start=1):
        if not line.split():
            continue
        instance, *own = line.split()
        if not own or not all("%" in key for key in own):
            raise InputError(
                f"{name_of(source)}, line {number}: expected an instance's id and its sense keys, "
                f"not {line!r:.80}"
            )
        keys[instance] = " ".join([*keys.get(instance, "").split(), *own])
    if not keys:
        raise InputError(f"{name_of(source)} is empty; expected instances' ids and sense keys")
    return keys


class _SentenceReader:
    def __init__(self, name: str, keys: dict[str, str]) -> None:
        self.sentences: list[list[SenseToken]] = []
        self.labels: list[list[str | None]] = []
        self._name, self._keys = name, keys
        self._attributes: dict[str, str] = {}
        self._text: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.CharacterDataHandler = self._text.append
        self._parser.EndElementHandler = self._end

    def feed(self, text: str, is_last: bool) -> None:
        try:
            self._parser.Parse(text, is_last)
        except expat.ExpatError as error:
            raise self._refusal(f"expected XML ({expat.ErrorString(error.code)})") from None

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"{self._name}, line {self._parser.CurrentLineNumber}: {fault}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._attributes = attributes
        self._text.clear()
        if tag == "sentence":
            self.sentences.append([])
            self.labels.append([])

    def _end(self, tag: str) -> None:
        if tag not in ("wf", "instance"):
            return
        attribute = self._attributes.get
        if not self.sentences or not attribute("pos"):
            raise self._refusal(f"a <{tag}> must be in a <sentence>, and have a pos")
        # Corpora differ in whether their other words have true lemmas, so those are not used.
        lemma = attribute("lemma", "") if tag == "instance" else ""
        self.sentences[-1].append(("".join(self._text).strip(" \t\n"), lemma, attribute("pos", "")))
        self.labels[-1].append(self._keys.pop(attribute("id", ""), None))


def parse_senses(
    texts: Iterable[str], name: str, keys: dict[str, str]
) -> tuple[list[list[SenseToken]], list[list[str | None]]]:
    """It removes from ``keys`` those that it uses."""
    reader = _SentenceReader(name, keys)
    started = False
    for text in texts:
        reader.feed(text if started else text.lstrip(), False)
        started = started or bool(text.strip())
    if not started:
        raise InputError(f"{name} is empty; expected XML with <sentence> elements")
    reader.feed("", True)
    return reader.sentences, reader.labels


@public("deepnlp.io")
def read_senses(
    source: Source, keys: Source, *, encoding: str = "utf-8"
) -> tuple[list[list[SenseToken]], list[list[str | None]]]:
    """Reads sense-tagged text in the format of Raganato et al. (2017): XML, and a file of keys.

    A token is ``(word, lemma, part of speech)``, and only an instance has a lemma. Its label is
    None, or its WordNet sense keys with spaces between them.
    """
    name, unused = name_of(source), _read_keys(keys, encoding)
    sentences, labels = parse_senses(read_text(source, encoding), name, unused)
    if unused:
        raise InputError(f"{name_of(keys)} has a key for {next(iter(unused))}, which {name} lacks")
    return sentences, labels
