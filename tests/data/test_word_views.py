"""Lemmas, features, dependencies and multi-word tokens in a terminal and in a page."""

from xml.etree import ElementTree

from deepnlp import MultiwordToken, Word, viz
from deepnlp._data.views import page, terminal
from tests.support.sentences import alone, parsed, portuguese, sentence_of, span_of, without


def page_of(sentence):
    return ElementTree.fromstring(page.section([sentence]))


def test_each_word_has_a_line_and_its_features_wrap():
    assert terminal.show([portuguese()], 72).splitlines() == [
        "id   word    lemma  tags   head  relation  features",
        "1    Ela     ela    PRON   2     nsubj     Gender=Fem",
        "2    falou   falar  VERB   0     root      Mood=Ind Number=Sing Person=3",
        "                                           Tense=Past VerbForm=Fin",
        "3-4  dos",
        "3    de      de     ADP    6     case",
        "4    os      o      DET    6     det       Number=Plur",
        "5    2 000   2 000  NUM    6     nummod",
        "6    livros  livro  NOUN   2     obl       Number=Plur",
        "7    .       .      PUNCT  2     punct",
        "",
    ]


def test_a_column_is_shown_only_if_it_was_computed():
    sentence = without(portuguese(), "tags", "features", "dependencies")
    sentence = sentence._replace(chunks=[], names=[span_of(sentence, 0, 3, "PER")])
    lines = str(alone(sentence)).splitlines()
    assert lines[:2] == ["id   word    lemma  names", "1    Ela     ela    B-PER"]
    assert lines[-1] == "chunks  (none)"


def test_tags_alone_stay_beneath_the_words():
    assert str(alone(without(portuguese(), "features", "lemmas", "dependencies"))).splitlines() == [
        "        Ela  falou de  os  2 000 livros .",
        "tags    PRON VERB  ADP DET NUM   NOUN   PUNCT",
        "written            dos----",
    ]


def test_wide_characters_line_up_and_a_long_word_widens_only_its_line():
    assert str(alone(parsed(["東京都", "e\u0301", "w" * 50], [0, 1, 1]))).splitlines() == [
        "id  word    tags  head  relation",
        "1   東京都  X     0     dep",
        "2   e\u0301       X     1     dep",
        f"3   {'w' * 50}  X     1     dep",
    ]


def filled_with(text):
    words = [Word(text, 0, len(text), text, text, text, text, head, text) for head in (0, 1)]
    sentence = sentence_of(text, words, [MultiwordToken(text, 0, len(text), 0, 2)])
    return sentence._replace(names=[span_of(sentence, 0, len(text), text)])


def test_no_field_commands_the_terminal():
    sentence = filled_with("\x1b]0;x\x07\u202e")
    for shown in (sentence, without(sentence, "features", "lemmas", "dependencies")):
        assert all(line.isprintable() for line in str(alone(shown)).split("\n"))


def test_no_field_becomes_markup():
    root = page_of(filled_with("<script>&"))
    assert root.find(".//{*}script") is None
    assert [cell.text for cell in root.iter("td")].count("<script>&") == 13


def test_the_page_has_the_arcs_and_a_table():
    sentence = portuguese()
    assert viz.dependencies(sentence) in sentence._repr_html_() == alone(sentence)._repr_html_()
    rows = [[cell.text for cell in row] for row in page_of(sentence).iter("tr")]
    assert rows[0] == ["id", "word", "lemma", "tags", "head", "relation", "features"]
    assert rows[3][:2] == ["3-4", "dos"]
    assert rows[5] == ["4", "os", "o", "DET", "6", "det", "Number=Plur"]
    assert "None" not in sentence._repr_html_()
    assert "<svg" not in without(sentence, "dependencies")._repr_html_()


def test_chunks_that_meet_in_a_token_do_not_overlap_in_the_page():
    sentence = without(portuguese(), "tags")
    chunks = [span_of(sentence, 10, 13, "PP"), span_of(sentence, 10, 26, "NP")]
    found = page_of(sentence._replace(chunks=chunks)).findall(".//span[@class='span']")
    assert [[part.text for part in chunk] for chunk in found] == [
        ["de", "PP"],
        ["os", "2 000", "livros", "NP"],
    ]
