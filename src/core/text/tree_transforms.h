#pragma once

#include "text/tree.h"

namespace deepnlp::core {

/// Starts the label of a node that binarisation added.
constexpr char added_node_mark = '@';

/// Groups the children of a node that has more than two: (X a b c) becomes (X a (@X b c)), or to
/// the left (X (@X a b) c).
Tree binarize(const Tree& tree, bool to_the_left);

/// Splices out the nodes that `binarize` added.
Tree unbinarize(const Tree& tree);

/// Drops a treebank's empty elements, the function tags and indices of its labels (NP-SBJ-1 becomes
/// NP), and an outer bracket without a label.
Tree normalize(const Tree& tree);

}  // namespace deepnlp::core
