"""A layer that was left out is never taken for one in which nothing was found."""

import pickle
from itertools import count

import pytest

from deepnlp import InputError, annotate
from deepnlp._data.annotated_sentence import LAYERS
from deepnlp._data.views import conllu

READERS = {
    "tags": [lambda found: found.tokens[0].upos, lambda found: found.tokens[0].xpos],
    "chunks": [lambda found: found.chunks, lambda found: found.sentences[0].chunks],
    "names": [lambda found: found.names, lambda found: found.sentences[0].names],
    "roles": [lambda found: found.roles, lambda found: found.sentences[0].roles],
    "trees": [lambda found: found.sentences[0].tree],
}
TEXT = "Maria flew to Lisbon."


@pytest.mark.parametrize("layer", LAYERS)
def test_reading_it_is_an_error_and_the_others_are_whole(layer):
    others = tuple(name for name in LAYERS if name != layer)
    whole, found = annotate(TEXT), pickle.loads(pickle.dumps(annotate(TEXT, layers=others)))
    assert found.sentences[0].layers == others
    for read in READERS[layer]:
        with pytest.raises(InputError, match=f"'{layer}' was not computed; add it to layers="):
            read(found)
    assert all(read(found) == read(whole) for name in others for read in READERS[name])


def test_every_view_tells_it_from_an_empty_one():
    empty, left_out = annotate("It rains."), annotate("It rains.", layers=["chunks"])
    assert empty.names == [] == empty.to_dict()["sentences"][0]["names"]
    (record,) = left_out.to_dict()["sentences"]
    assert list(record) == ["start", "end", "tokens", "chunks"]
    assert record["tokens"][0] == {"text": "It", "start": 0, "end": 2}

    assert "\nnames   (none)\n" in str(empty) and "names" not in str(left_out)
    assert "Not annotated: tags, names, roles, trees" in left_out._repr_html_()
    assert "# not_annotated = tags names roles trees\n" in conllu.write(left_out, count())
    assert "annotated" not in empty._repr_html_() + conllu.write(empty, count())
