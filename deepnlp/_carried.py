"""Models that are given to another model, which keeps them in its own file."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar

from deepnlp import _core
from deepnlp._annotator import english
from deepnlp._errors import InputError
from deepnlp._estimator import Estimator, Native, Path, encode_path
from deepnlp._parsing import Parser
from deepnlp._words import WordEstimator

if TYPE_CHECKING:
    from typing_extensions import Self


def carried_model(given: Any, cls: type[Estimator[Any]]) -> Any:
    """The engine's model, from a trained ``cls``, or the path of one or of an Annotator."""
    if isinstance(given, cls):
        return given._fitted_anywhere().model
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            f"{cls._kind} must be a {cls.__name__} or a path, not {type(given).__name__}"
        )
    model = _core.load_file(encode_path(given))
    if isinstance(model, _core.Annotator):
        model = next((part for part in model.parts if part.kind == cls._kind), model)
    if model.kind != cls._kind:
        raise InputError(f"{given} holds a model of the kind {model.kind}, not a {cls._kind}")
    return model


def with_its_options(given: Estimator[Any]) -> Any:
    """The engine's model. Only its saved form holds the options that it was trained with."""
    return _core.load_bytes(given.to_bytes())


class Carrier(Estimator[Native]):
    """The base of the models that are given trained ones."""

    def __sklearn_clone__(self) -> Self:
        """scikit-learn's own would put untrained models in place of those that it was given."""
        return self._untrained_copy()


class ParserUser(Carrier[Native], WordEstimator[Native]):
    parser: Parser | Path | None
    _copied_options: ClassVar[tuple[str, ...]] = ("vectors", "parser")

    def _native_parser(self, earlier: Any, needs_one: bool = False) -> _core.Parser | None:
        """A model that continues from an earlier one has that one's. English is the default."""
        if getattr(earlier, "has_parser", False) or (self.parser is None and not needs_one):
            return None
        given = english().parser if self.parser is None else self.parser
        parser: _core.Parser = carried_model(given, Parser)
        return parser
