"""One tiny model of each kind, as a release saved and pickled it, with what it then predicted.

`python -m tests.support.saved_models` adds those that are missing. A file that is there never
changes: a new format gets a new folder.
"""

import json
import pickle
from pathlib import Path

import numpy as np

import deepnlp
from deepnlp import graph
from tests.support.corpora import (
    clusters,
    facts,
    framed_sentences,
    marked_sentences,
    parsed_sentences,
    review_trees,
    reviews,
    sentence_pairs,
    spelled_sentences,
    tagged_sentences,
    topic_texts,
)
from tests.support.wordnets import SMALL_WORDNET, sense_sentences

FOLDER = Path(__file__).parents[1] / "saved" / "format-1"

WORDS = [["the", "fox", "will", "chase", "the", "bat"], ["Café", "a0", "a1", "good", "7"]]
TEXTS = [" ".join(words) for words in WORDS]
ROWS = np.arange(12, dtype=np.float32).reshape(2, 6) / 12
SMALL = {"dim": 4, "epochs": 3}
STACK = {"hidden": (4, 3), "pretrain_epochs": 1, "epochs": 3}


def vectors():
    return deepnlp.WordVectors(["the", "fox", "good"], np.arange(12).reshape(3, 4) % 5)


def multitask():
    spans = ["B-X", "I-X", "O", "O", "B-X", "I-X"]
    tags = ["DET", "NOUN", "AUX", "VERB", "DET", "NOUN"]
    labels = {"upos": tags, "xpos": tags, "chunks": spans, "names": spans}
    X, _ = sense_sentences(20, 0)
    tasks = {task: (X, len(X) * [own]) for task, own in labels.items()}
    return deepnlp.MultiTaskTagger(dim=4, hidden=8, epochs=40).fit(tasks)


def parser(**options):
    return deepnlp.Parser(**SMALL, **options).fit(parsed_sentences(9, 0)[0])


def annotator():
    X, _ = sense_sentences(20, 0)
    frames = len(X) * [[(3, [(0, 2, "ARG0"), (4, 6, "ARG1")])]]
    roles = deepnlp.RoleLabeler(dim=4, filters=4, hidden=8, epochs=60).fit(X, frames)
    return deepnlp.Annotator(multitask(), roles, parser(hidden=2, layers=1))


def ngram():
    return deepnlp.NgramModel(order=3).fit(*spelled_sentences(9, 0))


def language_model(**options):
    return deepnlp.LanguageModel(**SMALL, **options).fit(*spelled_sentences(9, 0))


def custom():
    model = graph.Model()
    weights = model.weights("W", 6, 2)
    return model.fit(lambda x: graph.tanh(x @ weights), ROWS, epochs=2)


def fit(cls, data, **options):
    return lambda: cls(**options).fit(*data(9, 0))


def probabilities(X):
    return lambda model: model.predict_proba(X)


def tagging(model):
    return [(token.tag, token.confidence) for token in model.annotate(TEXTS[1]).tokens]


def scores(model):
    return model.log_probabilities(TEXTS)


def codes(model):
    return model.transform(ROWS)


def trees(model):
    return list(map(str, model.predict(WORDS)))


