"""The ARPA format of n-gram models, which KenLM and SRILM read and write."""

from __future__ import annotations

import io
import os
import re

from deepnlp import _core
from deepnlp._document import TokenizerName
from deepnlp._errors import InputError
from deepnlp._estimator import encode_path
from deepnlp._loading import wrap
from deepnlp._ngrams import NgramModel
from deepnlp._options import encode_options
from deepnlp.io._files import Source, compression_of, name_of, read_blocks, read_text, write_pieces


def is_arpa(source: Source) -> bool:
    return re.search(rb"\\data\\\s+ngram\s", next(read_blocks(source), b"")) is not None


def read_arpa(
    source: Source, *, tokenizer: TokenizerName | None = None, encoding: str = "utf-8"
) -> NgramModel:
    """Reads a file of any size in bounded memory. Once saved, the model loads without parsing.

    Parameters
    ----------
    tokenizer
        How the n-gram model will split the texts that it scores. Default "whitespace".
    encoding
        Of the ARPA file's text.
    """
    shown = name_of(source).encode(errors="replace").decode()
    reader = _core.ArpaReader(shown, encode_options({"tokenizer": tokenizer or "whitespace"}))
    for text in read_text(source, encoding):
        reader.read(text)
    model: NgramModel = wrap(reader.finish())
    return model


def write_arpa(destination: Source, model: NgramModel) -> None:
    """Writes UTF-8. The n-grams of an order are not sorted."""
    if not isinstance(model, NgramModel):
        raise InputError(f"only an NgramModel can be written as ARPA, not {type(model).__name__}")
    native: _core.NgramModel = model._fitted_anywhere().model
    if isinstance(destination, io.TextIOBase):
        native.write_arpa(lambda lines: destination.write(lines.decode()))
    elif isinstance(destination, str | os.PathLike) and not compression_of(destination):
        native.save_arpa(encode_path(destination))
    else:
        write_pieces(destination, native.write_arpa)
