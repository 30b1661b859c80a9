from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.tree import Tree
from deepnlp._data.views.trees import draw_tree
from deepnlp.viz._svg import SVG


@public("deepnlp.viz")
def tree(tree: Tree) -> SVG:
    """Draws a tree, each node coloured by its label.

    For a tree from a model's ``annotate``, a node is paler the less sure the model is, and shows
    its probabilities under the pointer.
    """
    if not isinstance(tree, Tree):
        raise InputError(f"expected a Tree, not {type(tree).__name__}")
    return SVG(draw_tree(tree))
