from __future__ import annotations

from operator import attrgetter
from typing import Any

import deepnlp
from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Path, encode_path
from deepnlp._base.public import public
from deepnlp._base.registry import KINDS


@public("deepnlp")
def load(source: Path | bytes, *, mmap: bool = False) -> Any:
    """Opens a saved model of any kind, from a path or from the result of ``to_bytes``.

    The file is read, so nothing that happens to it afterwards affects the model.

    Parameters
    ----------
    mmap
        Map the file instead, so that processes share one copy of it. While the model lives the
        file may be renamed, removed or saved over, but not overwritten in place, as ``cp`` does.
    """
    if not isinstance(source, bytes | bytearray | memoryview):
        return wrap(_core.load_file(encode_path(source), mmap=bool(mmap)))
    if mmap:
        raise InputError("mmap needs the path of a file, and not its bytes")
    return wrap(_core.load_bytes(bytes(source)))


def wrap(model: _core.Model) -> Any:
    """The engine's model in its Python class, which is imported only now."""
    return attrgetter(KINDS[model.kind].class_name)(deepnlp)._from_native(model)
