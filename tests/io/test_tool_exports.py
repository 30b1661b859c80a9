"""What annotation tools and other libraries write, as their own source and manuals have it."""

import json
from io import BytesIO, StringIO

import pytest

from deepnlp import DataWarning, InputError
from deepnlp.io import read_conll, read_labeled, read_pairs, read_spans, write_spans
from tests.io.test_ambiguous_files import zipped
from tests.io.test_spans import lines

MARKED = {"id": 1, "text": "go to Elm", "label": [[6, 9, "LOC"]], "Comments": []}
UNMARKED = {"id": 2, "text": "go to Oak", "label": [], "Comments": []}


def test_what_prodigy_rejected_is_no_example():
    records = [
        {"text": "dull", "label": "FUN", "answer": "reject"},
        {"text": "witty", "label": "FUN", "answer": "accept"},
        {"text": "odd", "accept": ["FUN"], "answer": "ignore"},
        {"text": "grim", "label": "Choose one", "accept": ["SAD"], "answer": "accept"},
    ]
    with pytest.warns(DataWarning, match='1 record left out as answered "reject"'):
        assert read_labeled(lines(*records)) == (["witty", "grim"], ["FUN", "SAD"])
    for read in (read_labeled, read_pairs):
        with pytest.raises(InputError, match="has no examples"):
            read(lines({**records[0], "first": "a", "second": "b"}))


def test_doccanos_offsets_count_an_emoji_as_two():
    text = "😀😀 go to Elm at six"
    assert read_spans(lines({"text": text, "label": [[11, 14, "LOC"]]}))[1] == [[(9, 12, "LOC")]]
    write_spans(file := StringIO(), [text], [[(9, 12, "LOC")]], format="doccano")
    assert json.loads(file.getvalue())["label"] == [[11, 14, "LOC"]]


@pytest.mark.parametrize("text", ["😀😀 a b c d", "😀😀去北京玩了"])
def test_offsets_that_fit_both_units_or_neither_are_refused(text):
    record = {"text": text, "label": [[5, 6, "X"]]}
    with pytest.raises(InputError, match=r"line 1: .*set offsets to utf-16"):
        read_spans(lines(record))
    assert read_spans(lines(record), offsets="utf-16")[1] == [[(3, 4, "X")]]


@pytest.mark.parametrize(
    "records", [[UNMARKED, MARKED, UNMARKED], [MARKED] * 40 + [UNMARKED] * 10], ids=["most", "last"]
)
def test_doccanos_untouched_documents_are_not_learned_unasked(records):
    with pytest.raises(InputError, match=r"may never have been annotated.*empty option"):
        read_spans(lines(*records))
    assert read_spans(lines(*records), empty="skip")[0] == ["go to Elm"] * records.count(MARKED)
    assert len(read_spans(lines(*records), empty="keep")[0]) == len(records)

    labeled = [{**record, "label": ["a", "b"] if record["label"] else []} for record in records]
    with pytest.raises(InputError, match="empty option"):
        read_labeled(lines(*labeled))
    assert read_labeled(lines(*labeled), empty="skip")[1] == [["a", "b"]] * records.count(MARKED)


def test_doccanos_zip_is_read():
    archive = zipped(**{"admin.jsonl": lines(MARKED, UNMARKED).read(), "__MACOSX/._a": "x"})
    assert read_spans(BytesIO(archive))[1] == [[(6, 9, "LOC")], []]


def test_several_labels_in_a_cell_are_no_new_class():
    table = "text,label\nfine but slow,Pos#Late\nfine,Pos\nslow,Late\n"
    with pytest.raises(InputError, match=r"line 2: 'Pos#Late' .* label-separator option to '#'"):
        read_labeled(StringIO(table))
    expected = [["Pos", "Late"], "Pos", "Late"]
    assert read_labeled(StringIO(table), label_separator="#")[1] == expected
    assert read_labeled(StringIO(table), label_separator="")[1][0] == "Pos#Late"
    for cell in ['''"['Pos', 'Late']"''', '"{""choices"": [""Pos"", ""Late""]}"']:
        assert read_labeled(StringIO(table.replace("Pos#Late", cell)))[1] == expected
    assert read_labeled(StringIO("text,label\na,C#\nb,C\n"))[1] == ["C#", "C"]


def test_doccanos_fasttext_lines_are_quoted_and_have_comments():
    text = '__label__a fine __comment__is it?\n"__label__b slow, ""very""\nslow "\n'
    assert read_labeled(StringIO(text)) == (["fine", 'slow, "very"\nslow'], ["a", "b"])


