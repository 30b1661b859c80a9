"""Clauses, word senses and questions."""

from io import StringIO

import numpy as np
import pytest

import deepnlp
from deepnlp import InputError, SemanticParser, WordVectors, io
from tests.support.oracles import saved_keys, saved_tensors
from tests.support.wordnets import SMALL_WORDNET, sense_sentences, with_tags

ANIMAL, TOOL = "bat%1:05:00::", "bat%1:06:00::"
XML = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus><text id="d"><sentence id="d.0">
<wf lemma="at&amp;t" pos="NOUN">AT&amp;T</wf>
<instance id="d.0.0" lemma="sea_cow" pos="NOUN">sea cows</instance>
</sentence></text></corpus>
"""


@pytest.fixture(scope="module")
def model():
    return SemanticParser(wordnet=SMALL_WORDNET).fit(*sense_sentences(200, 0))


def test_a_text_becomes_clauses_of_synsets(model):
    text = "The fox chased the bats. The mice were repaired by Maria."
    first, second = model.parse(text)
    assert str(first) == "(fox.n.01, chase.v.01, bat.n.01)"
    assert first.object[:4] == ("bats", 4, ANIMAL, "bat.n.01")
    assert second.subject == deepnlp.Meaning("Maria", 11) and second.object.word == "mice"
    assert model.parse(["", text, "Hello."]) == [[], [first, second], []]
    assert model.parse([text.replace(".", " .").split()[:6]]) == [[first]]


def test_questions_are_answered_by_ranking(model):
    assert model.answer((None, "chases", "bat"), 1)[0].name == "fox"
    assert model.answer(("awl.n.01", None, "bat"), 1)[0].name == "repair"
    assert {name for name, _ in model.answer(("cat", "fed", None), 2)} == {"bat", "mouse"}
    for question, message in [
        (("cat", None, None), "one empty slot"),
        (("unicorn", "feed", None), "unicorn"),
        ("cat", "expected"),
    ]:
        with pytest.raises(InputError, match=message):
            model.answer(question)


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_word_gets_the_sense_that_enumeration_finds(seed):
    """Each of its contexts is `nothing`, except its form. The table is as sense_terms.h has it."""
    model = SemanticParser(wordnet=SMALL_WORDNET, energy="matching-linear", random_state=seed)
    w = saved_tensors(model.fit(*sense_sentences(20, seed)))
    table, fixed = w["entities"], 7
    topics, parents = w["synset_topics"], w["synset_parents"]
    words = saved_keys(w, "words")
    form = table[len(table) - len(words) + words.index(b"bat")]

    def score(rank, key):
        sense = model.senses_.index(key)
        synset = w["sense_synsets"][sense]
        rows = fixed + np.array([synset, parents[synset], len(topics) + topics[synset]])
        total = np.log(w["sense_counts"][sense] + 2 / rank)
        for relation, context in enumerate([*5 * [table[6]], form]):
            left, right = (
                x @ w[f"{end}.entity"]
                + table[relation] @ w[f"{end}.relation"]
                + w[f"{end}.bias"][0]
                for end, x in [("left", table[rows].mean(0)), ("right", context)]
            )
            total += left @ right
        return total

    best = max([(1, ANIMAL), (2, TOOL)], key=lambda pair: score(*pair))[1]
    assert model.predict([[("bat", "", "NOUN")]]) == [[best]]


def test_wordnets_own_examples_are_learned():
    model = SemanticParser(wordnet=SMALL_WORDNET).fit([["Hello"]], None)
    found = model.predict([["a", "wooden", "bat"], ["a", "furry", "bat"]])
    assert [keys[-1] for keys in found] == [TOOL, ANIMAL]


def test_tags_must_be_universal_ones(model):
    with pytest.raises(InputError, match="'NN' is not a universal"):
        model.predict([[("fox", "", "NN")]])


def test_validation_gives_the_f1_of_the_weights_that_are_kept():
    X, y = sense_sentences(50, 1)
    held_out = X, [*y[:40], *10 * [[*5 * [None], "cat%1:05:00::"]]]
    model = SemanticParser(wordnet=SMALL_WORDNET).fit(*sense_sentences(60, 0), validation=held_out)
    assert model.score(*held_out) == max(epoch["score"] for epoch in model.history_) == 0.8


def test_a_heavy_prior_gives_the_commonest_sense():
    X, _ = sense_sentences(30, 0)
    y = [[*5 * [None], TOOL if at % 3 else ANIMAL] for at in range(30)]
    model = SemanticParser(wordnet=SMALL_WORDNET, prior=1000).fit(with_tags(X), y)
    tokens = [("bats", "", "NOUN"), ("mice", "", "NOUN"), ("x", "feed", "VERB"), ("the", "", "DET")]
    assert model.predict([tokens]) == [[TOOL, "mouse%1:05:00::", "feed%2:30:00::", None]]
    assert model.score([tokens], [[f"{ANIMAL} {TOOL}", TOOL, None, TOOL]]) == 2 * 1 / (2 + 3)


def test_plain_sentences_and_vectors_serve_too():
    X, _ = sense_sentences(100, 0)
    vectors = WordVectors(["fox", "cat"], np.eye(2, 16))
    model = SemanticParser(wordnet=SMALL_WORDNET, vectors=vectors).fit(X, None)
    assert model.settings_["dim"] == 16
    assert model.answer((None, "feed", "bat"), 1)[0].name == "cat"


def test_training_continues_without_wordnet(model, tmp_path):
    loaded = deepnlp.load(model.to_bytes()).set_params(wordnet=tmp_path / "gone")
    X = 30 * [["the", "fox", "will", "swing", "the", "bat"]]
    assert loaded.partial_fit(X, 30 * [[*5 * [None], TOOL]]).predict(X)[0][-1] == TOOL
    with pytest.raises(FileNotFoundError, match="WordNet"):
        loaded.fit(X, None)


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["dog%1:05:00::"], "no sense key dog"), ([None, None], "list of 1"), ([3], "neither")],
)
def test_bad_labels_are_named(model, labels, message):
    with pytest.raises(InputError, match=message):
        SemanticParser(wordnet=SMALL_WORDNET).fit([["bat"]], [labels])


def test_the_reader_joins_the_xml_and_the_keys():
    X, y = io.read_senses(StringIO("\n" + XML), StringIO("d.0.0 a%1:05:00::\nd.0.0 b%1:05:00::"))
    assert X == [[("AT&T", "", "NOUN"), ("sea cows", "sea_cow", "NOUN")]]
    assert y == [[None, "a%1:05:00:: b%1:05:00::"]]


@pytest.mark.parametrize(
    ("xml", "keys", "message"),
    [
        (XML[:-12], "d.0.0 a%1", "line 5: expected XML"),
        (XML, "d.0.1 a%1", "key for d.0.1"),
        (XML, XML, "line 1: expected an instance's id"),
        ("", "d.0.0 a%1", "empty"),
        (XML.replace(' pos="NOUN"', ""), "d.0.0 a%1", "line 3: a <wf>"),
    ],
)
def test_a_bad_file_is_named(xml, keys, message):
    with pytest.raises(InputError, match=message):
        io.read_senses(StringIO(xml), StringIO(keys))
