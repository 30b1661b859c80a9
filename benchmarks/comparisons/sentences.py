"""How well and how fast text is split into sentences and tokens."""

import ast
import os
import tarfile
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.comparisons.raw_text import Analysis, Treebank
from benchmarks.measure import data_file, print_table, seconds
from deepnlp import FileError, datasets, tokenize

WRAP_COLUMNS = 72


def _analysis(texts: list[str]) -> Analysis:
    found: Analysis = defaultdict(set)
    end = 0
    for sentence in (sentence for text in texts for sentence in tokenize(text)):
        first = end
        for token in sentence:
            found["tokens"].add((end, end + len(token), None))
            end += len(token)
        found["sentences"].add((first, end, None))
    return found


def _tokenize_all(texts: list[str]) -> None:
    for text in texts:
        tokenize(text)


def _row(name: str, path: Path) -> list[str]:
    gold = Treebank(path)
    wrap = partial(textwrap.fill, width=WRAP_COLUMNS, break_long_words=False)
    scores = gold.score(_analysis(gold.paragraphs))
    wrapped = gold.score(
        _analysis([wrap(text, break_on_hyphens=False) for text in gold.paragraphs])
    )
    taken = min(seconds(partial(_tokenize_all, gold.paragraphs)) for _ in range(50))
    shown = [f"{f1:.2f}" for f1 in (scores["tokens"], scores["sentences"], wrapped["sentences"])]
    return [name, *shown, f"{gold.token_count / taken:,.0f}"]


def _golden_rules() -> list[tuple[str, list[str]]]:
    """Each text with its sentences. The file that holds them is parsed, and never run."""
    source = Path(os.environ.get("PYSBD_SOURCE", ""))
    if not source.is_file():
        raise FileError("it needs pySBD's source, pysbd-0.3.3.tar.gz, at the path in PYSBD_SOURCE")
    with tarfile.open(source) as archive:
        (name,) = (name for name in archive.getnames() if name.endswith("english_golden_rules.py"))
        file = archive.extractfile(name)
        assert file is not None
        (statement,) = ast.parse(file.read()).body
    assert isinstance(statement, ast.Assign)
    return list(ast.literal_eval(statement.value))


def _is_split_so(text: str, sentences: list[str]) -> bool:
    return list(map("".join, tokenize(text))) == ["".join(own.split()) for own in sentences]


def compare() -> None:
    def rows() -> Iterator[list[str]]:
        yield _row("UD-EWT", datasets.paths("ud-ewt", "dev")[0])
        yield _row("GUM", data_file("gum/gum-dev.conllu.xz"))

    print_table(
        "From the raw paragraphs of the development sets",
        ["Text", "Tokens, F1", "Sentences, F1", f"Wrapped at {WRAP_COLUMNS} columns", "Tokens/s"],
        rows(),
    )
    rules = _golden_rules()
    failed = [number for number, rule in enumerate(rules, start=1) if not _is_split_so(*rule)]
    print(f"\nEnglish Golden Rules: {len(rules) - len(failed)} of {len(rules)}; failed: {failed}")
