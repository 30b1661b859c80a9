// L1 distances, tiled as a product is. An element costs three operations, where a product has one.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/vector.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

constexpr int distance_rows = 4;

DEEPNLP_INLINE Floats without_sign(Floats x) {
  return Floats(Ints(x) & 0x7fffffff);
}

template <int rows, int vectors>
void measure_tile(const Matrix a, const float* panel, const Matrix out) {
  Floats sums[rows][vectors] = {};
  for (int64_t k = 0; k < a.cols; ++k, panel += panel_cols) {
#pragma GCC unroll 4
    for (int i = 0; i < rows; ++i) {
      const Floats x = splat(a.row<float>(i)[k]);
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) {
        sums[i][v] += without_sign(x - load(panel + v * lanes));
      }
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
    for (int v = 0; v < vectors; ++v) {
      const auto count = static_cast<int>(smaller(lanes, out.cols - v * lanes));
      store(out.row<float>(i) + v * lanes, sums[i][v], count);
    }
  }
}

void distances(const Matrix& a, const float* panel, const Matrix& out) {
  with_constant<tile_vectors>((out.cols + lanes - 1) / lanes, [&](auto width) DEEPNLP_BODY {
    constexpr int vectors = decltype(width)::value;
    int64_t i = 0;
    for (; i + distance_rows <= a.rows; i += distance_rows) {
      measure_tile<distance_rows, vectors>(a.slice_rows(i, distance_rows), panel,
                                           out.slice_rows(i, distance_rows));
    }
    for (; i < a.rows; ++i) {
      measure_tile<1, vectors>(a.slice_rows(i, 1), panel, out.slice_rows(i, 1));
    }
  });
}

}  // namespace

void add_distance_kernels(Kernels& kernels) {
  kernels.distances = distances;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
