import csv
import gzip
import hashlib
import io
import lzma

import pytest

import deepnlp
from deepnlp import InputError, WrittenSentence
from deepnlp._base.digests import add_pickled
from deepnlp.io import read_conll, read_conllu, write_conllu
from deepnlp.io._conllu import conllu_batches, looks_like_conllu

FIRST = """\
# newdoc id = a
# text = Do mar, "sim"
1-2\tDo\t_\t_\t_\t_\t_\t_\t_\t_
1\tDe\tde\tADP\t_\t_\t3\tcase\t_\t_
2\to\to\tDET\t_\tPronType=Art,Dem\t3\tdet\t_\t_
3\tmar\tmar\tNOUN\t_\t_\t0\troot\t_\tSpaceAfter=No
4\t,\t,\tPUNCT\t_\t_\t3\tpunct\t_\t_
4.1\tdisse\t_\t_\t_\t_\t_\t_\t3:conj\t_
5\t"\t"\tPUNCT\t_\t_\t6\tpunct\t_\tSpaceAfter=No
6\tsim\tsim\tINTJ\t_\t_\t3\tdiscourse\t_\tSpaceAfter=No
7\t"\t"\tPUNCT\t_\t_\t6\tpunct\t_\t_

"""
SECOND = """\
# text = #1 000 vê-lo
1\t#1 000\t#1 000\tNUM\t_\t_\t2\tnsubj\t_\t_
2-3\tvê-lo\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tver\tver\tVERB\t_\t_\t0\troot\t_\t_
3\to\tele\tPRON\t_\t_\t2\tobj\t_\t_

"""
CLEAN = FIRST + SECOND


def written(sentences):
    file = io.StringIO()
    write_conllu(file, sentences)
    return file.getvalue()


def as_a_spreadsheet_saves(text):
    def cell(value):
        return '"' + value.replace('"', '""') + '"' if "," in value or '"' in value else value

    rows = (line.split("\t") for line in text.split("\n")[:-1])
    return "".join("\t".join(map(cell, row)) + "\t" * (10 - len(row)) + "\r\n" for row in rows)


def with_every_cell_quoted(text):
    file = io.StringIO()
    rows = [(line.split("\t") + [""] * 9)[:10] for line in text.split("\n")]
    csv.writer(file, "excel-tab", quoting=csv.QUOTE_ALL).writerows(rows)
    return file.getvalue()


SAVED = {
    "clean": CLEAN,
    "byte order marks": "\ufeff" + FIRST + "\ufeff" + SECOND,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "trailing space": CLEAN.replace("\n", " \t\n"),
    "padded fields": " " + CLEAN.replace("\t", " \t "),
    "blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n"),
    "no final newline": CLEAN.rstrip(),
    "a blank line after a comment": CLEAN.replace("= a\n", "= a\n\n"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "a spreadsheet": as_a_spreadsheet_saves(CLEAN),
    "quoted cells": with_every_cell_quoted(CLEAN),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_is_written_back_clean_however_it_was_saved(write, name):
    assert written(read_conllu(write(SAVED[name]))) == CLEAN


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_batches_of_any_size_give_the_same_sentences_and_lines(size):
    lines = ("\n" + FIRST + "\n" + SECOND).split("\n")
    batches = (lines[start : start + size] for start in range(0, len(lines), size))
    sentences = [own for batch in conllu_batches(batches, "a") for own in batch]
    assert written(sentences) == CLEAN
    assert [(own.origin, own.line) for own in sentences] == [("a", 2), ("a", 15)]


def test_a_sentence_is_yielded_before_more_is_read():
    batches = iter([FIRST.split("\n")[:-1], SECOND.split("\n")[:-1]])
    assert written(next(conllu_batches(batches, "a"))) == FIRST
    assert len(list(batches)) == 1


@pytest.mark.parametrize("character", ["\xa0", "\x85", "\u2028"])
def test_other_white_space_is_part_of_a_token(write, character):
    sentences = read_conllu(write(CLEAN.replace("1 000", f"1{character}000")))
    assert sentences[1].words[0].form == f"#1{character}000" and len(sentences[1]) == 3


def test_an_encoding_is_given_and_never_guessed(tmp_path):
    path = tmp_path / "old.conllu.xz"
    write_conllu(path, read_conllu(io.StringIO(CLEAN)), encoding="cp1252")
    assert written(read_conllu(path, encoding="cp1252")) == CLEAN
    with pytest.raises(InputError, match=r"line 13: .*encoding option"):
        read_conllu(path)


def test_conllu_plus_is_read_by_the_names_of_its_columns(write):
    plus = "# global.columns = FORM NE ID UPOS\nAda\tB-PER\t1\tPROPN\n#\t_\t2\tSYM\n\n"
    usual = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
    rows = "1\tAda\t_\tPROPN\t_\t_\t_\t_\t_\tNE=B-PER\n2\t#\t_\tSYM\t_\t_\t_\t_\t_\t_\n\n"
    assert written(read_conllu(write(plus + usual + CLEAN))) == usual + rows + usual + CLEAN


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("\n \n", "is empty; expected CoNLL-U"),
        ("# text = a\n", "has only comments"),
        (b"\x00\x01\x00\x02\xff" * 9, "binary"),
        ('{"text": "a"}\n', "seems to hold JSON"),
        ("Some prose.\n", "line 1: expected CoNLL-U.*no tab"),
        ("# text = a\n1\ta\tO\n", "line 2: expected CoNLL-U.*3 columns"),
        (CLEAN + "# text = cut", "cut short"),
        (CLEAN.replace("\tele\t", "\t"), "line 17: "),
        (CLEAN.replace("\t2\tobj", "\t4\tobj"), "line 17: "),
        (CLEAN.replace("\t0\troot\t_\t_", "\t3\troot\t_\t_"), "line 1[3-7]: .*cycle"),
        (CLEAN.replace("= #1", "= #2"), "line 1[34]: .*text"),
        ("# global.columns = ID UPOS\n1\tX\n", "line 1: global.columns must name FORM"),
        ("# global.columns = ID FORM NE\n1\ta\n", "line 2: expected the 3 columns"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(write, contents, message):
    with pytest.raises(InputError, match=rf"data\.txt.*{message}"):
        read_conllu(write(contents))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.CoNLLU.gz", "", True),
        ("-", CLEAN, True),
        ("-", SAVED["a spreadsheet"].replace("\r", ""), True),
        ("-", "# newdoc id = a\n# meta = b", True),
        ("-", "# global.columns = ID FORM\n1\ta", True),
        ("-", "# text = a\n1\ta\tO", False),
        ("-", "# A heading\nSome prose.", False),
        ("-", "", False),
    ],
)
def test_conllu_is_known_by_its_name_or_its_first_lines(name, text, expected):
    assert looks_like_conllu(name, list(filter(None, text.split("\n")))) is expected


