#pragma once

#include "launch.cuh"

namespace deepnlp::core::cuda {

/// The weighted rows that some bags list.
struct BagEntries {
  Matrix table;
  const int32_t* ids;
  const float* weights;

  /// Of column j, over every `step`th entry from `begin`.
  __device__ float sum(int64_t begin, int64_t end, int step, int64_t j) const {
    float total = 0;
    for (int64_t entry = begin; entry < end; entry += step) {
      total += (weights ? weights[entry] : 1) * at(table, ids[entry], j);
    }
    return total;
  }
};

/// A block has 32 columns of eight bags, and each warp sums its own bag. But a gradient has a few
/// very long bags, one for each common feature, and the warps share each of those.
template <class Sink>
void sum_ragged_bags(const BagEntries& entries, const Bags& bags, const Sink& sink) {
  const int64_t cols = entries.table.cols, strips = divide_up(cols, warp_threads);
  for_each_block(divide_up(bags.count, block_warps) * strips, [=] __device__(int64_t block) {
    constexpr int64_t longest_unshared = 48;
    __shared__ float parts[block_warps][warp_threads];
    const int64_t first = block / strips * block_warps, j = block % strips * warp_threads + lane();
    const auto is_long = [&](int64_t bag) {
      return bags.offsets[bag + 1] - bags.offsets[bag] > longest_unshared;
    };

    const int64_t own = first + warp();
    if (own < bags.count && j < cols && !is_long(own)) {
      sink(own, j, entries.sum(bags.offsets[own], bags.offsets[own + 1], 1, j));
    }
    for (int64_t bag = first; bag < first + block_warps && bag < bags.count; ++bag) {
      if (!is_long(bag)) continue;
      const int64_t begin = bags.offsets[bag] + warp(), end = bags.offsets[bag + 1];
      parts[warp()][lane()] = j < cols ? entries.sum(begin, end, block_warps, j) : 0;
      __syncthreads();
      if (warp() == 0 && j < cols) sink(bag, j, sum_over_warps(parts));
      __syncthreads();
    }
  });
}

/// sink(i, j, the weighted sum of column j over bag i)
template <class Sink>
void sum_bags(const BagSum& op, const Sink& sink) {
  const float* weights = op.factors ? op.factors.row<float>(0) : op.bags.weights;
  const BagEntries entries = {op.table, op.bags.ids, weights};
  if (op.bags.offsets) return sum_ragged_bags(entries, op.bags, sink);
  const int64_t width = op.bags.width;
  for_each_element(op.bags.count, op.table.cols, [=] __device__(int64_t i, int64_t j) {
    sink(i, j, entries.sum(i * width, (i + 1) * width, 1, j));
  });
}

}  // namespace deepnlp::core::cuda
