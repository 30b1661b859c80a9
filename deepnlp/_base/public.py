"""Lets a name that is defined in a private module say where users import it from."""

import sys
from collections.abc import Callable
from typing import Any, ForwardRef, TypeVar

Target = TypeVar("Target", bound=Callable[..., Any])


def public(module: str) -> Callable[[Target], Target]:
    """Sets ``__module__``, which pickles store, so that moving the code breaks none of them."""

    def publish(target: Target) -> Target:
        source, target.__module__ = target.__module__, module

        # doctest skips what seems to be imported, unless it is listed here.
        vars(sys.modules[source]).setdefault("__test__", {})[target.__name__] = target

        # typing.get_type_hints would look for the names of a class's hints in the public module.
        if isinstance(target, type):
            target.__annotations__ = {
                name: _resolved_in(source, hint) for name, hint in target.__annotations__.items()
            }
        return target

    return publish


def _resolved_in(module: str, hint: Any) -> Any:
    text = hint.__forward_arg__ if isinstance(hint, ForwardRef) else hint
    return ForwardRef(text, module=module, is_class=True) if isinstance(text, str) else hint
