import copy
import pickle

import pytest

from deepnlp import ConlluRow, ConlluSentence, InputError, WrittenSentence
from deepnlp._data.written_sentence import raw_text

LINES = """\
# sent_id = 1
# text = Vim do mar.
1\tVim\tvir\tVERB\t_\t_\t0\troot\t_\t_
1.1\teu\t_\t_\t_\t_\t_\t_\t1:nsubj\t_
2-3\tdo\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\to\to\tDET\t_\t_\t4\tdet\t_\t_
4\tmar\tmar\tNOUN\t_\t_\t1\tobl\t_\tGloss=sea|SpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_
"""


def test_a_sentence_gives_its_parts():
    sentence = ConlluSentence(LINES)
    assert str(sentence) == LINES and repr(sentence) == "<ConlluSentence 'Vim do mar.'>"
    assert sentence.comments == ["# sent_id = 1", "# text = Vim do mar."]
    assert [row.id for row in sentence.rows] == ["1", "1.1", "2-3", "2", "3", "4", "5"]
    assert len(sentence) == len(sentence.words) == 5
    assert sentence.words[1] == ConlluRow("2", "de", "de", "ADP", head="4", deprel="case")


def test_without_its_comment_the_text_comes_from_the_tokens():
    rows = ConlluSentence(LINES).rows
    assert ConlluSentence.from_rows(rows, ["# text_en = I came."]).text == "Vim do mar."


def test_it_is_a_value_whatever_its_origin():
    sentence = ConlluSentence(LINES, "a.conllu", 7)
    assert {sentence} == {ConlluSentence(LINES)} and sentence != LINES
    again = pickle.loads(pickle.dumps(sentence))
    assert (again, again.origin, again.line) == (sentence, "a.conllu", 7)
    assert b"_data" not in pickle.dumps([sentence, sentence.rows])
    with pytest.raises(AttributeError):
        sentence.line = 8


def test_line_ends_and_blank_lines_around_it_make_no_difference():
    sentence = ConlluSentence("\n" + LINES.replace("\n", " \r\n") + "\r\n")
    assert (str(sentence), sentence.line) == (LINES, 2)
    assert str(ConlluSentence(LINES.rstrip().replace("\t", " \t"))) == LINES


def test_rows_can_be_edited():
    sentence = ConlluSentence(LINES)
    rows = [row._replace(lemma=row.lemma.replace("vir", "ir")) for row in sentence.rows]
    assert str(ConlluSentence.from_rows(rows, sentence.comments)) == LINES.replace("vir", "ir")
    made = ConlluSentence.from_rows([(1, "Go", None, "VERB", "", "_", 0)], ["newpar"])
    assert str(made) == "# newpar\n1\tGo\t_\tVERB\t_\t_\t0\t_\t_\t_\n"


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("# newdoc", True),
        ("# newdoc id = a", True),
        ("# newdoc_id = a", True),
        ("#newpar", True),
        ("# newpar_block = list", False),
        ("# note = newpar", False),
    ],
)
def test_which_comments_start_a_paragraph(comment, expected):
    assert ConlluSentence(f"{comment}\n{LINES}").starts_paragraph is expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ConlluSentence(LINES + "\n" + LINES), "one sentence"),
        (lambda: ConlluSentence(LINES.encode()), "not bytes"),
        (lambda: ConlluSentence(""), "no words"),
        (lambda: ConlluSentence(LINES.replace("mar", "\ud83d")), "surrogate"),
        (lambda: ConlluSentence(LINES.replace("\t1\tobl", "\t9\tobl"), "a", 11), "a, line 18"),
        (lambda: ConlluSentence.from_rows([(1, "a\tb")]), "a column cannot"),
        (lambda: ConlluSentence.from_rows(["to"]), "row 0"),
        (lambda: ConlluSentence.from_rows([(1, "a")], ["one\ntwo"]), "one line"),
    ],
)
def test_bad_sentences_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_written_sentence_is_a_list_whose_marks_survive_copying():
    sentence = WrittenSentence(["de", "o"], "do", multiword=[[0, 2, "do"]], space_after=False)
    marks = {"text": "do", "multiword": ((0, 2, "do"),), "starts_paragraph": False}
    for again in [pickle.loads(pickle.dumps(sentence)), copy.deepcopy(sentence)]:
        assert again == ["de", "o"] and vars(again) == {**marks, "space_after": False}


@pytest.mark.parametrize("ranges", [[(0, 3, "x")], [(0, 2, "x"), (1, 2, "y")], [(0, 2)], ["ab"]])
def test_bad_ranges_are_refused(ranges):
    with pytest.raises(InputError, match="multiword"):
        WrittenSentence(["a", "b"], "ab", multiword=ranges)


def test_raw_text_joins_sentences_into_paragraphs():
    joined = ConlluSentence(LINES.removesuffix("_\n") + "SpaceAfter=No")
    opening = WrittenSentence(["Sim"], "Sim", starts_paragraph=True)
    sentences = [ConlluSentence(LINES), joined, joined, opening, ConlluSentence(LINES)]
    assert raw_text(sentences) == ["Vim do mar. Vim do mar.Vim do mar.", "Sim Vim do mar."]
    with pytest.raises(InputError, match="sentence 1 has no '# text'"):
        raw_text([opening, ["Sim"]])
