"""Opens the pickles of release 0.1, which name the private modules that it had."""

from __future__ import annotations

import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each module of today, the old ones whose names it has. The others are still in place.
_OLD_PATHS = {
    "deepnlp": """
        _annotation _annotator _autoencoders _boltzmann _classification _document _embedding _errors
        _frames _interpolation _knowledge _language _links _loading _multitask _neural_language
        _ngrams _paraphrase _parsing _paths _phrases _recursive _relations _rescoring _roles _scenes
        _semantics _spans _speech _tagging _texts _vectors _word_scores
    """,
    "deepnlp._data.tree": "_tree",
    "deepnlp.graph": "_options",
}
_SUCCESSORS = {f"deepnlp.{old}": new for new, olds in _OLD_PATHS.items() for old in olds.split()}


def _look_up(successor: str, name: str) -> Any:
    if name.startswith("_"):  # Such as __path__, which would make the old module a package.
        raise AttributeError(name)
    return getattr(import_module(successor), name)


class _Importer:
    """Makes an empty module for an old path, which passes each lookup on."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name in _SUCCESSORS else None

    def create_module(self, spec: ModuleSpec) -> None:
        """Leaves that to Python."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_look_up, _SUCCESSORS[module.__name__])


def install() -> None:
    sys.meta_path.insert(0, _Importer())
