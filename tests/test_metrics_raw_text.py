"""Scores of tags and spans whose words a model had to find."""

import random

import pytest

from deepnlp import InputError, WrittenSentence, metrics
from deepnlp.metrics import Scores
from deepnlp.metrics._raw_text import score_from_raw_text, spans_in


def written(words, text, **options):
    return WrittenSentence(words.split(), text, **options)


def score(gold, predicted, spans):
    """Each side has pairs of a sentence and its tags, in one string."""

    def lists(pairs):
        return [sentence for sentence, _ in pairs], [tags.split() for _, tags in pairs]

    return score_from_raw_text(*lists(gold), lambda texts: lists(predicted), spans=spans)


def test_spans_are_read_as_the_engine_reads_them():
    rng = random.Random(0)
    tags = ["O", "O", "B", "I", "stray", "B-", *(f"{a}-{b}" for a in "BIIMESLU" for b in "XY")]
    for _ in range(300):
        gold, predicted = ([rng.choices(tags, k=6)] for _ in range(2))
        expected = metrics.report(gold, predicted, spans=True).total
        wanted, found = set(spans_in(gold[0])), set(spans_in(predicted[0]))
        assert Scores(len(wanted & found), len(found), len(wanted)) == expected


def test_a_span_is_right_however_its_characters_are_split():
    gold = [(written("我 在 北京 大學", "我在北京大學"), "O O B-ORG L-ORG")]
    found = score(gold, [(written("我在 北 京大 學", "我在北京大學"), "O B-ORG I-ORG I-ORG")], True)
    assert (found.metric, found.score, found.words) == ("span_f1", 1, Scores(0, 4, 4))
    assert (
        score(gold, [(written("我 在北京 大學", "我在北京大學"), "O B-ORG I-ORG")], True).score == 0
    )


def test_words_that_spell_their_token_have_their_own_characters():
    gold = [(written("Ana 's cat", "Ana's cat"), "B-PER O O")]
    joined = written("Ana 's cat", "Ana's cat", multiword=[(0, 2, "Ana's")])
    found = score(gold, [(joined, "B-PER O O")], True)
    assert (found.score, found.tokens, found.words) == (1, Scores(1, 2, 3), Scores(3, 3, 3))


def test_a_tag_is_right_only_with_its_word():
    gold = [
        (written("Vem de o mar", "Vem do mar", multiword=[(1, 3, "do")]), "V P D N"),
        (written("Sim", "Sim"), "I"),
    ]
    found = score(gold, [(written("Vem do mar Sim", "Vem do mar Sim"), "V P N N")], False)
    assert (found.tokens, found.sentences) == (Scores(4, 4, 4), Scores(0, 1, 2))
    assert (found.words, found.tags.total) == (Scores(3, 4, 5), Scores(2, 4, 5))
    assert found.to_dict()["labels"]["N"] == Scores(1, 2, 1).to_dict()
    assert str(found).endswith("micro F1 0.4444")


def test_sentences_without_a_text_that_fits_are_counted_and_left_out():
    good = (written("Go !", "Go!"), "V P")
    others = [(["Stop"], "V"), (written("de o", "do"), "P D")]
    found = score([*others, good], [good], False)
    assert (found.score, found.skipped) == (1, 2) and str(found).endswith("that fits: 2")
    with pytest.raises(InputError, match="the raw text is unknown"):
        score(others, [], False)
    with pytest.raises(InputError, match="sentence 0 has 2 tokens but 1 tags"):
        score([(good[0], "V")], [], False)
