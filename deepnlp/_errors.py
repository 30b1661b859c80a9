class DeepNLPError(Exception):
    """The base of every error that deepnlp raises."""


class InputError(DeepNLPError, ValueError):
    """Data or an option that cannot be used."""


class NotFittedError(DeepNLPError, ValueError, AttributeError):
    """A model used before it was trained."""


class ModelFileError(DeepNLPError, ValueError):
    """A model file that is damaged, another tool's, or from a newer release."""


class DivergenceError(DeepNLPError, ValueError):
    """Training reached a loss or a weight that is not finite."""


class FileError(DeepNLPError, OSError):
    """A file that cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    pass


def file_error(action: str, name: str, cause: OSError) -> FileError:
    kind = MissingFileError if isinstance(cause, FileNotFoundError) else FileError
    return kind(f"cannot {action} {name}: {cause.strerror or cause}")
