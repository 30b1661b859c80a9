import io
import json
import pickle
import random
import unicodedata

import pytest
from udtools import udeval

from deepnlp import ConlluSentence, InputError, metrics
from deepnlp.io import read_conllu, write_conllu
from deepnlp.metrics import conllu_report

SPLITS = ["Tokens", "Sentences", "Words"]
TITLES = [*SPLITS, "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS", "CLAS", "MLAS"]
TITLES += ["BLEX"]
RELATIONS = ["nsubj", "nsubj:pass", "obj", "det", "case", "aux:pass", "punct", "unheard"]
FEATURES = ["_", "Case=Nom", "Case=Nom|Typo=Yes", "Number=Sing|Case=Nom", "Case=Nom|Number=Sing"]


def sentence(*rows):
    return ConlluSentence.from_rows([row.split() for row in rows])


def plain(*forms):
    return ConlluSentence.from_rows(list(enumerate(forms, start=1)))


def assert_equals_udtools(gold, predicted):
    def load(sentences):
        file = io.StringIO()
        write_conllu(file, sentences)
        return udeval.load_conllu(io.StringIO(file.getvalue()), "", {"multiple_roots_okay": True})

    expected = udeval.evaluate(load(gold), load(predicted))
    report = conllu_report(gold, predicted)
    present = [title for title in TITLES if getattr(report, title.lower())]
    for title in present:
        ours, theirs = getattr(report, title.lower()), expected[title]
        counts = theirs.correct, theirs.system_total, theirs.gold_total
        assert (ours.correct, ours.predicted, ours.gold) == counts, title
        for ratio in ["precision", "recall", "f1"] + ["aligned_accuracy"] * (title not in SPLITS):
            assert getattr(ours, ratio) == pytest.approx(getattr(theirs, ratio), abs=1e-9)
    return present


def random_analysis(text, rng, shared_seed):
    """Two calls with one shared seed agree at most places in the text."""

    def choose(place, options):
        chooser = rng if rng.random() < 0.15 else random.Random(f"{shared_seed} {place} {options}")
        return chooser.choice(options)

    sentences, rows, count, start = [], [], 0, 0
    for end in range(1, len(text) + 1):
        if end < len(text) and choose(end, [True, False]):
            continue
        forms = [text[start:end]]
        if choose(start, ["whole", "whole", "parts"]) == "parts":
            forms = [choose((start, part), "abAB") for part in range(choose(start, [2, 3, 4]))]
            rows.append((f"{count + 1}-{count + len(forms)}", text[start:end]))
        for form in forms:
            count += 1
            head = max(0, count - choose(start, [1, 1, 2, 3]))
            labels = [choose(start, own) for own in ("xy_", "NV", "nv", FEATURES)]
            rows.append((count, form, *labels, head, choose(start, RELATIONS) if head else "root"))
        if choose(start, range(12)) == 0:
            rows.append((f"{count}.1", "gone"))
        start = end
        if end == len(text) or choose(end, range(5)) == 0:
            sentences.append(ConlluSentence.from_rows(rows))
            rows, count = [], 0
    return sentences


@pytest.mark.parametrize("seed", range(40))
def test_scores_equal_udtools_on_random_analyses(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("abB", k=150))
    gold = random_analysis(text, rng, 0)
    assert assert_equals_udtools(gold, random_analysis(text, rng, 0)) == TITLES
    assert assert_equals_udtools(gold, random_analysis(text, rng, 1)) == TITLES


def corrupted(gold, rng):
    """With a tag, a lemma or a head changed, or split anew with no annotation."""
    rows = gold.rows
    if rng.random() < 0.2:
        forms = ["".join(piece) for piece in map(str.split, gold.text.split("-"))]
        forms = [form for piece in forms for form in (piece[:2], piece[2:], "-")][:-1]
        numbered = enumerate(filter(None, forms), start=1)
        return ConlluSentence.from_rows([(at, form, *"____", at - 1) for at, form in numbered])
    for index, row in enumerate(rows):
        if row.id.isdigit() and rng.random() < 0.2:
            column, value = rng.choice([("upos", "X"), ("lemma", "x"), ("head", "0")])
            rows[index] = row._replace(**{column: value})
    return ConlluSentence.from_rows(rows)


@pytest.mark.parametrize("name", ["ud/fr_sequoia-dev.conllu.xz", "ud/ru_taiga-dev.conllu.xz"])
def test_scores_equal_udtools_on_a_treebank(real_data, name):
    gold, rng = read_conllu(real_data / name), random.Random(0)
    assert "LAS" in assert_equals_udtools(gold, [corrupted(own, rng) for own in gold])


