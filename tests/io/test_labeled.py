"""Texts with a label each, in the forms that read_labeled takes."""

import csv
import random
from io import StringIO

import pytest

from deepnlp import DataWarning, InputError
from deepnlp.io import read_labeled, stream_labeled

EXPECTED = (["Warm, witty", "Dull", "Cold; slow"], ["good", "NA", "NA"])


@pytest.mark.parametrize(
    "text",
    [
        'text,label\n"Warm, witty",good\nDull,NA\nCold; slow,NA\n',
        'Label;TEXT\ngood;Warm, witty\nNA;Dull\nNA;"Cold; slow"\n',
        'May,,\n,,\nid,text,label\n1,"Warm, witty",good\n,,\n2,Dull,NA\n3,Cold; slow,NA\n',
        ',text,label\n0,"Warm, witty",good\n1,Dull,NA\n2,Cold; slow,NA\n',
        'text, label\n"Warm, witty", good\nDull, NA\nCold; slow, NA\n',
        "Warm, witty\tgood\nDull\tNA\nCold; slow\tNA\n",
        "good\tWarm, witty\nNA\tDull\nNA\tCold; slow\n",
        "__label__good Warm, witty\nDull __label__NA\n\n__label__NA\tCold; slow\n",
        '[{"Sentence": "Warm, witty", "class": ["good"]}, {"Sentence": "Dull", "class": "NA"},\n'
        '{"Sentence": "Cold; slow", "class": "NA"}]',
    ],
)
def test_every_form_gives_the_same(text):
    assert read_labeled(StringIO(text)) == EXPECTED


@pytest.mark.parametrize("delimiter", ",;\t")
def test_whatever_a_csv_writer_wrote_is_read_back(delimiter):
    rng = random.Random(0)
    texts = ["a" + "".join(rng.choices('ab ,;"\n\t|', k=9)) + "z" for _ in range(300)]
    labels = rng.choices(["1", "007", "None"], k=300)
    file = StringIO()
    csv.writer(file, delimiter=delimiter).writerows(
        [("text", "label"), *zip(texts, labels, strict=True)]
    )
    assert read_labeled(StringIO(file.getvalue())) == (texts, labels)


def test_unbalanced_quotes_in_a_tsv_swallow_no_rows():
    texts = ['"Well, she said', "plain", 'and so on"', '"Yes," he said']
    rows = "".join(f"x\t{text}\n" for text in texts)
    assert read_labeled(StringIO(f"label\ttext\n{rows}"))[0] == texts


def test_every_row_of_msrp_is_read(real_data):
    path = real_data / "msrp" / "msr_paraphrase_train.txt"
    texts, labels = read_labeled(path, text="#1 String", label="Quality")
    assert len(texts) == 4076 and set(labels) == {"0", "1"}


def test_columns_by_name_or_number():
    table = "when,said,mood\nMay,Hello there,glad\nJune,Go away,cross\n"
    expected = (["Hello there", "Go away"], ["glad", "cross"])
    assert read_labeled(StringIO(table), "said", "mood") == expected
    assert read_labeled(StringIO(table.partition("\n")[2]), 1, -1) == expected
    with pytest.raises(InputError, match="among 'when', 'said', 'mood'"):
        read_labeled(StringIO(table))


def test_a_header_of_unusual_names_is_refused_until_an_option_settles_it():
    table = "said,mood\n" + "Hello there,glad\nGo away,cross\n" * 2
    with pytest.raises(InputError, match=r"line 1: 'said, mood' may be a header.*header option"):
        read_labeled(StringIO(table))
    assert read_labeled(StringIO(table), header=True)[1] == ["glad", "cross"] * 2
    assert read_labeled(StringIO(table), label="mood")[1] == ["glad", "cross"] * 2
    assert read_labeled(StringIO(table), header=False)[1] == ["mood", *["glad", "cross"] * 2]


def test_labels_come_back_as_given():
    labels = ["3", "true", '["a", "b"]', '{"a": 2, "b": 1}', "null"]
    lines = "".join(f'{{"text": "t", "label": {label}}}\n' for label in labels)
    with pytest.warns(DataWarning, match="line 5 has no label"):
        assert read_labeled(StringIO(lines))[1] == [3, True, ["a", "b"], {"a": 2, "b": 1}, None]


def test_a_folder_for_each_class(tmp_path):
    files = {"b/2.txt": "Two\r\nlines\r\n", "a/deep/1": "One", "a/.DS_Store": "\0", "README": "No"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    assert read_labeled(tmp_path) == (["One", "Two\nlines"], ["a", "b"])
    with pytest.raises(InputError, match="no folders of files"):
        read_labeled(tmp_path / "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,label\nfine,a\nWarm, witty,b\n", "line 3: expected 2 columns, not 3"),
        ('text,label\nfine,a\n"Warm,b\ndull,c\n', "line 3: a quote is not closed"),
        ("text,label\n", "a header and no rows"),
        ('{"words": "a", "label": "b"}\n', "line 1.*the text option"),
        ('{"text": "a", "mood": "b"}\n', "has no labels"),
    ],
)
def test_a_fault_is_named(text, message, write):
    with pytest.raises(InputError, match=f"bad.txt.*{message}"):
        read_labeled(write(text, "bad.txt"))


@pytest.mark.parametrize(
    ("header", "row", "text"),
    [
        ("text,label\n", '"one\nand ""two""",a\n', 'one\nand "two"'),
        ("text\tlabel\n", '"one\ntwo"\ta\n', "one\ntwo"),
        ("text\tlabel\n", '"Half a quote\ta\n', '"Half a quote'),
        ("", '{"text": "one", "label": "a"}\n', "one"),
        ("", "__label__a one\n", "one"),
    ],
)
def test_a_long_file_is_read_as_it_is_used(header, row, text, monkeypatch):
    monkeypatch.setattr("deepnlp.io._tables._HEAD_CHARACTERS", 1000)
    monkeypatch.setattr("deepnlp.io._files.BLOCK_SIZE", 500)
    file = StringIO(header + row * 2000)
    examples = stream_labeled(file)
    assert next(examples) == (text, "a") and file.tell() < 3000
    assert list(examples) == [(text, "a")] * 1999


def test_a_late_quote_in_a_plain_tsv_swallows_no_rows(monkeypatch):
    monkeypatch.setattr("deepnlp.io._tables._HEAD_CHARACTERS", 100)
    rows = "text\tlabel\n" + "plain\ta\n" * 50 + '"opens\tb\nshuts"\tb\n'
    assert read_labeled(StringIO(rows))[0][-2:] == ['"opens', 'shuts"']


@pytest.mark.parametrize(
    ("first", "other"),
    [("café", "Café"), ("café", "cafe\u0301"), ("café", "café."), ("1", "1.0"), ("1", "1E+00")],
)
def test_labels_that_look_alike_are_refused_until_an_option_settles_them(first, other):
    lines = f"__label__{first} one\n__label__{other}\u00a0two\n__label__0 three\n"
    with pytest.raises(InputError, match=r"line 2: the labels .* look alike.*similar-labels"):
        read_labeled(StringIO(lines))
    assert read_labeled(StringIO(lines), similar_labels="keep")[1] == [first, other, "0"]
    assert read_labeled(StringIO(lines), similar_labels="merge")[1] == [first, first, "0"]
