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

from deepnlp import _core
from deepnlp._annotation import Annotation
from deepnlp._annotator import LAYERS, Annotator, english
from deepnlp._views import conllu, page, terminal
from deepnlp.cli import _bulk
from deepnlp.io._files import read_lines

# Enough to share among threads, and little enough that the results stay small.
BATCH_CHARACTERS = 1 << 15


def _json_line(annotation: Annotation) -> str:
    return json.dumps(annotation.to_dict(), ensure_ascii=False) + "\n"


def _writer(name: str) -> Callable[[Annotation], str]:
    writers: dict[str, Callable[[Annotation], str]] = {
        "text": partial(terminal.show, width=shutil.get_terminal_size((100, 0)).columns),
        "jsonl": _json_line,
        "conllu": partial(conllu.write, numbers=count(1)),
        "html": page.section,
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


def _results(values: dict[str, Any], annotator: Annotator, file: str) -> Iterator[str]:
    lines = read_lines(sys.stdin.buffer if file == "-" else file, values["encoding"])
    batches = _in_small_batches(_paragraphs(lines) if values["paragraphs"] else lines)
    first = next(batches, [])
    write, is_page = _writer(values["output"]), values["output"] == "html"
    yield page.HEAD if is_page else ""
    for texts in chain([first], batches):
        yield "".join(map(write, annotator.annotate(texts, layers=values["layers"])))
    yield page.FOOT if is_page else ""


@click.command(params=[_bulk.FILES, *_bulk.OPTIONS])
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
    "--paragraphs",
    is_flag=True,
    help="For wrapped text: a document ends at a blank line. By default each line is one.",
)
@click.option("--model", metavar="PATH", help="An Annotator in place of the English one.")
@click.option("--encoding", default="utf-8", help="Of the file's text.")
@click.option("--n-threads", type=int, help="By default, the cores that the process may use.")
@click.option("--device", default="cpu", help='"cpu", or "cuda" for an NVIDIA GPU.')
def annotate(model: str | None, **values: Any) -> None:
    """Find tags, chunks, names, roles and trees in English text, as it arrives."""
    if model is None:
        annotator = english()
    else:
        annotator = Annotator._from_native(_core.load_file(os.fsencode(model)), model)
    annotator.n_threads, annotator.device = values["n_threads"], values["device"]
    layers = [name.strip() for name in values["layers"].split(",") if name.strip()]
    annotator.annotate([], layers=layers)  # A wrong option is reported before any input is awaited.
    _bulk.write_results(partial(_results, {**values, "layers": layers}), annotator, values)