def test_another_prefix_for_fasttexts_labels():
    expected = (["warm, witty", "dull, slow"], ["good", "bad"])
    text = "{0}good warm, witty\n{0}bad dull, slow\n"
    assert read_labeled(StringIO(text.format("__class__"))) == expected
    assert read_labeled(StringIO(text.format("L+")), label_prefix="L+") == expected


def chosen(**controls):
    result = [
        {"from_name": name, "type": "choices", "value": {"choices": choices}}
        for name, choices in controls.items()
    ]
    return {"data": {"said": "fine"}, "annotations": [{"result": result}], "predictions": [286]}


def test_label_studios_choices_are_labels():
    tasks = [chosen(mood=["good"]), chosen(mood=["good", "odd"]), {**chosen(), "annotations": []}]
    with pytest.warns(DataWarning, match="1 record left out as not annotated"):
        assert read_labeled(StringIO(json.dumps(tasks))) == (
            ["fine"] * 2,
            ["good", ["good", "odd"]],
        )
    both = chosen(mood=["good"], topic=["food"])
    with pytest.raises(InputError, match="choices for mood, topic; set the label option"):
        read_labeled(lines(both))
    assert read_labeled(lines(both), label="topic")[1] == ["food"]
    short = {"text": "fine", "sentiment": {"choices": ["good", "odd"]}, "annotation_id": 1}
    assert read_labeled(lines(short))[1] == [["good", "odd"]]


@pytest.mark.parametrize("indent", [None, 2])
def test_spacys_pairs(indent):
    pair = ["😀 a b", {"entities": [[2, 3, "X"]], "cats": {"fun": 1, "sad": 0}}]
    for text in (lines(pair, pair).read(), json.dumps([pair, pair], indent=indent)):
        assert read_spans(StringIO(text)) == (["😀 a b"] * 2, [[(2, 3, "X")]] * 2)
        assert read_labeled(StringIO(text))[1] == [{"fun": 1, "sad": 0}] * 2


def test_span_labels_that_look_alike():
    records = [MARKED, {**MARKED, "label": [[6, 9, "loc"]]}]
    with pytest.raises(InputError, match="line 2: the labels 'LOC' and 'loc' look alike"):
        read_spans(lines(*records))
    assert read_spans(lines(*records), similar_labels="merge")[1] == [[(6, 9, "LOC")]] * 2


def test_lists_of_tokens_and_tags():
    expected = ([["to", "Elm"]], [["O", "B-LOC"]])
    record = {"id": "0", "tokens": ["to", "Elm"], "pos_tags": [3, 4], "ner_tags": [0, 1]}
    assert read_conll(lines({**record, "ner_tags": ["O", "B-LOC"]})) == expected
    assert read_conll(lines(record), tag_names=["O", "B-LOC"]) == expected
    assert read_conll(lines(record), tag="pos_tags")[1] == [[3, 4]]
    for change, options, message in [
        ({}, {}, "tag-names option"),
        ({}, {"tag_names": ["O"]}, "not from 0 to 0"),
        ({"ner_tags": ["O"]}, {}, "2 tokens but 1 tags"),
    ]:
        with pytest.raises(InputError, match=f"line 1: .*{message}"):
            read_conll(lines({**record, **change}), **options)


def test_lines_of_words_and_tags_with_bars():
    found = read_conll(StringIO("to|O Elm|B-LOC\n\n||O a|b|O go|O\n"))
    assert found == ([["to", "Elm"], ["|", "a|b", "go"]], [["O", "B-LOC"], ["O"] * 3])
    assert read_conll(StringIO("to|TO|O Elm|NNP|B-LOC\n"), tag=1)[1] == [["TO", "NNP"]]
    with pytest.raises(InputError, match=r"line 2: .* not 'Port'"):
        read_conll(StringIO("go|O on|O to|O it|O\nPort Elm|B-LOC\n"))


def test_a_lone_surrogate_is_a_replacement_character_in_every_reader():
    given, text = "\ud83d 😀 \\ud83d \ude00", "\ufffd 😀 \\ud83d \ufffd"
    assert read_spans(lines({"text": given, "spans": []}))[0] == [text]
    assert read_labeled(lines({"text": given, "label": given})) == ([text], [text])
    assert read_pairs(lines({"s1": given, "s2": "", "label": 1}))[0] == [(text, "")]
    assert read_conll(lines({"tokens": [given], "tags": ["X"]}))[0] == [[text]]
