"""Small neural NLP models that train in seconds on a CPU."""

import lazy_loader

from deepnlp._base import old_paths as _old_paths
from deepnlp._core import version as __version__  # noqa: F401

_old_paths.install()

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
