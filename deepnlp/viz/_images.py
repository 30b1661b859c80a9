"""Rows of numbers as small images. They need matplotlib, from the extra ``plot``."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from deepnlp._base.counts import checked_count
from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.arrays import is_sparse, to_floats
from deepnlp._models.rows.row_estimator import Floats
from deepnlp.viz._figures import new_figure, to_svg
from deepnlp.viz._svg import SVG

Shape = tuple[int, int]
MOST_IMAGES = 1024


@public("deepnlp.viz")
def filters(model: Any, *, shape: Shape | None = None, count: int = 100) -> SVG:
    """Draws the weights of the first hidden units, each on its own scale. Red is positive.

    ``shape`` is an image's height and width. By default it is square.
    """
    _require(model, "components_")
    weights = model.components_[: checked_count("count", count, most=MOST_IMAGES)]
    peaks = np.abs(weights).max(axis=1, keepdims=True)
    grid = _grid(weights / np.maximum(peaks, 1e-30), shape)
    return _draw({"Filters": grid}, "RdBu_r", -1, 1)


@public("deepnlp.viz")
def reconstructions(model: Any, X: Any, *, shape: Shape | None = None, count: int = 10) -> SVG:
    """Draws the first rows of X above the model's reconstructions of them."""
    _require(model, "reconstruct")
    count = checked_count("count", count, most=MOST_IMAGES)
    rows = X.tocsr()[:count].toarray() if is_sparse(X) else np.atleast_1d(to_floats(X, "X"))[:count]
    rebuilt = model.reconstruct(rows)
    if len(rows) == 0:
        raise InputError("there are no examples to draw")
    columns = min(len(rows), 16)
    grids = {"Data": _grid(rows, shape, columns), "Reconstruction": _grid(rebuilt, shape, columns)}
    return _draw(grids, "gray_r", float(rows.min()), float(rows.max()))


@public("deepnlp.viz")
def samples(model: Any, *, shape: Shape | None = None, count: int = 64, **options: Any) -> SVG:
    """Draws what an RBM or a DBN generates. ``options`` are those of its ``sample``."""
    _require(model, "sample")
    _checked_shape(shape, model.n_features_in_)  # Before the long work.
    rows = model.sample(
        checked_count("count", count, most=MOST_IMAGES), **{"means": True, **options}
    )
    return _draw({"Samples": _grid(rows, shape)}, "gray_r", rows.min(), rows.max())


def _require(model: Any, attribute: str) -> None:
    if not hasattr(type(model), attribute):
        raise InputError(f"this picture needs a model with {attribute}, not {type(model).__name__}")


def _checked_shape(shape: Any, size: int) -> Shape:
    sides = np.array(2 * [math.isqrt(size)] if shape is None else shape)
    if sides.shape != (2,) or sides.dtype.kind not in "iu" or sides[0] < 1 or sides.prod() != size:
        raise InputError(f"a row has {size} values; give a shape=(height, width) of that size")
    return int(sides[0]), int(sides[1])


def _grid(rows: Floats, shape: Shape | None, columns: int | None = None) -> Floats:
    """The images side by side, with lines of NaN around them."""
    height, width = _checked_shape(shape, rows.shape[1])
    columns = columns or min(len(rows), math.ceil(math.sqrt(len(rows) * height / width)))
    lines = math.ceil(len(rows) / columns)
    grid = np.full((lines * (height + 1) + 1, columns * (width + 1) + 1), np.nan, np.float32)
    for index, row in enumerate(rows):
        top, left = 1 + index // columns * (height + 1), 1 + index % columns * (width + 1)
        grid[top : top + height, left : left + width] = row.reshape(height, width)
    return grid


def _draw(grids: dict[str, Floats], colors: str, low: float, high: float) -> SVG:
    height, width = next(iter(grids.values())).shape
    inches_per_pixel = 7 / max(height, width)
    title_height = 0.4
    figure = new_figure(
        max(2, width * inches_per_pixel), len(grids) * (height * inches_per_pixel + title_height)
    )
    panels = figure.subplots(len(grids), squeeze=False)[:, 0]
    for panel, (title, grid) in zip(panels, grids.items(), strict=True):
        panel.imshow(grid, cmap=colors, vmin=low, vmax=high, interpolation="none")
        panel.set(title=title, xticks=[], yticks=[], facecolor="0.75")
        panel.spines[:].set_visible(False)
    return to_svg(figure)
