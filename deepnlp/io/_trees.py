from __future__ import annotations

from collections.abc import Iterator

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.tree import Tree
from deepnlp.io._files import Source, name_of, read_lines


def tree_batches(batches: Iterator[list[str]], name: str) -> Iterator[list[tuple[Tree, int]]]:
    """The trees as they are completed, each with the line where it began."""
    reader = _core.BracketReader(name.encode(errors="replace"))
    for lines in batches:
        yield [(Tree._wrap(tree), line) for tree, line in reader.read("\n".join([*lines, ""]))]
    reader.finish()


def parse_trees(batches: Iterator[list[str]], name: str) -> list[tuple[Tree, int]]:
    trees = [found for batch in tree_batches(batches, name) for found in batch]
    if not trees:
        raise InputError(f"{name} is empty; expected trees in brackets")
    return trees


@public("deepnlp.io")
def read_trees(source: Source, *, encoding: str = "utf-8") -> list[Tree]:
    """Reads trees in brackets, one to a line or indented, as the Penn Treebank and NLTK write them.

    Labels are kept as they are; :meth:`Tree.normalize` simplifies a treebank's.

    Parameters
    ----------
    encoding
        Of the file's text.

    Examples
    --------
    >>> from io import StringIO
    >>> read_trees(StringIO("(1 (2 not) (3 good))"))[0].leaves()
    ['not', 'good']
    """
    return [tree for tree, _ in parse_trees(read_lines(source, encoding), name_of(source))]
