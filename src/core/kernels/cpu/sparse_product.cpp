// A product whose left operand is mostly zeros, as binary states are. Its other elements are
// listed, and each then adds one row of b to a strip of the output that stays in registers.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

constexpr int strip_vectors = 8;

/// Some rows of the output, and a stretch of the shared dimension.
struct Block {
  int64_t first_row, rows, first_position, depth;
  Nonzero* lists;  ///< `depth` places for each row.
  int32_t counts[listed_rows];
};

template <class Visit>
DEEPNLP_INLINE void for_each_nonzero(const float* values, int64_t size, Visit visit) {
  for_each_vector(size, [&](int64_t j, int count) DEEPNLP_BODY {
    uint32_t found = equal_lanes(load(values + j, count), Floats{}) ^ ((1u << lanes) - 1);
    for (; found != 0; found &= found - 1) {
      const int64_t at = j + __builtin_ctz(found);
      visit(static_cast<int32_t>(at), values[at]);
    }
  });
}

void list_rows(const Matrix& a, Block& block) {
  for (int64_t i = 0; i < block.rows; ++i) {
    Nonzero* list = block.lists + i * block.depth;
    int32_t count = 0;
    for_each_nonzero(a.row<float>(block.first_row + i) + block.first_position, block.depth,
                     [&](int32_t k, float value) DEEPNLP_BODY { list[count++] = {k, value}; });
    block.counts[i] = count;
  }
}

void list_columns(const Matrix& a, Block& block) {
  for (int32_t k = 0; k < block.depth; ++k) {
    for_each_nonzero(a.row<float>(block.first_position + k) + block.first_row, block.rows,
                     [&](int32_t i, float value) DEEPNLP_BODY {
                       block.lists[i * block.depth + block.counts[i]++] = {k, value};
                     });
  }
}

template <int vectors>
void add_strip(const Product op, const Block& block, int64_t column, int last_lanes, bool is_last) {
  const auto count = [&](int v) { return v + 1 == vectors ? last_lanes : lanes; };
  const bool adds = op.accumulate || block.first_position > 0;
  const float* b = op.b.row<float>(block.first_position) + column;
  for (int64_t i = 0; i < block.rows; ++i) {
    Floats sums[vectors] = {};
    const Nonzero* list = block.lists + i * block.depth;
    for (const Nonzero* entry = list; entry < list + block.counts[i]; ++entry) {
      const float* row = b + entry->position * op.b.stride;
      const Floats factor = splat(entry->value);
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        sums[v] = multiply_add(factor, load(row + v * lanes, count(v)), sums[v]);
      }
    }
    float* out = op.out.row<float>(block.first_row + i) + column;
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) {
      if (is_last && op.bias) sums[v] += load(op.bias.row<float>(0) + column + v * lanes, count(v));
      if (adds) sums[v] += load(out + v * lanes, count(v));
      store(out + v * lanes, sums[v], count(v));
    }
    if (is_last && op.function != Function::identity) {
      map_row(op.function, out, out, (vectors - 1) * lanes + last_lanes);
    }
  }
}

void sparse_product(const Product& op, Range rows, Range cols, Nonzero* lists) {
  const int64_t depth = op.b.rows;
  for (int64_t i = rows.begin; i < rows.end; i += listed_rows) {
    for (int64_t k = 0; k == 0 || k < depth; k += product_depth) {
      Block block = {
          i, smaller(listed_rows, rows.end - i), k, smaller(product_depth, depth - k), lists, {}};
      (op.transpose_a ? list_columns : list_rows)(op.a, block);
      const auto add = [&](auto vectors, int64_t column, int last_lanes) {
        add_strip<decltype(vectors)::value>(op, block, cols.begin + column, last_lanes,
                                            k + block.depth == depth);
      };
      for_each_strip<strip_vectors>(cols.end - cols.begin, add);
    }
  }
}

}  // namespace

void add_sparse_product_kernels(Kernels& kernels) {
  kernels.sparse_product = sparse_product;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
