from __future__ import annotations

import json
from typing import Any

import click

from deepnlp import KnowledgeEmbedding, Parser, RoleLabeler, Tagger, TextClassifier
from deepnlp._embedding import Embedding
from deepnlp._language import BaseLanguageModel
from deepnlp.cli._data import READER_OPTIONS, Input
from deepnlp.cli._language.evaluate import evaluate as evaluate_language
from deepnlp.cli._models import PairModel, model_options, open_model, remembered_reader
from deepnlp.cli._options import MODEL, OPTIONAL_FILE
from deepnlp.cli._pairs.evaluate import evaluate as evaluate_pairs
from deepnlp.cli._parsing.evaluate import evaluate as evaluate_parses
from deepnlp.cli._phrases.evaluate import evaluate as evaluate_phrases
from deepnlp.cli._roles.evaluate import evaluate as evaluate_roles
from deepnlp.cli._tagging.evaluate import evaluate as evaluate_tags
from deepnlp.cli._texts.evaluate import evaluate as evaluate_texts
from deepnlp.cli._triples import data as triples
from deepnlp.cli._vectors.evaluate import evaluate as evaluate_vectors


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
        click.Option(["--mistakes"], is_flag=True, help="List everything that is wrong too."),
        click.Option(
            ["--known"],
            metavar="FILE",
            multiple=True,
            help="For a kb, more true triples to leave out of the filtered ranks, such as the "
            "validation data. May be repeated.",
        ),
        *READER_OPTIONS,
        *model_options("bad_spans", "n_threads", "device"),
    ]
)
def evaluate(model_path: str, file: str, as_json: bool, mistakes: bool, **values: Any) -> None:
    """Score a model on labelled data, read as its training data was.

    Word vectors are scored on rated pairs of words, or on analogies, and a language model on plain
    text.
    """
    model = open_model(model_path, values)
    data = Input(file, values, remembered_reader(model))
    if mistakes and isinstance(model, Embedding | BaseLanguageModel | KnowledgeEmbedding):
        raise click.UsageError(f"--mistakes does not apply to a model of the kind {model._kind}")
    if isinstance(model, KnowledgeEmbedding):
        links = model.rank(triples.read(data), known=triples.read_all(values["known"], values))
        print(json.dumps(links.to_dict()) if as_json else links)
        return
    if values["known"]:
        raise click.UsageError("--known is for a model of the kind kb")
    if isinstance(model, BaseLanguageModel):
        print(evaluate_language(model, data, as_json))
        return
    if isinstance(model, Embedding):
        print(evaluate_vectors(model, data, as_json))
        return
    if isinstance(model, Tagger):
        found = evaluate_tags(model, data, mistakes)
    elif isinstance(model, TextClassifier):
        found = evaluate_texts(model, data, mistakes)
    elif isinstance(model, RoleLabeler):
        found = evaluate_roles(model, data, mistakes)
    elif isinstance(model, Parser):
        found = evaluate_parses(model, data, mistakes)
    elif isinstance(model, PairModel):
        found = evaluate_pairs(model, data, mistakes)
    else:
        found = evaluate_phrases(model, data, mistakes)
    if as_json:
        listed = {"mistakes": found.mistakes} if mistakes else {}
        print(json.dumps({**found.report.to_dict(), **found.figures, **listed}, ensure_ascii=False))
        return
    for mistake in found.mistakes:
        print(found.mistake_format.format(**mistake))
    print(f"\n{found.report}" if found.mistakes else found.report)
    if "nodes" in found.figures:
        print("accuracy {node_accuracy:.4f} on all {nodes} labelled nodes".format(**found.figures))
    if "unlabeled_f1" in found.figures:
        print("unlabelled span F1 {unlabeled_f1:.4f}".format(**found.figures))
    if "detected_f1" in found.figures:
        print("span F1 {detected_f1:.4f} with the predicates detected".format(**found.figures))
