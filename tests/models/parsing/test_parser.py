import json
import random
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import deepnlp
from deepnlp import DataWarning, InputError, Parser, Tree, TreeClassifier, io, metrics
from tests.support.commands import run
from tests.support.corpora import SAMPLE, made_up_word, parsed_sentences, random_tree

SMALL = {"span": {"dim": 24, "hidden": 24, "layers": 1}, "recursive": {"dim": 24}}
TRIPS = SAMPLE / "trips.trees"


def small(method="span", **options):
    return Parser(method=method, **{**SMALL[method], **options})


def trees(*lines):
    return [Tree.fromstring(line) for line in lines]


@pytest.fixture(scope="module", params=list(SMALL))
def parser(request):
    return small(request.param, max_length=30).fit(parsed_sentences(150, 0)[0])


@pytest.mark.parametrize(
    "options",
    [
        {"method": "span", "layers": 2},
        {"method": "recursive", "search": "greedy"},
        {"method": "recursive", "context": False},
        {"method": "recursive", "beam": 4},
    ],
    ids=str,
)
def test_every_search_learns_a_grammar(options):
    model = small(**options).fit(parsed_sentences(150, 0)[0])
    assert model.score(parsed_sentences(99, 1)[0]) > 0.95


def test_texts_tokens_and_trees_give_the_same_parse(parser):
    gold, texts = parsed_sentences(50, 1)
    assert parser.predict(texts) == parser.predict(map(str.split, texts)) == parser.predict(gold)
    assert parser.predict(gold) == gold
    assert parser.classes_.tolist() == ["NP", "PP", "S", "VP"]


def test_any_words_come_back_as_they_were(parser):
    rng = random.Random(0)
    sentences = [[made_up_word(rng) for _ in range(length)] for length in range(31)]
    sentences.append(["(", "a b", ")", "日本", "-NONE-", "@S"])
    assert [tree.leaves() for tree in parser.predict(sentences)] == sentences
    assert parser.predict([""]) == trees("(TOP)")


def test_a_sentence_too_long_for_the_chart_is_flagged_and_the_batch_goes_on(parser):
    gold, texts = parsed_sentences(2, 1)
    long = ["the", "dog"] * 5000
    first, middle, last = parser.parse([texts[0], long, texts[1]])
    assert (first, last) == ((gold[0], False), (gold[1], False))
    assert middle.fell_back and middle.tree.leaves() == long
    with pytest.warns(DataWarning, match=r"1 of 2 sentences .* max_length \(30 words\)"):
        parser.predict([long[:30], long[:31]])


@pytest.mark.parametrize("method", list(SMALL))
@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("(ROOT (S (VP (V go))))", None),
        ("(S (A a) (B b) (C c) (NP (D d) (E e) (F f)))", None),
        ("(S (NP (NP (N it))) (VP (S (VP (V go) (R on)))))", None),
        ("(S (NP the dog) (VP runs fast))", None),
        (
            "( (S (NP-SBJ-1 (-NONE- *)) (VP=2 (V go) (NP-TMP (N now)))))",
            "(S (VP (V go) (NP (N now))))",
        ),
        ("(S (A a) (@S (B b) (C c)))", "(S (A a) (B b) (C c))"),
    ],
)
def test_a_treebanks_conventions_are_learned_and_restored(method, given, wanted):
    model = small(method).fit(trees(given) * 20)
    assert model.predict(trees(given)) == trees(wanted or given)
    assert model.score(trees(given)) == 1


def test_validation_keeps_the_best_epoch():
    rng = random.Random(0)
    train, dev = parsed_sentences(40, 0)[0], parsed_sentences(100, 1)[0]
    noise = [random_tree(tree.leaves(), rng, ["NP", "VP"]) for tree in train * 2]
    model = small(epochs=200, patience=3, learning_rate=0.02).fit(train + noise, validation=dev)
    scores = [epoch["score"] for epoch in model.history_]
    assert len(scores) < 200
    assert model.score(dev) == pytest.approx(max(scores)) == pytest.approx(scores[-4])


