"""Annotations as CoNLL-U, judged by Universal Dependencies' own validator."""

import random
import re
from io import StringIO
from itertools import count

import pytest
from udtools import Validator

from deepnlp import Tagger, annotate, io
from deepnlp._data.views import conllu
from tests.support.commands import run

AWKWARD = [
    "Maria flew to Lisbon.She didn't stay.\n\nA headline\n- an item\n- another",
    "Cafe\u0301 \u212b \u1100\u1161 a\u0323\u0307 a\u0307\u0323 \u0301 Dr.\u0301 :D\u0301",
    "tab\tand\u00a0space\u2028line\x85next\rreturn\x0bfeed\x1c",
    "It ends with an escape.\x1b",
    "It ends with nothing.\u200b",
    "\ufeffwa\u00adrm\u200e soup\u2060",
    "# text = _ | SpaceAfter=No (a) [b]",
    "我爱你。好！👩🏽‍🚀",
    "   ",
]
TOKEN_LISTS = [["New York", "", " a ", "b\tc", "d\ne", "f  g", "\u00a0", "e\u0301"], ["#"], [""]]


@pytest.fixture(scope="module")
def faults():
    validator = Validator(lang="en", level=2, output=None)

    def find(text):
        state = validator.validate_file_handle(StringIO(text, newline=None))
        return {incident.testid for incident in state.error_tracker}

    return find


def written(texts, **options):
    numbers = count(1)
    return "".join(conllu.write(found, numbers) for found in annotate(texts, **options))


def with_heads(text):
    """The validator checks no further where it finds no dependencies, so this makes some up."""

    def attach(row):
        return row[1] + ("0\troot" if row[2] == "1" else "1\tdep")

    return re.sub(r"^((\d+)\t(?:[^\t]*\t){5})_\t_", attach, text, flags=re.MULTILINE)


@pytest.mark.parametrize("texts", [AWKWARD, TOKEN_LISTS], ids=["texts", "tokens"])
def test_it_lacks_nothing_but_dependencies(faults, texts):
    assert faults(written(texts)) == {"invalid-head", "unknown-head"}
    assert faults(with_heads(written(texts))) == set()
    assert faults(with_heads(written(texts, layers=["names"]))) == {"unknown-upos"}


def test_random_texts(faults):
    pieces = [
        *"e.!\"'(#_|-\n\t\r\0\x85\u00ad\u200b\u200d\u0301\u0338=\u1100\u1161天 ",
        " The ",
        "n't",
    ]
    rng = random.Random(0)
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 12))) for _ in range(300)]
    assert faults(with_heads(written(texts))) == set()


def test_each_paragraph_is_marked():
    assert written(["One. Two.\n\nThree.", "Four."], layers=[]).count("# newpar\n") == 3


def test_a_taggers_predictions(faults, tmp_path):
    Tagger(epochs=1).fit([["a", "b"]], [["NOUN", "VERB"]]).save(tmp_path / "m")
    out, _ = run("predict", tmp_path / "m", "--format", "conllu", stdin="\n".join(AWKWARD))
    assert out.count("# text") > len(AWKWARD) and faults(with_heads(out)) == set()


def test_tagged_sentences(faults):
    file = StringIO()
    io.write_conll(file, [["Cafe\u0301", "New York"], ["#"]], [["X", "X"], ["SYM"]], field="upos")
    assert faults(with_heads(file.getvalue())) == set()
