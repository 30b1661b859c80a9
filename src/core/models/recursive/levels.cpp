#include "models/recursive/levels.h"

#include <numeric>

namespace deepnlp::core {

Levels::Levels(Tape& tape, View<const BinaryTree> all)
    : trees(all), first_nodes(tape.host_array<int32_t>(all.size() + 1)) {
  first_nodes[0] = 0;
  for (size_t i = 0; i < trees.size(); ++i) {
    leaves += trees[i].leaves;
    first_nodes[i + 1] = nodes += trees[i].nodes();
  }

  const View<int32_t> heights = tape.host_array<int32_t>(nodes);
  int32_t tallest = 0;
  for (size_t i = 0; i < trees.size(); ++i) {
    int32_t* own = &heights[first_nodes[i]];
    std::fill_n(own, trees[i].leaves, 0);
    for (int32_t k = 0; k + 1 < trees[i].leaves; ++k) {
      const Merge& merge = trees[i].merges[k];
      own[trees[i].leaves + k] = 1 + std::max(own[merge.left], own[merge.right]);
    }
    tallest = std::max(tallest, own[trees[i].nodes() - 1]);
  }

  // A counting sort. Counts sit two places on, so that filling moves each start into its own.
  const View<int32_t> next = tape.host_array<int32_t>(tallest + 3, 0);
  for (const int32_t height : heights) {
    ++next[height + 2];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  rows = tape.host_array<int32_t>(nodes);
  for (int32_t node = 0; node < nodes; ++node) {
    rows[node] = next[heights[node] + 1]++;
  }
  starts = next.slice(0, tallest + 2);

  children = tape.host_array<int32_t>(2 * merges());
  for (size_t i = 0; i < trees.size(); ++i) {
    for (int32_t k = 0; k + 1 < trees[i].leaves; ++k) {
      int32_t* pair = &children[2 * (row(i, trees[i].leaves + k) - leaves)];
      pair[0] = row(i, trees[i].merges[k].left);
      pair[1] = row(i, trees[i].merges[k].right);
    }
  }
}

View<int32_t> Levels::roots(Tape& tape) const {
  const View<int32_t> all = tape.host_array<int32_t>(trees.size());
  for (size_t tree = 0; tree < all.size(); ++tree) {
    all[tree] = root(tree);
  }
  return all;
}

}  // namespace deepnlp::core
