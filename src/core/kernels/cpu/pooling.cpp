// Rows that are r or more away on one side all get the same distance vector, so their maximum is
// kept as a running one. A row then costs 2r + 1 comparisons, however long its sequence is.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/vector.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

/// In each lane, the largest value so far and where it was found.
struct Leader {
  Floats value, place;

  DEEPNLP_INLINE void challenge(Floats other, Floats other_place) {
    place = other > value ? other_place : place;
    value = max(other, value);
  }
};

DEEPNLP_INLINE void pool_vector(const DistancePool& op, Range rows, int64_t column, int count) {
  const int64_t r = op.distances.rows / 2, length = rows.end - rows.begin;
  const auto x = [&](int64_t t)
                     DEEPNLP_BODY { return load(op.x.row<float>(rows.begin + t) + column, count); };
  const auto distance = [&](int64_t d) DEEPNLP_BODY {
    return load(op.distances.row<float>(r + d) + column, count);
  };
  const auto out = [&](int64_t i)
                       DEEPNLP_BODY { return op.out.row<float>(rows.begin + i) + column; };
  const auto winner = [&](int64_t i)
                          DEEPNLP_BODY { return op.winners.row<float>(rows.begin + i) + column; };

  Leader right = {splat(-infinity), splat(length - 1)};
  for (int64_t i = length - 1 - r; i >= 0; --i) {
    Leader nearer = {x(i + r), splat(i + r)};
    nearer.challenge(right.value, right.place);
    right = nearer;
    store(out(i), right.value, count);
    store(winner(i), right.place, count);
  }

  Leader left = {splat(-infinity), splat(0)};
  for (int64_t i = 0; i < length; ++i) {
    if (i >= r) left.challenge(x(i - r), splat(i - r));
    Leader best = {left.value + distance(-r), left.place};
    const int64_t first = i - smaller(i, r - 1), last = smaller(i + r, length);
    Floats place = splat(first);
    for (int64_t t = first; t < last; ++t, place += 1) {
      best.challenge(x(t) + distance(t - i), place);
    }
    if (i + r < length) best.challenge(load(out(i), count) + distance(r), load(winner(i), count));
    store(out(i), best.value, count);
    store(winner(i), best.place - splat(i), count);
  }
}

void distance_pool(const DistancePool& original, Range sequences) {
  const DistancePool op = original;  // The stores could alias the original.
  for (int64_t index = sequences.begin; index < sequences.end; ++index) {
    const Range rows = {op.offsets[index], op.offsets[index + 1]};
    for_each_vector(op.x.cols,
                    [&](int64_t j, int count) DEEPNLP_BODY { pool_vector(op, rows, j, count); });
  }
}

void distance_pool_gradient(const DistancePoolGradient& op, Range cols) {
  const int64_t r = op.distances.rows / 2;
  float* of_distances = op.distances.row<float>(r);
  for (int64_t i = 0; i < op.out.rows; ++i) {
    const float *given = op.out.row<float>(i), *winners = op.forward.winners.row<float>(i);
    float* of_x = op.x.row<float>(i);
    for (int64_t j = cols.begin; j < cols.end; ++j) {
      const auto away = static_cast<int64_t>(winners[j]);
      const int64_t clipped = -smaller(-smaller(away, r), r);
      of_x[away * op.x.stride + j] += given[j];
      of_distances[clipped * op.distances.stride + j] += given[j];
    }
  }
}

}  // namespace

void add_pooling_kernels(Kernels& kernels) {
  kernels.distance_pool = distance_pool;
  kernels.distance_pool_gradient = distance_pool_gradient;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
