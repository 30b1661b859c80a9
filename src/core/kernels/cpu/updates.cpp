// Optimiser steps.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

DEEPNLP_INLINE float* row_or_null(const Matrix& matrix, int64_t row) {
  return matrix ? matrix.row<float>(row) : nullptr;
}

DEEPNLP_INLINE void prefetch_row(const Matrix& matrix, int64_t row) {
  for (int64_t j = 0; j < matrix.cols; j += 16) {
    __builtin_prefetch(matrix.row<float>(row) + j, 1);
  }
}

void update(const Update& original, Range rows) {
  constexpr int64_t lookahead = 12;
  const Update op = original;  // A local copy cannot alias the stores, so it stays in registers.
  const Floats clip = Formula::clip_factor(op);

  for (int64_t i = rows.begin; i < rows.end; ++i) {
    if (op.rows && i + lookahead < rows.end) {
      prefetch_row(op.weights, op.rows[i + lookahead]);
      prefetch_row(op.first_moment, op.rows[i + lookahead]);
      prefetch_row(op.second_moment, op.rows[i + lookahead]);
    }
    const int64_t row = op.rows ? op.rows[i] : i;
    const float* gradient = op.gradient.row<float>(i);
    float* weights = op.weights.row<float>(row);
    float* first = row_or_null(op.first_moment, row);
    float* second = row_or_null(op.second_moment, row);

    for_each_vector(op.weights.cols, [&](int64_t j, int count) DEEPNLP_BODY {
      Floats w = load(weights + j, count);
      Floats m = first ? load(first + j, count) : Floats{};
      Floats v = second ? load(second + j, count) : Floats{};
      Formula::update(op.step, clip * load(gradient + j, count), w, m, v);
      store(weights + j, w, count);
      if (first) store(first + j, m, count);
      if (second) store(second + j, v, count);
    });
  }
}

void decay(const Decay& original, Range rows) {
  const Decay op = original;
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    float* weights = op.weights.row<float>(op.rows[i]);
    const float* second = row_or_null(op.second_moment, op.rows[i]);
    const Floats elapsed = splat(op.elapsed[i]);
    for_each_vector(op.weights.cols, [&](int64_t j, int count) DEEPNLP_BODY {
      const Floats v = second ? load(second + j, count) : Floats{};
      store(weights + j, Formula::decay(op.step, elapsed, load(weights + j, count), v), count);
    });
  }
}

}  // namespace

void add_update_kernels(Kernels& kernels) {
  kernels.update = update;
  kernels.decay = decay;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
