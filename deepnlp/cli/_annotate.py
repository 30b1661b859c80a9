from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, count, groupby
from typing import Any

import click

from deepnlp import InputError, _core
from deepnlp._data.annotated_sentence import LAYERS
from deepnlp._data.annotation import Annotation
from deepnlp._data.views import conllu, page, terminal
from deepnlp._models.annotation.annotator import Annotator, load_annotator
from deepnlp._models.annotation.english import english
from deepnlp.cli import _bulk
from deepnlp.cli._options import derive_options
from deepnlp.io._corpus import Corpus
from deepnlp.io._delimited import Dialect
from deepnlp.io._files import name_of, read_lines
from deepnlp.io._texts import kind_of, parse_texts
from deepnlp.io._wrapping import is_wrapped

# Enough to share among threads, and little enough that the results stay small.
BATCH_CHARACTERS = 1 << 15
READER_OPTIONS = derive_options(Corpus, "text", *Dialect._fields, "encoding")


def _json_line(annotation: Annotation) -> str:
    return json.dumps(annotation.to_dict(), ensure_ascii=False) + "\n"


def _writer(name: str) -> Callable[[Annotation], str]:
    width = shutil.get_terminal_size((100, 0)).columns
    writers: dict[str, Callable[[Annotation], str]] = {
        "text": lambda found: terminal.show(found.sentences, width),
        "jsonl": _json_line,
        "conllu": partial(conllu.write, numbers=count(1)),
        "html": lambda found: page.section(found.sentences),
    }
    return writers[name]


def _paragraphs(batches: Iterable[list[str]]) -> Iterator[list[str]]:
    """Those that each batch of lines completes."""
    unfinished: list[str] = []
    for lines in chain(batches, [[""]]):
        finished = []
        for is_text, run in groupby(lines, key=lambda line: bool(line.strip())):
            if is_text:
                unfinished += run
            elif unfinished:
                finished.append("\n".join(unfinished))
                unfinished = []
        yield finished


def _in_small_batches(batches: Iterable[list[str]]) -> Iterator[list[str]]:
    for texts in batches:
        first = size = 0
        for end, text in enumerate(texts, start=1):
            size += len(text) + 1
            if size >= BATCH_CHARACTERS or end == len(texts):
                yield texts[first:end]
                first, size = end, 0


def _documents(values: dict[str, Any], file: str) -> Iterator[list[str]]:
    source = sys.stdin.buffer if file == "-" else file
    name, rest = name_of(source), read_lines(source, values["encoding"] or "utf-8")
    head = next(rest, [])
    lines, dialect = chain([head], rest), Dialect(*map(values.get, Dialect._fields))
    kind = values["kind"] or kind_of(name, head, values["text"], dialect)
    if head and kind != "text":
        return parse_texts(lines, name, kind, values["text"], None, dialect)
    if values["paragraphs"] is None and is_wrapped(head):
        raise InputError(
            f"the sentences of {name} seem to run across its line ends; give --paragraphs "
            "to read them so, or --lines if each line stands alone"
        )
    return _paragraphs(lines) if values["paragraphs"] else lines


def _results(values: dict[str, Any], annotator: Annotator, file: str) -> Iterator[str]:
    batches = _in_small_batches(_documents(values, file))
    first = next(batches, [])
    write, is_page = _writer(values["output"]), values["output"] == "html"
    yield page.HEAD if is_page else ""
    for texts in chain([first], batches):
        yield "".join(map(write, annotator.annotate(texts, layers=values["layers"])))
    yield page.FOOT if is_page else ""


@click.command(params=[_bulk.FILES, *_bulk.OPTIONS, *READER_OPTIONS])
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "jsonl", "conllu", "html"]),
    default="text",
    help="By default, a table for each sentence. jsonl has offsets and confidences.",
)
@click.option(
    "--layers",
    metavar="A,B,...",
    default=",".join(LAYERS),
    help=f"Any of {', '.join(LAYERS)}; by default all. The last two take most of the time.",
)
@click.option(
    "--paragraphs/--lines",
    default=None,
    help="A document ends at a blank line, as in wrapped text, or by default at each line's end.",
)
@click.option(
    "--input",
    "kind",
    type=click.Choice(["text", "json", "table"]),
    help="By default the file's name and first lines decide.",
)
@click.option("--model", metavar="PATH", help="An Annotator in place of the English one.")
@click.option("--n-threads", type=int, help="By default, the cores that the process may use.")
@click.option("--device", default="cpu", help='"cpu", or "cuda" for an NVIDIA GPU.')
def annotate(model: str | None, **values: Any) -> None:
    """Find tags, chunks, names, roles and trees in English text, as it arrives."""
    annotator = english() if model is None else load_annotator(model)
    annotator.n_threads, annotator.device = values["n_threads"], values["device"]
    layers = [name.strip() for name in values["layers"].split(",") if name.strip()]
    annotator.annotate([], layers=layers)  # A wrong option is reported before any input is awaited.
    _bulk.write_results(partial(_results, {**values, "layers": layers}), annotator, values)
