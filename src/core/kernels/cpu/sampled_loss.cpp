// The table is too large for the caches, so each of its rows is read once, and serves the scores
// and then the gradient of x while it is at hand.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

constexpr int64_t rows_together = 4;

/// Meanwhile it fetches as much of `upcoming`, if that is given.
DEEPNLP_INLINE float dot(const float* x, const float* y, int64_t size, const float* upcoming) {
  constexpr int accumulators = 4;
  Floats sums[accumulators] = {};
  int64_t j = 0;
  for (; j + accumulators * lanes <= size; j += accumulators * lanes) {
#pragma GCC unroll 4
    for (int k = 0; k < accumulators; ++k) {
      const int64_t at = j + k * lanes;
      if (upcoming && k * lanes % 16 == 0) __builtin_prefetch(upcoming + at, 0, 2);
      sums[k] = multiply_add(load(x + at), load(y + at), sums[k]);
    }
  }
  for_each_vector(size - j, [&](int64_t k, int count) DEEPNLP_BODY {
    if (upcoming) __builtin_prefetch(upcoming + j + k, 0, 2);
    sums[0] = multiply_add(load(x + j + k, count), load(y + j + k, count), sums[0]);
  });
  return sum_of_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]))[0];
}

/// Leaves them in `errors`.
void find_scores(const SampledLoss op, Range rows, int64_t last_row) {
  float* scores = op.errors.row<float>(0);
  for (int64_t r = rows.begin; r < rows.end; ++r) {
    const float* weights = op.table.row<float>(op.rows[r]);
    const float bias = op.bias.row<float>(op.rows[r])[0];
    const int32_t later = op.rows[smaller(r + rows_together, last_row)];
    __builtin_prefetch(op.bias.row<float>(later));
    const int64_t first = op.readers.begin(r);
    for (int64_t entry = first; entry < op.readers.begin(r + 1); ++entry) {
      const float* x = op.x.row<float>(op.readers.ids[entry]);
      scores[entry] =
          bias + (entry == first ? dot(x, weights, op.x.cols, op.table.row<float>(later))
                                 : dot(x, weights, op.x.cols, nullptr));
    }
  }
}

void compare_with_targets(const SampledLoss& op, Range entries) {
  float* errors = op.errors.row<float>(0) + entries.begin;
  float* losses = op.losses.row<float>(0) + entries.begin;
  for_each_vector(entries.end - entries.begin, [&](int64_t j, int count) DEEPNLP_BODY {
    const Floats z = load(errors + j, count);
    const Floats target = load(op.targets + entries.begin + j, count);
    const Floats weight = load(op.readers.weights + entries.begin + j, count);
    store(losses + j, weight * Formula::loss(op.kind, z, target), count);
    store(errors + j, weight * Formula::loss_gradient(op.kind, z, target), count);
  });
}

void send_errors_back(const SampledLoss op, Range rows) {
  for (int64_t r = rows.begin; r < rows.end; ++r) {
    const float* weights = op.table.row<float>(op.rows[r]);
    float sum = 0;
    for (int64_t entry = op.readers.begin(r); entry < op.readers.begin(r + 1); ++entry) {
      const float error = op.errors.row<float>(0)[entry];
      float* out = op.x_gradient.row<float>(op.readers.ids[entry]);
      for_each_vector(op.x.cols, [&](int64_t j, int count) DEEPNLP_BODY {
        const Floats w = load(weights + j, count);
        store(out + j, multiply_add(splat(error), w, load(out + j, count)), count);
      });
      sum += error;
    }
    op.bias_gradient.row<float>(r)[0] = sum;
  }
}

void sampled_loss(const SampledLoss& op, Range rows) {
  for (int64_t first = rows.begin; first < rows.end; first += rows_together) {
    const Range some = {first, smaller(first + rows_together, rows.end)};
    find_scores(op, some, rows.end - 1);
    compare_with_targets(op, {op.readers.begin(some.begin), op.readers.begin(some.end)});
    send_errors_back(op, some);
  }
}

}  // namespace

void add_sampled_loss_kernels(Kernels& kernels) {
  kernels.sampled_loss = sampled_loss;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
