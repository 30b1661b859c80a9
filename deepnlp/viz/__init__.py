"""Pictures. A notebook shows them as they are."""

from deepnlp.viz._comparisons import comparison
from deepnlp.viz._curves import learning_curves
from deepnlp.viz._dependencies import dependencies
from deepnlp.viz._images import filters, reconstructions, samples
from deepnlp.viz._svg import SVG
from deepnlp.viz._trees import tree
from deepnlp.viz._words import words

__all__ = [
    "SVG",
    "comparison",
    "dependencies",
    "filters",
    "learning_curves",
    "reconstructions",
    "samples",
    "tree",
    "words",
]
