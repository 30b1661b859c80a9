"""The bundled English pipeline."""

from __future__ import annotations

from functools import cache
from typing import Any, overload

from deepnlp import _core
from deepnlp._base.estimator import encode_path
from deepnlp._base.paths import get_english_model
from deepnlp._base.public import public
from deepnlp._data.annotation import Annotation
from deepnlp._models.annotation.annotator import Annotator, Layers, Texts


@cache
def _english_model() -> _core.Model:
    return _core.load_file(encode_path(get_english_model()))


@public("deepnlp")
def english() -> Annotator:
    """The pipeline that comes with the package. Its weights are loaded once, and shared."""
    return Annotator._from_native(_english_model())


@overload
def annotate(text: str, *, layers: Layers = ...) -> Annotation: ...  # type: ignore[overload-overlap]
@overload
def annotate(text: Texts, *, layers: Layers = ...) -> list[Annotation]: ...
@public("deepnlp")
def annotate(text: Any, *, layers: Any = None) -> Annotation | list[Annotation]:
    """Finds the sentences, tokens, tags, chunks, names, roles and trees of English text.

    It takes one text, a list of texts, or a list of sentences that are lists of words. ``layers``
    chooses among "tags", "chunks", "names", "roles" and "trees"; the last two are the slowest.
    Reading a layer that was left out is an error.

    >>> found = annotate("Maria flew to Lisbon on Monday.")
    >>> [(name.text, name.label) for name in found.names]
    [('Maria', 'PER'), ('Lisbon', 'LOC')]
    >>> [word.upos for word in found.tokens]
    ['PROPN', 'VERB', 'ADP', 'PROPN', 'ADP', 'PROPN', 'PUNCT']
    """
    found: Annotation | list[Annotation] = english().annotate(text, layers=layers)
    return found
