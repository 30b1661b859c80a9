"""Invisible format characters: they change no word's features, unless they change the word."""

import random

import numpy as np
import pytest

import deepnlp
from deepnlp import NgramModel, Tagger, TextClassifier, WordEmbedding, WordVectors, tokenize

IDLE = [*"\u00ad\u061c\u200e\u200f\u202a\u202e\u2060\u2063\u2066\u2069\ufeff\U000e0001"]
SHAPING = [*"\u200c\u200d\u034f\ufe0f\U000e0067"]
TEXTS = ["warm soup", "cold soup", "Warm tea", "cold tea"] * 3
WORDS = [text.split() for text in TEXTS]


def everywhere(text, character):
    return [text[:at] + character + text[at:] for at in range(len(text) + 1)]


@pytest.fixture(scope="module")
def readers():
    """For each kind of model, what it makes of a text or a list of tokens."""
    tagger = Tagger(epochs=2, min_count=1).fit(WORDS, [["A", "N"], ["B", "N"]] * 6)
    classifier = TextClassifier(epochs=2).fit(TEXTS, ["a", "b"] * 6)
    folding, cased = (WordEmbedding(dim=4, lowercase=flag).fit(TEXTS) for flag in (True, False))
    ngrams = NgramModel(order=2).fit(TEXTS)
    return [
        lambda text: [token.confidence for token in tagger.annotate([text])[0].tokens],
        lambda text: classifier.predict_proba([text]).tolist(),
        lambda text: folding.transform([text]).tolist(),
        lambda text: cased.transform([text]).tolist(),
        lambda text: ngrams.score([text]),
    ]


@pytest.mark.parametrize("character", IDLE + SHAPING, ids=ascii)
def test_every_model_reads_the_word_without_it(readers, character):
    for read in readers:
        for text in everywhere("Warm soup", character):
            assert read(text) == read(text.split(" ")) == read("Warm soup")


def test_a_zero_width_space_parts_words_unless_they_come_as_one_token(readers):
    for read in readers[:4]:
        assert read("warm\u200bsoup") == read(["wa\u200brm", "soup"]) == read("warm soup")


@pytest.mark.parametrize("model", [NgramModel(order=2), WordEmbedding(dim=4, lowercase=False)])
def test_training_learns_one_word(model):
    marked = [[f"{first[:2]}\u00ad{first[2:]}", second] for first, second in WORDS]
    expected = model.fit(WORDS + WORDS).to_bytes()
    assert model.fit(marked + WORDS).to_bytes() == expected


def test_vectors_find_the_word_in_its_own_case():
    vectors = WordVectors(["paris", "Paris"], np.eye(2))
    assert vectors["Pa\u00adris"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("word", "other"),
    [("می\u200cروم", "میروم"), ("क्\u200dष", "क्ष"), ("👩\u200d🚀", "👩🚀"), ("❤\ufe0f", "❤")],
)
def test_those_that_change_a_word_stay(word, other):
    assert tokenize(word) == [[word]]
    assert {word, other} <= set(NgramModel(order=1).fit([[word, other]]).words_)
    model = TextClassifier(epochs=5).fit([[word], [other]] * 5, ["with", "without"] * 5)
    assert list(model.predict([[word], [other]])) == ["with", "without"]


def test_tokens_and_sentences_are_the_same_and_point_into_the_original():
    text = 'Dr. Lee didn\'t take 10mg (see p. 4). "Why?" Tom asked.\n- a café\n- www.a.b/c'
    rng = random.Random(0)
    for _ in range(200):
        noisy = "".join(char + rng.choice(IDLE) * (rng.random() < 0.2) for char in text)
        found = deepnlp.annotate(noisy, layers=[])
        assert all(word.text == noisy[word.start : word.end] for word in found.tokens)
        without = dict.fromkeys(map(ord, IDLE))
        words = [[word.text.translate(without) for word in own.tokens] for own in found.sentences]
        assert words == tokenize(text)