def test_phrases_of_one_kind_are_near_each_other():
    model = small("recursive", context=False).fit(parsed_sentences(150, 0)[0])
    ranked = model.rank_paraphrases("the dog", ["sees a cat", ["a", "cat"], "the dog"])
    assert [phrase.text for phrase in ranked] == ["the dog", "a cat", "sees a cat"]
    vectors = model.transform(["the dog", "a cat"])
    assert ranked[1].score == pytest.approx(np.linalg.norm(vectors[0] - vectors[1]), abs=1e-5)
    nearest = model.nearest_phrases("in the park", parsed_sentences(50, 1)[1], k=5)
    assert all(phrase.text.split()[0] in ("in", "near") for phrase in nearest)


def test_vectors_carry_over_to_unseen_words():
    known = {"dog": 0, "cat": 0, "park": 0, "wolf": 0, "sees": 1, "likes": 1, "bites": 1}
    vectors = deepnlp.WordVectors(list(known), np.eye(2)[list(known.values())])
    lines = [
        f"(S (NP (N {word})))" if kind == 0 else f"(S (VP (V {word})))"
        for word, kind in known.items()
    ]
    seen = [line for line in lines if "wolf" not in line and "bites" not in line]
    model = small(vectors=vectors, feature_dropout=50).fit(trees(*seen) * 10)
    assert model.predict(["wolf", "bites"]) == trees(lines[3], lines[6])


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, ["the dog runs"], "example 0 is a str, not a deepnlp.Tree"),
        ({}, trees("(_ (N dogs) (V run))"), "nothing to learn"),
        ({"beam": 2}, trees("(S a b)"), "beam does not apply"),
        ({"method": "recursive", "layers": 2}, trees("(S a b)"), "layers does not apply"),
        ({"max_length": 5000}, trees("(S a b)"), "max_length must be an integer from 1 to 1000"),
    ],
)
def test_misuse_is_named(options, X, message):
    with pytest.raises(InputError, match=message):
        Parser(**options).fit(X)


@pytest.mark.parametrize(
    ("gold", "predicted", "labeled", "unlabeled"),
    [
        # Punctuation is left out before the spans are compared.
        ("(S (NP (N a)) (, ,) (V b))", "(S (NP (N a) (, ,)) (V b))", (2, 2, 2), (2, 2, 2)),
        ("(S (V a) (X (. .)))", "(S (V a) (. .))", (1, 1, 1), (1, 1, 1)),
        ("(VP (V a) (PRT (R b)))", "(VP (V a) (ADVP (R b)))", (2, 2, 2), (2, 2, 2)),
        # Each bracket of a chain is matched once.
        ("(NP (NP (N a) (N b)))", "(NP (N a) (N b))", (1, 1, 2), (1, 1, 2)),
        ("(TOP (S (NP-SBJ (N a)) (V b)))", "(S (VP (N a)) (V b))", (1, 2, 2), (2, 2, 2)),
        ("(S (NP (-NONE- *)) (V a) (V b))", "(S (X (V a)) (V b))", (1, 2, 1), (1, 2, 1)),
    ],
)
def test_brackets_are_counted_by_evalbs_rules(gold, predicted, labeled, unlabeled):
    pair = trees(gold), trees(predicted)
    assert metrics.bracket_report(*pair).total == metrics.Scores(*labeled)
    assert metrics.bracket_report(*pair, labeled=False).total == metrics.Scores(*unlabeled)


def test_trees_of_different_sentences_are_not_scored():
    with pytest.raises(InputError, match="the word 'b' where the predicted one has 'c'"):
        metrics.bracket_report(trees("(S a b)"), trees("(S a c)"))
    with pytest.raises(InputError, match="1 gold trees but 0 predictions"):
        metrics.bracket_report(trees("(S a b)"), [])


def test_a_tree_classifier_reads_texts_as_their_parses_and_keeps_its_parser(parser):
    gold, texts = parsed_sentences(60, 2)
    y = [text.split()[-1] for text in texts]
    options = {"cell": "plain", "epochs": 3}
    on_trees = TreeClassifier(**options).fit(parser.predict(texts), y, validation=(gold, y))
    on_texts = TreeClassifier(**options, parser=parser).fit(texts, y, validation=(texts, y))
    assert on_texts.history_ == on_trees.history_

    loaded = deepnlp.load(on_texts.to_bytes())
    mixed = [texts[0], gold[1], texts[2].split(), ""]
    wanted = on_trees.predict_proba([*parser.predict(texts[:3]), Tree(None, [])])
    np.testing.assert_array_equal(loaded.predict_proba(mixed), wanted)
    assert loaded.to_bytes() == on_texts.to_bytes()
    assert loaded.partial_fit(texts, y).quantize().annotate(texts[0]).leaves() == texts[0].split()
    assert len(cross_val_score(on_texts, texts, y, cv=2, error_score="raise")) == 2


