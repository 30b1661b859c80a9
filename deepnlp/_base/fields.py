"""An estimator declares its options as typed fields, and its constructor is made from them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import make_dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ForwardRef, Literal

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:  # Only type checkers read it, and Python 3.10 lacks it.

    def dataclass_transform(**_: Any) -> Callable[[type], type]:
        return lambda cls: cls


# These say where and how loudly to work. They are not part of the model.
SESSION_OPTIONS = ("n_threads", "device", "verbose")

# The options of training follow a kind's own. A search's record depends on the whole order.
_LAST = (
    *("bad_spans", "pretrain_epochs", "pretrain_learning_rate"),
    *("wake_sleep_epochs", "wake_sleep_learning_rate"),
    *("epochs", "batch_size", "optimizer", "learning_rate", "l1", "l2"),
    *("dropout", "feature_dropout", "input_dropout", "patience", "random_state", *SESSION_OPTIONS),
)


def state(*, init: Literal[False] = False) -> Any:
    """Tells type checkers that a private attribute, which starts as None, is not an option."""
    return None


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(state,))
class HasOptions:
    """Each public field of a subclass is an option, and the field's value is its default."""


@cache
def _own_hints(cls: type) -> dict[str, Any]:
    """A hint in quotes is left to `typing.get_type_hints`, and imports nothing until then."""
    return {
        name: ForwardRef(hint, module=cls.__module__) if isinstance(hint, str) else hint
        for name, hint in inspect.get_annotations(cls, eval_str=True).items()
        if not name.startswith("_")
    }


def constructor_of(cls: type[HasOptions]) -> Callable[..., None]:
    """It only stores the options. A class's own come before those of its bases."""
    hints: dict[str, Any] = {}
    for base in cls.__mro__:
        hints |= {name: hint for name, hint in _own_hints(base).items() if name not in hints}
    names = [name for name in hints if name not in _LAST]
    names += [name for name in _LAST if name in hints]
    fields = [(name, hints[name], getattr(cls, name)) for name in names]

    # The estimator itself is not made a dataclass, or other libraries would treat it as one.
    described = {"__doc__": cls.__name__}  # Or time would go into writing a docstring.
    record = make_dataclass(
        cls.__name__, fields, namespace=described, kw_only=True, eq=False, repr=False
    )
    constructor: Callable[..., None] = vars(record)["__init__"]
    constructor.__qualname__ = f"{cls.__qualname__}.__init__"
    return constructor