GOLD = sentence(
    "1 Saiu sair VERB V Tense=Past 0 root",
    "2-3 do",
    "2 de de ADP P _ 4 case",
    "3 o o DET D _ 4 det",
    "4 café café NOUN N _ 1 obl",
)
UNSPLIT = sentence(
    "1 Saiu sair VERB V Tense=Past 0 root", "2 do de ADP P _ 3 case", "3 café cafe NOUN N _ 1 obl"
)


def test_a_report_shows_and_keeps_its_scores():
    report = conllu_report([GOLD], [UNSPLIT])
    assert report.tokens == metrics.Scores(3, 3, 3) and report.words == metrics.Scores(2, 3, 4)
    assert report.lemmas == metrics.AlignedScores(1, 3, 4, aligned=2)
    assert (report.clas.f1, report.mlas.f1, report.blex.f1) == (1, 0.5, 0.5)
    assert (report.metric, report.score) == ("las", 4 / 7)
    assert "\nLemmas        0.3333  0.2500  0.2857   0.5000        4\n" in str(report)
    assert json.loads(json.dumps(report.to_dict()))["lemmas"]["aligned_accuracy"] == 0.5
    assert pickle.loads(pickle.dumps(report)) == report
    assert b"_conllu" not in pickle.dumps(report) and b"_scores" not in pickle.dumps(report)


def names_in(report):
    return list(report.to_dict())[2 + len(SPLITS) :]


@pytest.mark.parametrize(
    ("layers", "names"),
    [
        ([], ""),
        ("lemmas", "lemmas"),
        (["tags", "names"], "upos xpos"),
        (["tags", "features"], "upos xpos ufeats alltags"),
        (["lemmas", "dependencies"], "lemmas uas las clas blex"),
    ],
)
def test_layers_choose_the_scores(layers, names):
    assert names_in(conllu_report([GOLD], [GOLD], layers=layers)) == names.split()


def test_a_blank_gold_column_has_no_score():
    report = conllu_report([sentence("1 Saiu _ VERB", "2 do", "3 café")], [UNSPLIT])
    assert names_in(report) == ["upos", "alltags"] and report.las is None
    assert report.metric == "upos"


def test_a_blank_head_is_wrong_if_predicted_and_not_counted_if_gold():
    bare = plain("Saiu", "do", "café")
    assert conllu_report([UNSPLIT], [bare]).uas == metrics.AlignedScores(0, 3, 3, 3)
    report = conllu_report([UNSPLIT, bare], [UNSPLIT, UNSPLIT])
    assert report.las == metrics.AlignedScores(3, 3, 3, 3)


def test_the_normal_form_makes_no_difference():
    decomposed = ConlluSentence(unicodedata.normalize("NFD", str(GOLD)))
    assert decomposed != GOLD
    assert conllu_report([decomposed], [GOLD]) == conllu_report([GOLD], [GOLD])


@pytest.mark.parametrize("space", [" ", "\xa0", "\u2028", "\u3000", "\u200b", "\xad"])
def test_spaces_and_invisible_characters_make_no_difference(space):
    assert conllu_report([plain(f"1{space}000", "m")], [plain("1000", "m")]).words.f1 == 1


def test_a_token_that_is_only_invisible_costs_only_itself():
    with_it, without = [plain("a", "\u200b", "b")], [plain("a", "b")]
    assert conllu_report(with_it, without).words == metrics.Scores(2, 2, 3)
    assert conllu_report(without, with_it).words == metrics.Scores(2, 3, 2)


def test_another_text_is_an_error_that_shows_where():
    gold = [plain("So"), ConlluSentence(str(GOLD), "gold.conllu", 10)]
    with pytest.raises(InputError) as caught:
        conllu_report(gold, [plain("So", "Saiu", "da", "café")])
    assert "'do' in 'Saiu do café' (gold.conllu, line 11) where" in str(caught.value)
    assert "'da' in 'So Saiu da café' (sentence 0)" in str(caught.value)
    with pytest.raises(InputError, match="the predicted have nothing more"):
        conllu_report(gold, gold[:1])


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        ([], {}, "no examples"),
        ("gold.conllu", {}, "list of ConlluSentence"),
        (GOLD, {}, "list of ConlluSentence"),
        ([["Saiu"]], {}, "item 0 is list"),
        ([GOLD], {"layers": ["heads"]}, "no layer 'heads'"),
    ],
)
def test_bad_arguments_are_named(gold, options, message):
    with pytest.raises(InputError, match=message):
        conllu_report(gold, [GOLD], **options)


def test_a_deep_tree_in_one_huge_token_is_scored():
    count = 10_000
    rows = [(at, "ab"[at % 2], *"____", at - 1, "dep") for at in range(1, count + 1)]
    whole = ConlluSentence.from_rows([(f"1-{count}", "ba" * (count // 2)), *rows])
    assert conllu_report([whole], [ConlluSentence.from_rows(rows)]).las.f1 == 1
