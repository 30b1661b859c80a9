// Backpropagation through structure (Goller and Kuechler 1996), batched by height. The nodes of one
// height in all of a batch's trees are composed together, and the tape's reversal does the rest.
#pragma once

#include "graph/operations.h"
#include "models/recursive/forest.h"

namespace deepnlp::core {

/// Assigns a matrix row to each node of a batch of trees: first the words in order, then the other
/// nodes by height. The arrays live in the tape's memory.
struct Levels {
  Levels(Tape& tape, View<const BinaryTree> trees);

  int32_t row(size_t tree, int32_t node) const { return rows[first_nodes[tree] + node]; }
  int32_t root(size_t tree) const { return rows[first_nodes[tree + 1] - 1]; }
  View<int32_t> roots(Tape& tape) const;
  int32_t merges() const { return nodes - leaves; }

  View<const BinaryTree> trees;
  int32_t leaves = 0, nodes = 0;
  View<int32_t> first_nodes;  ///< Where each tree starts in `rows`, and where the last ends.
  View<int32_t> rows;
  View<int32_t> children;  ///< Two rows for each row from `leaves` on.
  View<int32_t> starts;    ///< The first row of each height, and then `nodes`.
};

/// What a parser scores its spans from.
struct SpanFeatures {
  Tensor words;
  Tensor boundaries;  ///< Two rows each: for a span that starts there, and for one that ends there.
};

/// A batch of trees on a tape, with a vector for each node.
struct Phrases {
  Levels levels;
  Tensor vectors;
  SpanFeatures features = {};
};

/// Every node's state, from those of the words and `compose(children's states side by side)`.
template <class Compose>
Tensor compose_trees(const Levels& levels, Tensor words, Compose compose) {
  const Tensor states = buffer(words.tape(), levels.nodes, words.cols());
  write_rows(states, 0, words);
  for (size_t height = 1; height + 1 < levels.starts.size(); ++height) {
    const int32_t first = levels.starts[height], count = levels.starts[height + 1] - first;
    const auto pairs = levels.children.slice(2 * (first - levels.leaves), 2 * count);
    write_rows(states, first, compose(take_rows(states, pairs, 2)));
  }
  return states;
}

}  // namespace deepnlp::core
