from __future__ import annotations

import io
from typing import TYPE_CHECKING

from deepnlp._base.errors import InputError
from deepnlp.viz._svg import SVG

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> Figure:
    """The size is in inches."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("this picture needs matplotlib: pip install matplotlib") from None
    return Figure(figsize=(width, height), layout="constrained")


def to_svg(figure: Figure) -> SVG:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None})
    return SVG(text.getvalue())
