// Each element of a result has a thread, which looks through the element's own sequence.
#include "cuda_backend.h"
#include "launch.cuh"

namespace deepnlp::core::cuda {
namespace {

DEEPNLP_INLINE int64_t distance_row(const DistancePool& op, int64_t away) {
  const int64_t r = op.distances.rows / 2;
  return away < -r ? 0 : r + (away > r ? r : away);
}

/// The offsets of the sequence that holds a row.
DEEPNLP_INLINE const int32_t* sequence_of(const DistancePool& op, int64_t row) {
  int64_t low = 0, high = op.count;
  while (high - low > 1) {
    const int64_t middle = (low + high) / 2;
    (op.offsets[middle] <= row ? low : high) = middle;
  }
  return op.offsets + low;
}

}  // namespace

void CudaBackend::run(const DistancePool& op) {
  for_each_element(op.x.rows, op.x.cols, [=] __device__(int64_t i, int64_t j) {
    const int32_t* rows = sequence_of(op, i);
    for (int64_t t = rows[0]; t < rows[1]; ++t) {
      const float value = at(op.x, t, j) + at(op.distances, distance_row(op, t - i), j);
      if (t > rows[0] && !(value > at(op.out, i, j))) continue;
      at(op.out, i, j) = value;
      at(op.winners, i, j) = static_cast<float>(t - i);
    }
  });
}

void CudaBackend::run(const DistancePoolGradient& op) {
  const DistancePool pool = op.forward;
  const Matrix given = op.out, of_x = op.x, of_distances = op.distances;
  for_each_element(of_x.rows, of_x.cols, [=] __device__(int64_t t, int64_t j) {
    const int32_t* rows = sequence_of(pool, t);
    for (int64_t i = rows[0]; i < rows[1]; ++i) {
      if (at(pool.winners, i, j) == static_cast<float>(t - i)) at(of_x, t, j) += at(given, i, j);
    }
  });
  for_each_warp(of_distances.rows * of_distances.cols, [=] __device__(int64_t element) {
    const int64_t row = element / of_distances.cols, j = element % of_distances.cols;
    float part = 0;
    for (int64_t i = lane(); i < given.rows; i += warp_threads) {
      const auto away = static_cast<int64_t>(at(pool.winners, i, j));
      if (distance_row(pool, away) == row) part += at(given, i, j);
    }
    const float sum = warp_sum(part);
    if (lane() == 0) at(of_distances, row, j) += sum;
  });
}

}  // namespace deepnlp::core::cuda
