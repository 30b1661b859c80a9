"""Looks inside a model, for tests that compare it with something independent."""

from itertools import pairwise

import numpy as np
from safetensors.numpy import load

from deepnlp import _core


def gradient_error(model, X, y=None):
    """The worst parameter's, against finite differences in float64."""
    data, _ = model._convert(X, y)
    training = model._begin_training(_core.Session.reference(), data, None, None)
    return max(training.check_gradients())


def saved_tensors(model):
    return load(model.to_bytes())


def saved_keys(tensors, name):
    text, offsets = tensors[f"{name}.bytes"].tobytes(), tensors[f"{name}.offsets"].ravel()
    return [text[start:end] for start, end in pairwise(offsets)]


def word_row(tensors, word):
    """Of a model whose only feature is the word."""
    return saved_keys(tensors, "embeddings.keys").index(b"\0" + word.encode())


def unit(x):
    return x / np.linalg.norm(x)