def test_annotations_are_written_with_ids_that_run_on():
    annotations = deepnlp.english().annotate(["It rains. We stay.", "Go."], layers=["tags"])
    sentences = read_conllu(io.StringIO(written(annotations)))
    assert [own.text for own in sentences] == ["It rains.", "We stay.", "Go."]
    assert "# sent_id = 3" in sentences[2].comments
    assert written(annotations[1]) == written(annotations[1:])


def test_a_bad_item_leaves_the_file_as_it_was(write):
    path = write(CLEAN)
    with pytest.raises(InputError, match="item 2 must be a ConlluSentence"):
        write_conllu(path, [*read_conllu(path), ["a"]])
    assert path.read_text() == CLEAN


def test_public_treebanks_come_back_byte_for_byte(real_data):
    paths = sorted(real_data.glob("*/*dev.conllu*"))
    assert paths
    for path in paths:
        data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        assert written(read_conllu(path)).encode() == data


def marks_of(sentence):
    return sentence.text, sentence.multiword, sentence.starts_paragraph, sentence.space_after


@pytest.mark.parametrize("options", [{}, {"word": "lemma"}, {"features": ["feats"]}])
@pytest.mark.parametrize("name", ["clean", "CRLF", "trailing space", "blank lines"])
def test_read_conll_keeps_how_a_sentence_was_written(write, name, options):
    first, second = read_conll(write(SAVED[name]), **options)[0]
    assert marks_of(first) == ('Do mar, "sim"', ((0, 2, "Do"),), True, True)
    assert marks_of(second) == ("#1 000 vê-lo", ((1, 3, "vê-lo"),), False, False)


@pytest.mark.parametrize("rows", ["1\t你\tO\n2\t好\tO\n", "你 O\n好 O\n"])
def test_other_columns_keep_their_text_too_even_if_it_is_wrong(write, rows):
    sentences, _ = read_conll(write(f"# text = 你好\n{rows}\n{rows}\n# text = 不\n{rows}"))
    assert list(map(type, sentences)) == [WrittenSentence, list, WrittenSentence]
    assert sentences == [["你", "好"]] * 3 and (sentences[0].text, sentences[2].text) == (
        "你好",
        "不",
    )


@pytest.mark.parametrize("ids", ["2-9", "3-2", "2-3-4"])
def test_read_conll_passes_over_a_range_that_cannot_be(write, ids):
    assert read_conll(write(SECOND.replace("2-3", ids)))[0][0].multiword == ()


def test_marks_and_origins_do_not_change_the_digest_of_a_search(write):
    def digest_of(sentences):
        digest = hashlib.sha256()
        add_pickled(digest, [("tagger", [(sentences, False), {"task": (sentences,)}])])
        return digest.digest()

    sentences, _ = read_conll(write(CLEAN))
    assert digest_of(sentences) == digest_of(list(map(list, sentences))) != digest_of(sentences[1:])
    assert digest_of(read_conllu(write(CLEAN, "a"))) == digest_of(read_conllu(write(CLEAN, "b")))
