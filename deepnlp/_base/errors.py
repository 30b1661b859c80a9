from __future__ import annotations

import inspect
import sys
import warnings
from functools import cache
from typing import Any

from deepnlp._base.public import public


@public("deepnlp")
class DeepNLPError(Exception):
    """The base of every error that deepnlp raises."""


@public("deepnlp")
class InputError(DeepNLPError, ValueError):
    """Data or an option that cannot be used."""


@public("deepnlp")
class NotFittedError(DeepNLPError, ValueError, AttributeError):
    """A model used before it was trained. It is caught as scikit-learn's ``NotFittedError`` too."""

    def __new__(cls, *arguments: object) -> NotFittedError:
        """Importing scikit-learn takes a second, and whoever catches its error has done so."""
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
        kind = _also_a(theirs) if theirs and cls is NotFittedError else cls
        return super().__new__(kind, *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return NotFittedError, self.args


@public("deepnlp")
class ModelFileError(DeepNLPError, ValueError):
    """A model file that is damaged, another tool's, or from a newer release."""


@public("deepnlp")
class DivergenceError(DeepNLPError, ValueError):
    """Training reached a loss or a weight that is not finite."""


@public("deepnlp")
class DeviceError(DeepNLPError, RuntimeError):
    """A GPU that is missing, out of memory or failing."""


@public("deepnlp")
class FileError(DeepNLPError, OSError):
    """A file that cannot be read or written."""


@public("deepnlp")
class MissingFileError(FileError, FileNotFoundError):
    """A file that does not exist."""


@public("deepnlp")
class DataWarning(UserWarning):
    """Some data was repaired or left out."""


def warn(message: str) -> None:
    """Blames the nearest caller outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "deepnlp":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


@cache
def _also_a(other: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, other), {"__module__": "deepnlp"})


def file_error(action: str, name: str, cause: OSError) -> FileError:
    kind = MissingFileError if isinstance(cause, FileNotFoundError) else FileError
    return kind(f"cannot {action} {name}: {cause.strerror or cause}")