def test_only_a_trained_parser_serves(tmp_path, trip_tagger):
    trip_tagger.save(tmp_path / "tagger")
    for given, message in [
        (Parser(), "not trained"),
        (tmp_path / "tagger", "not a parser"),
        (3, "not int"),
    ]:
        with pytest.raises(deepnlp.DeepNLPError, match=message):
            TreeClassifier(parser=given).fit(["a b"], ["x"])


def test_the_command_line_trains_a_tree_classifier_on_texts(parser, tmp_path):
    parser.save(tmp_path / "parser")
    messages, path = SAMPLE / "messages.csv", tmp_path / "trees"
    run("train", "trees", messages, "--parser", tmp_path / "parser", "-o", path)
    (tmp_path / "parser").unlink()
    assert "accuracy 1.0000" in run("evaluate", path, messages)[0]
    assert run("predict", path, messages)[0].split() == io.read_labeled(messages)[1]


def test_the_command_line(tmp_path):
    path, options = tmp_path / "parser", ["--hidden", 24, "--dim", 24, "--max-length", 20]
    _, err = run("train", "parser", TRIPS, "--learning-rate", 0.01, "-o", path, *options)
    assert "labels of phrases from 60 trees" in err
    model, gold = deepnlp.load(path), io.read_trees(TRIPS)
    assert trees(*run("predict", path, TRIPS)[0].splitlines()) == model.predict(gold)

    out, _ = run("predict", path, "--format", "jsonl", stdin="Fly to York.\n\n" + "to " * 21)
    records = list(map(json.loads, out.splitlines()))
    assert [record["fell_back"] for record in records] == [False, False, True]
    assert trees(records[0]["tree"]) == model.predict(["Fly to York."])

    wrong = f"{gold[0]}\n(TOP (X (VB Fly) (IN to)) (NNP York))\n"
    report = json.loads(run("evaluate", path, "--json", "--mistakes", stdin=wrong)[0])
    assert report["score"] == model.score(trees(*wrong.splitlines())) <= report["unlabeled_f1"] < 1
    assert [mistake["where"][-6:] for mistake in report["mistakes"]] == ["line 2"]

    picture = ElementTree.fromstring(run("plot", path, "-", stdin="Fly to York.\n")[0])
    assert {"VP", "York"} <= set(picture.itertext())
    assert "span F1 over 2 folds" in run("train", "parser", TRIPS, "--folds", 2, *options)[0]


@pytest.mark.parametrize("words", [4097, 9000])
def test_a_very_long_sentence_is_parsed_in_pieces(words):
    parser = small(epochs=5).fit(parsed_sentences(100, 0)[0])
    tokens = (["the", "dog", "sees", "a", "cat"] * 2000)[:words]
    _, (tree, fell_back), after = parser.parse(["a dog", tokens, "the cat sees a dog"])
    assert fell_back and tree.leaves() == tokens
    assert str(tree).startswith(str(parser.parse([tokens[:4096]])[0].tree)[:-1])
    assert after == parser.parse(["the cat sees a dog"])[0]


def test_what_only_looks_like_trees_or_sentences_is_not_misread(tmp_path):
    parser = small(epochs=1).fit(parsed_sentences(10, 0)[0])
    parser.save(tmp_path / "model")
    record = run("predict", tmp_path / "model", "--format", "jsonl", stdin="(see below)\n")[0]
    assert json.loads(record)["text"] == "(see below)"
    with pytest.raises(InputError, match="choose a column"):
        parser.predict(pd.DataFrame({"id": ["1", "2"], "text": ["a dog", "a cat"]}))
    with pytest.raises(InputError, match="list of trees"):
        metrics.bracket_report(*trees("(S (N a))", "(S (N a))"))
