#pragma once

#include <cstdint>
#include <vector>

#include "base/parallel.h"

namespace deepnlp::core {

/// Between the nodes of two sentences: the words in order, and then the phrases by their ends, the
/// shorter first.
struct NodeDistances {
  float at(int64_t row, int64_t col) const { return values[row * cols() + col]; }
  int64_t rows() const { return static_cast<int64_t>(nodes[0].size()); }
  int64_t cols() const { return static_cast<int64_t>(nodes[1].size()); }

  /// The least distance in each cell of a `size` x `size` grid, row by row.
  std::vector<float> pooled(int64_t size) const;

  /// For each of some nodes of one side, the distance to the nearest of some of the other's.
  std::vector<float> nearest(int side, Range own, Range others) const;

  std::vector<Range> nodes[2];  ///< The words of each.
  std::vector<float> values;
};

}  // namespace deepnlp::core