# For each file, how it was made and what is compared.
MODELS = {
    "tagger": (
        lambda: deepnlp.Tagger(
            **SMALL, hidden=4, vectors=vectors(), gazetteers=[{"a0 a1"}], clusters={"good": "x"}
        ).fit(*tagged_sentences(9, 0)),
        tagging,
    ),
    "tagger-recurrent": (
        fit(deepnlp.Tagger, tagged_sentences, **SMALL, hidden=4, recurrent=2),
        tagging,
    ),
    "multitask": (multitask, lambda model: model.predict(WORDS)),
    "roles": (
        fit(deepnlp.RoleLabeler, framed_sentences, **SMALL, filters=4, hidden=4),
        lambda model: model.predict(WORDS, [[1], [0]]),
    ),
    "annotator": (annotator, lambda model: model.annotate(TEXTS[0]).to_dict()),
    "classifier": (fit(deepnlp.TextClassifier, reviews), probabilities(TEXTS)),
    "classifier-convolution": (
        fit(deepnlp.TextClassifier, reviews, **SMALL, encoder="convolution", hidden=3),
        probabilities(TEXTS),
    ),
    "vectors": (
        fit(deepnlp.WordEmbedding, topic_texts, **SMALL, subwords=True),
        lambda model: model.transform(TEXTS),
    ),
    "senses": (
        fit(deepnlp.SenseEmbedding, topic_texts, **SMALL),
        lambda model: model.sense_probabilities("a0", TEXTS[1]),
    ),
    "lm": (language_model, scores),
    "lm-tree": (
        lambda: language_model(architecture="feedforward", output="tree", hidden=3),
        scores,
    ),
    "lm-classes": (lambda: language_model(architecture="recurrent", output="classes"), scores),
    "lm-shortlist": (
        lambda: language_model(architecture="log-bilinear", output="shortlist", shortlist=7),
        scores,
    ),
    "ngram": (ngram, scores),
    "interpolated": (
        lambda: deepnlp.InterpolatedModel(models=[ngram(), language_model()]).fit(TEXTS),
        scores,
    ),
    "trees": (
        fit(deepnlp.TreeClassifier, review_trees, **SMALL, cell="matrix-vector"),
        lambda model: model.predict_proba([deepnlp.Tree(None, WORDS[1])]),
    ),
    "rae": (fit(deepnlp.RecursiveAutoencoder, reviews, **SMALL), probabilities(TEXTS)),
    "parser": (lambda: parser(hidden=2, layers=1), trees),
    "parser-recursive": (lambda: parser(method="recursive"), trees),
    "scenes": (
        lambda: deepnlp.SceneParser(**SMALL).fit([deepnlp.Scene(ROWS, [(0, 1)])], [["a", "b"]]),
        lambda model: model.parse([deepnlp.Scene(ROWS, [(0, 1)])])[0].probabilities,
    ),
    "paraphrase": (
        fit(deepnlp.ParaphraseDetector, sentence_pairs, **SMALL, pool=2, pretrain_epochs=1),
        probabilities([tuple(TEXTS)]),
    ),
    "relations": (
        fit(deepnlp.RelationClassifier, marked_sentences, **SMALL, hidden=3, wordnet=SMALL_WORDNET),
        probabilities(["the <e1>fox</e1> has a <e2>key</e2>"]),
    ),
    "mlp": (fit(deepnlp.MLPClassifier, clusters, hidden=4), probabilities(ROWS)),
    "mlp-quantized": (
        lambda: deepnlp.MLPClassifier(hidden=(64, 64)).fit(*clusters(9, 0)).quantize(),
        probabilities(ROWS),
    ),
    "rbm": (lambda: deepnlp.RBM(n_components=3).fit(ROWS), codes),
    "autoencoder": (lambda: deepnlp.Autoencoder(n_components=3).fit(ROWS), codes),
    "sparse-coder": (lambda: deepnlp.SparseCoder(n_components=3, sparsity=0.01).fit(ROWS), codes),
    "dbn": (lambda: deepnlp.DBN(**STACK).fit(ROWS, ["a", "b"]), probabilities(ROWS)),
    "stacked-autoencoder": (
        fit(deepnlp.StackedAutoencoder, clusters, **STACK),
        probabilities(ROWS),
    ),
    "acoustic": (
        lambda: deepnlp.AcousticModel(**STACK, window=3, states=2).fit(
            [np.tile(ROWS, (4, 1)), -np.tile(ROWS, (4, 1))], [["up"], ["down"]]
        ),
        lambda model: model.predict([np.tile(ROWS, (3, 1))]),
    ),
    "kb": (
        fit(deepnlp.KnowledgeEmbedding, facts, **SMALL),
        lambda model: model.complete((model.entities_[0], "is written", None), 3),
    ),
    "kb-structured": (
        fit(deepnlp.KnowledgeEmbedding, facts, **SMALL, energy="structured"),
        lambda model: model.complete((model.entities_[0], "is written", None), 3),
    ),
    "semantics": (
        lambda: deepnlp.SemanticParser(**SMALL, wordnet=SMALL_WORDNET, annotator=annotator()).fit(
            *sense_sentences(20, 0)
        ),
        lambda model: [model.parse(TEXTS[0]), model.answer(("fox", "chase", None))],
    ),
    "graph": (custom, lambda model: model.evaluate(lambda x: x @ model.parameters["W"], ROWS)),
}


def flatten(value):
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in flatten(item)]
    return [value]


def predict(name, model):
    return flatten(MODELS[name][1](model))


def resumable_training(checkpoint):
    model = deepnlp.Tagger(dim=2, hidden=2, epochs=2)
    return model.fit([["Time", "flies"]], [["N", "V"]], checkpoint=checkpoint)


# For each checkpoint of a finished run, the model and its data.
CHECKPOINTS = {
    "mlp": lambda: (deepnlp.MLPClassifier(hidden=2, epochs=2, optimizer="cg"), clusters(9, 0)),
    "dbn": lambda: (deepnlp.DBN(hidden=2, pretrain_epochs=2, pretrain_learning_rate=0.1), [ROWS]),
    "lm": lambda: (deepnlp.LanguageModel(dim=2, epochs=2), spelled_sentences(9, 0)),
    "kb": lambda: (deepnlp.KnowledgeEmbedding(**SMALL), facts(9, 0)),
}


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, (make, _) in MODELS.items():
        if not (FOLDER / f"{name}.json").exists():
            model = make()
            model.save(FOLDER / f"{name}.safetensors")
            (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(model))
            (FOLDER / f"{name}.json").write_text(json.dumps(predict(name, model)) + "\n")
    resumable_training(FOLDER / "tagger.checkpoint")
    for name, make in CHECKPOINTS.items():
        model, data = make()
        model.fit(*data, checkpoint=FOLDER / f"{name}.checkpoint")
