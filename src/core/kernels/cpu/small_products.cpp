// A product of two small matrices in each row. They are used once, so nothing is packed.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

/// Each row of the result is a weighted sum of the rows of b. Even and odd terms are summed apart,
/// to hide the latency.
template <int vectors>
DEEPNLP_INLINE void sum_rows(const SmallProducts& op, const float* a, const float* b, float* out,
                             int last_lanes) {
  const int64_t row_step = op.transpose_a ? 1 : op.depth;
  const int64_t depth_step = op.transpose_a ? op.rows : 1;
  const auto count = [&](int v) { return v + 1 == vectors ? last_lanes : lanes; };
  for (int64_t i = 0; i < op.rows; ++i, a += row_step, out += op.cols) {
    Floats even[vectors] = {}, odd[vectors] = {};
    const auto add_term = [&](int64_t k, Floats* sums) DEEPNLP_BODY {
      const Floats factor = splat(a[k * depth_step]);
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) {
        sums[v] = multiply_add(factor, load(b + k * op.cols + v * lanes, count(v)), sums[v]);
      }
    };
    for (int64_t k = 0; k + 1 < op.depth; k += 2) {
      add_term(k, even);
      add_term(k + 1, odd);
    }
    if (op.depth % 2 == 1) add_term(op.depth - 1, even);
#pragma GCC unroll 4
    for (int v = 0; v < vectors; ++v) {
      const Floats old = op.accumulate ? load(out + v * lanes, count(v)) : Floats{};
      store(out + v * lanes, even[v] + odd[v] + old, count(v));
    }
  }
}

/// With b transposed, each element is a dot product of two rows.
DEEPNLP_INLINE void dot_rows(const SmallProducts& op, const float* a, const float* b, float* out) {
  for (int64_t i = 0; i < op.rows; ++i, a += op.depth) {
    for (int64_t j = 0; j < op.cols; ++j, ++out) {
      Floats sum = {};
      for_each_vector(op.depth, [&](int64_t k, int count) DEEPNLP_BODY {
        sum = multiply_add(load(a + k, count), load(b + j * op.depth + k, count), sum);
      });
      *out = sum_of_lanes(sum)[0] + (op.accumulate ? *out : 0);
    }
  }
}

void small_products(const SmallProducts& original, Range examples) {
  const SmallProducts op = original;  // The stores could alias the original.
  for (int64_t example = examples.begin; example < examples.end; ++example) {
    const float* a = op.a.row<float>(example);
    const float* b = op.b.row<float>(example);
    float* out = op.out.row<float>(example);
    if (op.transpose_b) {
      dot_rows(op, a, b, out);
      continue;
    }
    for_each_strip<4>(op.cols, [&](auto vectors, int64_t column, int last_lanes) DEEPNLP_BODY {
      sum_rows<decltype(vectors)::value>(op, a, b + column, out + column, last_lanes);
    });
  }
}

}  // namespace

void add_small_product_kernels(Kernels& kernels) {
  kernels.small_products = small_products;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
