from __future__ import annotations

import json
from typing import Any

import deepnlp
from deepnlp import _core, graph
from deepnlp._annotator import Annotator
from deepnlp._errors import InputError, ModelFileError
from deepnlp._estimator import Estimator, Fitted, Path, _classes_by_kind, encode_path
from deepnlp._options import decode_options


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


def _class_of(kind: str) -> type[Estimator[Any]]:
    """An estimator registers its kind when it is imported."""
    for name in deepnlp.__all__:
        if kind not in _classes_by_kind and name[0].isupper():
            getattr(deepnlp, name)
    return _classes_by_kind[kind]


def wrap(model: _core.Model) -> Any:
    if isinstance(model, _core.Annotator):
        return Annotator._from_native(model)
    notes = model.notes
    try:
        options = decode_options(notes.get("options", model.settings))
    except (json.JSONDecodeError, AttributeError) as error:
        raise ModelFileError("the model's record of its options is damaged") from error
    if isinstance(model, _core.GraphModel):
        return graph.Model._from_native(model, options)
    cls = _class_of(model.kind)
    known = cls._defaults()
    estimator = cls(**{name: value for name, value in options.items() if name in known})
    estimator._fitted = Fitted(model, notes)
    return estimator
