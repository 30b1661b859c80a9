// A product whose left operand is mostly zeros, as binary states are. Its other elements are
// listed, and each then adds one row of b to a strip of the output that stays in registers. That
// is a load for every multiply-add, so b is cut into panels that fit the first cache.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

constexpr int strip_vectors = lanes == 16 ? 4 : 8;
constexpr int32_t strip_cols = strip_vectors * lanes;

/// Some rows of the output, and a stretch of the shared dimension.
struct Block {
  int64_t first_row, rows, first_position, depth;
};

/// A bit for each of up to 64 values that is not zero. One loop then visits them all, and ends in
/// one mispredicted branch.
DEEPNLP_INLINE uint64_t nonzero_bits(const float* values, int64_t size) {
  uint64_t bits = 0;
  for_each_vector(size, [&](int64_t j, int count) DEEPNLP_BODY {
    const uint64_t zeros = equal_lanes(load(values + j, count), Floats{});
    bits |= (zeros ^ ((1u << lanes) - 1)) << j;
  });
  return bits;
}

void list_rows(const Matrix a, const Block block, NonzeroLists& lists) {
  bool is_used[NonzeroLists::depth] = {};
  for (int64_t i = 0; i < block.rows; ++i) {
    const float* row = a.row<float>(block.first_row + i) + block.first_position;
    int32_t count = 0;
    for (int32_t start = 0; start < block.depth; start += 64) {
      uint64_t bits = nonzero_bits(row + start, smaller(64, block.depth - start));
      for (; bits != 0; bits &= bits - 1) {
        const int32_t k = start + __builtin_ctzll(bits);
        lists.entries[i][count++] = {k * strip_cols, row[k]};
        is_used[k] = true;
      }
    }
    lists.counts[i] = count;
  }
  for (int32_t k = 0; k < block.depth; ++k) {
    lists.note(k, is_used[k]);
  }
}

void list_columns(const Matrix a, const Block block, NonzeroLists& lists) {
  static_assert(NonzeroLists::rows <= 64);
  for (int64_t i = 0; i < block.rows; ++i) {
    lists.counts[i] = 0;
  }
  for (int32_t k = 0; k < block.depth; ++k) {
    const float* row = a.row<float>(block.first_position + k) + block.first_row;
    uint64_t bits = nonzero_bits(row, block.rows);
    lists.note(k, bits != 0);
    for (; bits != 0; bits &= bits - 1) {
      const int i = __builtin_ctzll(bits);
      lists.entries[i][lists.counts[i]++] = {k * strip_cols, row[i]};
    }
  }
}

template <int vectors>
__attribute__((noinline)) void add_strip(const Product op, const Block block,
                                         const NonzeroLists& lists, int64_t column, int last_lanes,
                                         float* panel) {
  const auto count = [&](int v) { return v + 1 == vectors ? last_lanes : lanes; };
  for (int32_t index = 0; index < lists.used_count; ++index) {
    const int64_t k = lists.used[index];
    const float* row = op.b.row<float>(block.first_position + k) + column;
    const int64_t later =
        block.first_position + lists.used[smaller(index + 8, lists.used_count - 1)];
    for (int j = 0; j <= vectors * lanes; j += 16) {
      __builtin_prefetch(op.b.row<float>(later) + column + j);
    }
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) {
      store(panel + k * strip_cols + v * lanes, load(row + v * lanes, count(v)));
    }
  }

  const bool adds = op.accumulate || block.first_position > 0;
  for (int64_t i = 0; i < block.rows; ++i) {
    Floats sums[vectors] = {};
    const NonzeroLists::Entry* end = lists.entries[i] + lists.counts[i];
    for (const NonzeroLists::Entry* entry = lists.entries[i]; entry < end; ++entry) {
      const float* row = panel + entry->offset;
      const Floats factor = splat(entry->value);
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        sums[v] = multiply_add(factor, load(row + v * lanes), sums[v]);
      }
    }
    float* out = op.out.row<float>(block.first_row + i) + column;
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) {
      if (adds) sums[v] += load(out + v * lanes, count(v));
      store(out + v * lanes, sums[v], count(v));
    }
  }
}

void sparse_product(const Product& op, Range rows, float* panel, NonzeroLists& lists) {
  const int64_t depth = op.b.rows;
  const int64_t stretches = (depth - 1) / NonzeroLists::depth + 1;
  for (int64_t stretch = 0; stretch < stretches; ++stretch) {
    const int64_t k = depth * stretch / stretches, end = depth * (stretch + 1) / stretches;
    for (int64_t i = rows.begin; i < rows.end; i += NonzeroLists::rows) {
      const Block block = {i, smaller(NonzeroLists::rows, rows.end - i), k, end - k};
      lists.used_count = 0;
      (op.transpose_a ? list_columns : list_rows)(op.a, block, lists);
      for_each_strip<strip_vectors>(op.out.cols, [&](auto vectors, int64_t column, int last) {
        add_strip<decltype(vectors)::value>(op, block, lists, column, last, panel);
      });
    }
  }
}

}  // namespace

void add_sparse_product_kernels(Kernels& kernels) {
  kernels.sparse_product = sparse_product;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
