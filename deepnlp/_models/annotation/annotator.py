"""The English pipeline. This module does without NumPy, so that a command starts quickly."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, overload

from deepnlp import _core
from deepnlp._base.devices import on_device
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Estimator, Path, count_threads, encode_path
from deepnlp._base.loading import wrap
from deepnlp._base.paths import get_english_model
from deepnlp._base.public import public
from deepnlp._data.annotated_sentence import LAYERS, Layer
from deepnlp._data.annotation import Annotation
from deepnlp._data.columns import only_column
from deepnlp._models.parts import load_part, with_its_options

if TYPE_CHECKING:
    from deepnlp import MultiTaskTagger, Parser, RoleLabeler

Texts = Iterable[str] | Iterable[Sequence[str]]


@public("deepnlp")
class Annotator:
    """A tagger, a role labeller and a parser in one file. :func:`english` gives the bundled one.

    The tagger has the tasks "upos", "xpos", "chunks" and "names", and its tokenizer splits the
    text. Word vectors that the three have in common are stored once. The attributes ``n_threads``
    and ``device`` mean what they do for any model.
    """

    n_threads: int | None = None
    device: str = "cpu"

    def __init__(self, tagger: MultiTaskTagger, roles: RoleLabeler, parser: Parser) -> None:
        from deepnlp import MultiTaskTagger, Parser, RoleLabeler

        def part(given: Any, cls: type[Estimator[Any]]) -> Any:
            return with_its_options(given) if isinstance(given, cls) else load_part(given, cls)

        self._model = _core.Annotator(
            part(tagger, MultiTaskTagger), part(roles, RoleLabeler), part(parser, Parser)
        )

    @classmethod
    def _from_native(cls, model: _core.Model, origin: str = "the data") -> Annotator:
        if not isinstance(model, _core.Annotator):
            raise InputError(f"{origin} holds a model of the kind {model.kind}, not an annotator")
        annotator = cls.__new__(cls)
        annotator._model = model
        return annotator

    def _part(self, index: int) -> Any:
        return wrap(self._model.parts[index]).set_params(
            n_threads=self.n_threads, device=self.device
        )

    @property
    def tagger(self) -> MultiTaskTagger:
        """Each part is an ordinary model, which can train on without changing the annotator."""
        tagger: MultiTaskTagger = self._part(0)
        return tagger

    @property
    def roles(self) -> RoleLabeler:
        roles: RoleLabeler = self._part(1)
        return roles

    @property
    def parser(self) -> Parser:
        parser: Parser = self._part(2)
        return parser

    @overload
    def annotate(self, text: str, *, layers: Collection[Layer] = ...) -> Annotation: ...  # type: ignore[overload-overlap]
    @overload
    def annotate(self, text: Texts, *, layers: Collection[Layer] = ...) -> list[Annotation]: ...
    def annotate(self, text: Any, *, layers: Any = LAYERS) -> Annotation | list[Annotation]:
        """See :func:`annotate`."""
        if isinstance(text, str):
            return self.annotate([text], layers=layers)[0]
        if isinstance(text, bytes | dict | set) or not isinstance(text, Iterable):
            raise InputError(f"expected a text or a list of texts, not {type(text).__name__}")
        items = list(only_column(text))
        are_texts = bool(items) and isinstance(items[0], str)
        self._model = model = on_device(self._model, self.device)
        return model.annotate(items, are_texts, _wanted(layers), count_threads(self.n_threads))

    def quantize(self) -> Annotator:
        """A copy whose large tables and layers are rounded to 8 bits, so that its file is small."""
        copy = self._from_native(self._model.quantize())
        copy.n_threads, copy.device = self.n_threads, self.device
        return copy

    def save(self, path: Path) -> None:
        """Writes one safetensors file, which :func:`load` opens."""
        self._model.save(encode_path(path), {})

    def to_bytes(self) -> bytes:
        return self._model.serialize({})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_model": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _model=_core.load_bytes(state["_model"]))


def _wanted(layers: Any) -> list[bool]:
    names = (
        [layers] if isinstance(layers, str) or not isinstance(layers, Iterable) else list(layers)
    )
    for name in names:
        if name not in LAYERS:
            raise InputError(f"there is no layer {name!r}; there are {', '.join(LAYERS)}")
    return [layer in names for layer in LAYERS]


@cache
def _english_model() -> _core.Model:
    return _core.load_file(encode_path(get_english_model()))


@public("deepnlp")
def english() -> Annotator:
    """The pipeline that comes with the package. Its weights are loaded once, and shared."""
    return Annotator._from_native(_english_model())


@overload
def annotate(text: str, *, layers: Collection[Layer] = ...) -> Annotation: ...  # type: ignore[overload-overlap]
@overload
def annotate(text: Texts, *, layers: Collection[Layer] = ...) -> list[Annotation]: ...
@public("deepnlp")
def annotate(text: Any, *, layers: Any = LAYERS) -> Annotation | list[Annotation]:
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
