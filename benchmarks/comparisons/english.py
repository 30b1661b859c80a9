"""The bundled pipeline: its scores, and its speed and size beside spaCy's en_core_web_sm."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any, Final

import threadpoolctl

import deepnlp
from benchmarks.comparisons.raw_text import Analysis, Gold, analysis_of_ours, analysis_of_spacy
from benchmarks.comparisons.roles import role_scores
from benchmarks.measure import best_in_turns, print_table, repeat_lines, run_measured, seconds
from deepnlp import datasets

FAST_LAYERS: Final = ("tags", "chunks", "names")
TASKS = {
    "upos": ("Universal tags, accuracy", "ud-ewt", {"tag": "upos"}),
    "xpos": ("Penn tags, accuracy", "ud-ewt", {"tag": "xpos"}),
    "chunks": ("Chunks, F1", "ewt-chunks", {}),
    "names": ("Names, F1", "uner-ewt", {}),
}
SPACY_UNUSED = ["parser", "lemmatizer", "senter"]
SPACY_HELLO = """
import spacy, sys
document = spacy.load("en_core_web_sm", exclude=sys.argv[1:])(sys.stdin.read())
print([token.tag_ for token in document], document.ents)
"""
OUR_COMMAND = [sys.executable, "-m", "deepnlp", "annotate"]


def compare_accuracy() -> None:
    def rows() -> Iterator[list[str]]:
        english, gold = deepnlp.english(), Gold("test")
        found = gold.score(analysis_of_ours(english.annotate(gold.paragraphs, layers=[])))
        yield ["Tokens, F1", f"{found['tokens']:.2f}"]
        yield ["Sentences, F1", f"{found['sentences']:.2f}"]
        for task, (title, name, options) in TASKS.items():
            score = english.tagger.score({task: datasets.load(name, "test", **options)})[task]
            yield [title, f"{100 * score:.2f}"]
        for title, shown in role_scores(english.roles).items():
            yield [f"Roles, {title}", shown]
        brackets = english.parser.score(datasets.load("ewt-trees", "test"))
        yield ["Trees, labelled F1", f"{100 * brackets:.2f}"]

    size = os.path.getsize(deepnlp.get_english_model())
    print_table(f"The English pipeline, {size / 1e6:.1f} MB, on the test sets", ["", ""], rows())


def _load_spacy() -> Any:
    import spacy

    if not spacy.util.is_package("en_core_web_sm"):
        raise deepnlp.FileError("it needs spaCy's model en_core_web_sm")
    return spacy.load("en_core_web_sm", exclude=SPACY_UNUSED)


def compare_speed() -> None:
    gold, other_text = Gold("test"), Gold("dev").paragraphs

    def ours(layers: Any, is_warm: bool) -> float:
        english = deepnlp.load(deepnlp.get_english_model())
        english.n_threads = 1
        english.annotate(other_text if is_warm else [], layers=layers)
        return seconds(partial(english.annotate, gold.paragraphs, layers=layers))

    def theirs() -> float:
        pipeline = _load_spacy()
        list(pipeline.pipe(other_text[:100]))
        return seconds(lambda: list(pipeline.pipe(gold.paragraphs, batch_size=64)))

    def best_of_three(is_warm: bool) -> float:
        return min(ours(FAST_LAYERS, is_warm) for _ in range(3))

    def row(name: str, found: Analysis, taken: float) -> list[str]:
        scores = gold.score(found)
        shown = [f"{scores[layer]:.1f}" for layer in ("tokens", "upos", "xpos", "names")]
        return [name, *shown, f"{gold.token_count / taken:,.0f}", f"{spacy_time / taken:.1f}x"]

    everything = (*FAST_LAYERS, "roles", "trees")
    trials = [partial(best_of_three, True), partial(best_of_three, False)]
    with threadpoolctl.threadpool_limits(1):
        spacy_time, warm, cold, full = best_in_turns(
            [theirs, *trials, partial(ours, everything, True)], rounds=3
        )
        by_spacy = analysis_of_spacy(_load_spacy().pipe(gold.paragraphs))
    by_us = analysis_of_ours(deepnlp.annotate(gold.paragraphs, layers=FAST_LAYERS))
    print_table(
        "From the raw text of UD-EWT's test set, on one thread",
        ["System", "Tokens", "UPOS", "Penn tags", "Names", "Tokens/s", "Against spaCy"],
        [
            row("spaCy: tags and names", by_spacy, spacy_time),
            row("deepnlp: tags, chunks and names, after other text", by_us, warm),
            row("The same, just loaded", by_us, cold),
            row("With roles and trees too", by_us, full),
        ],
    )


def compare_start() -> None:
    """spaCy imports PyTorch if that is installed, so run this where it is not."""

    def rows(title: str, our_options: list[str], excluded: list[str]) -> Iterator[list[str]]:
        commands = [[sys.executable, "-c", SPACY_HELLO, *excluded], [*OUR_COMMAND, *our_options]]
        runs = [[run_measured(command, [b"Hello.\n"]) for command in commands] for _ in range(7)]
        (their_time, their_peak), (taken, peak) = (min(own) for own in zip(*runs, strict=True))
        yield [f"spaCy, {title}", f"{their_time:.2f}", f"{their_peak:.0f}"]
        shares = f"{taken:.2f} ({taken / their_time:.0%})", f"{peak:.0f} ({peak / their_peak:.0%})"
        yield [f"deepnlp, {title}", *shares]

    _load_spacy()
    fast = rows("tags and names", ["--layers", ",".join(FAST_LAYERS)], SPACY_UNUSED)
    print_table(
        'Annotating "Hello." in a new process',
        ["Pipeline", "Seconds", "Peak memory, MB"],
        [*rows("whole", [], []), *fast],
    )


def compare_stream() -> None:
    def row(layers: str, megabytes: int) -> list[str]:
        command = [*OUR_COMMAND, "--format", "conllu", "--layers", layers]
        taken, peak = run_measured(
            command, repeat_lines(datasets.paths("wikipedia")[0], megabytes * 1e6)
        )
        return [layers, f"{megabytes:,}", f"{taken:.0f}", f"{peak:.0f}"]

    fast, everything = ",".join(FAST_LAYERS), ",".join([*FAST_LAYERS, "roles", "trees"])
    runs = [(fast, 10), (fast, 1000), (everything, 1), (everything, 10)]
    print_table(
        "Wikipedia, repeated, through `deepnlp annotate --format conllu`",
        ["Layers", "Input, MB", "Seconds", "Peak memory, MB"],
        (row(*run) for run in runs),
    )
