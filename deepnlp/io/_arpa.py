"""The ARPA format of n-gram models, which KenLM and SRILM read and write."""

from __future__ import annotations

import io
import os
import re
from typing import Any

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Estimator, encode_path
from deepnlp._base.loading import wrap
from deepnlp._base.options import encode_options
from deepnlp._base.public import public
from deepnlp._data.document import TokenizerName
from deepnlp.io._files import Source, compression_of, name_of, read_blocks, read_text, write_pieces


def is_arpa(source: Source) -> bool:
    return re.search(rb"\\data\\\s+ngram\s", next(read_blocks(source), b"")) is not None


@public("deepnlp.io")
def read_arpa(
    source: Source, *, tokenizer: TokenizerName | None = None, encoding: str = "utf-8"
) -> Any:
    """Reads an NgramModel of any size in bounded memory. Once saved, it loads without parsing.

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
    return wrap(reader.finish())


@public("deepnlp.io")
def write_arpa(destination: Source, model: Estimator[Any]) -> None:
    """Writes UTF-8. The n-grams of an order are not sorted."""
    if not isinstance(model, Estimator) or model._kind != "ngram":
        raise InputError(f"only an NgramModel can be written as ARPA, not {type(model).__name__}")
    native: _core.NgramModel = model._fitted_anywhere().model
    if isinstance(destination, io.TextIOBase):
        native.write_arpa(lambda lines: destination.write(lines.decode()))
    elif isinstance(destination, str | os.PathLike) and not compression_of(destination):
        native.save_arpa(encode_path(destination))
    else:
        write_pieces(destination, native.write_arpa)
