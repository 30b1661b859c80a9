// Products by int8 weights, on processors that multiply and add vectors of bytes. Weight
// (k, j) is input_scale[k] code[k][j] output_scale[j], and is used exactly. A row of a, times the
// input scales, is rounded to step (byte - zero) with a step and a zero of its own, so that
//   out[j] = step output_scale[j] (sum_k byte[k] code[k][j] - zero sum_k code[k][j]).
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

#ifdef DEEPNLP_BYTES
namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

constexpr int tile_rows = lanes == 16 ? 6 : 4;  // AVX2 needs registers for the 16-bit sums.
constexpr int64_t most_block_rows = 16 * tile_rows;
constexpr int64_t lane_bytes = 4;

/// Up to this, the sums fit 32 bits and a tile's rows fit the scratch memory.
constexpr int64_t most_depth = product_depth * panel_cols * sizeof(float) / 8;

/// Packed weights are the input scales and then panels. Each is this and then its codes, where a
/// lane holds four of a column's.
struct PanelHead {
  Floats output_scales[tile_vectors];
  Ints code_sums[tile_vectors];
};

struct Layout {
  explicit Layout(int64_t inputs) : depth((inputs + lanes - 1) / lanes * lanes) {}

  int64_t panel_start(int64_t panel) const {
    return depth * sizeof(float) + panel * (sizeof(PanelHead) + depth * panel_cols);
  }

  int64_t depth;  ///< Padded to whole vectors.
};

size_t int8_packed_bytes(int64_t inputs, int64_t outputs) {
  if (inputs > most_depth) return 0;
  return Layout(inputs).panel_start((outputs + panel_cols - 1) / panel_cols);
}

void pack_int8(const Int8Weights& b, bool transposed, std::byte* packed) {
  const int64_t inputs = transposed ? b.cols : b.rows, outputs = transposed ? b.rows : b.cols;
  const int64_t input_step = transposed ? 1 : b.cols, output_step = transposed ? b.cols : 1;
  __builtin_memset(packed, 0, int8_packed_bytes(inputs, outputs));
  for (int64_t k = 0; k < inputs; ++k) {
    reinterpret_cast<float*>(packed)[k] = transposed ? 1 : b.scales[k / b.group_rows];
  }
  for (int64_t j = 0; j < outputs; ++j) {
    auto* head = reinterpret_cast<PanelHead*>(packed + Layout(inputs).panel_start(j / panel_cols));
    const int64_t col = j % panel_cols;
    int8_t* codes = reinterpret_cast<int8_t*>(head + 1) + col * lane_bytes;
    int32_t sum = 0;
    for (int64_t k = 0; k < inputs; ++k) {
      const int8_t code = b.codes[k * input_step + j * output_step];
      codes[k / lane_bytes * lane_bytes * panel_cols + k % lane_bytes] = code;
      sum += code;
    }
    head->code_sums[col / lanes][col % lanes] = sum;
    head->output_scales[col / lanes][col % lanes] = transposed ? b.scales[j / b.group_rows] : 1;
  }
}

struct Rounding {
  float step;
  int32_t zero;
};

/// The range takes one step less than a byte has, so that 0 can fall on a whole one and the ends
/// still fit.
Rounding round_row(const float* x, const float* scales, int64_t size, uint8_t* bytes) {
  Floats above = {}, below = {};
  for_each_vector(size, [&](int64_t k, int count) DEEPNLP_BODY {
    const Floats value = load(x + k, count) * load(scales + k);
    above = max(above, value);
    below = max(below, -value);
  });
  below = max_of_lanes(below);
  const Floats step = max((max_of_lanes(above) + below) / (largest_byte - 1), splat(1e-30f));
  const Floats per_step = 1 / step;
  const Ints zero = __builtin_convertvector(below * per_step + 0.5f, Ints);
  const Floats offset = to_floats(zero) + 0.5f;
  for_each_vector(size, [&](int64_t k, int count) DEEPNLP_BODY {
    const Floats steps = multiply_add(load(x + k, count) * load(scales + k), per_step, offset);
    store_bytes(bytes + k, __builtin_convertvector(steps, Ints));
  });
  return {step[0], zero[0]};
}

struct Tile {
  const uint8_t* a;
  const Rounding* roundings;
  int64_t depth;
  const PanelHead* panel;
  float* out;
  int64_t out_stride;
  int last_lanes;
  bool accumulate;
  const float* bias;
};

template <int rows, int vectors>
DEEPNLP_BYTES __attribute__((noinline)) void multiply_tile(const Tile tile) {
  Ints sums[rows][vectors] = {};
  const auto* b = reinterpret_cast<const Ints*>(tile.panel + 1);
  for (int64_t k = 0; k < tile.depth; k += lane_bytes, b += tile_vectors) {
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      int32_t four;
      __builtin_memcpy(&four, tile.a + i * tile.depth + k, sizeof four);
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        sums[i][v] = multiply_add_bytes(four + Ints{}, b[v], sums[i][v]);
      }
    }
  }

#pragma GCC unroll 8
  for (int v = 0; v < vectors; ++v) {
    const int count = v + 1 == vectors ? tile.last_lanes : lanes;
    const Floats bias = tile.bias ? load(tile.bias + v * lanes, count) : Floats{};
    const Floats scales = tile.panel->output_scales[v];
    const Ints code_sums = tile.panel->code_sums[v];
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      const auto [step, zero] = tile.roundings[i];
      float* out = tile.out + i * tile.out_stride + v * lanes;
      const Floats sum =
          multiply_add(to_floats(sums[i][v] - zero * code_sums), step * scales, bias);
      store(out, tile.accumulate ? sum + load(out, count) : sum, count);
    }
  }
}

void multiply_panel(const Product& op, Range rows, int64_t panel, const uint8_t* bytes,
                    const Rounding* roundings) {
  const Layout layout(op.a.cols);
  const int64_t j = panel * panel_cols, width = smaller(panel_cols, op.out.cols - j);
  for (int64_t i = rows.begin; i < rows.end; i += tile_rows) {
    const int64_t height = smaller(tile_rows, rows.end - i);
    const Tile tile = {bytes + (i - rows.begin) * layout.depth,
                       roundings + (i - rows.begin),
                       layout.depth,
                       reinterpret_cast<const PanelHead*>(op.int8_b + layout.panel_start(panel)),
                       op.out.row<float>(i) + j,
                       op.out.stride,
                       static_cast<int>((width - 1) % lanes + 1),
                       op.accumulate,
                       op.bias ? op.bias.row<float>(0) + j : nullptr};
    with_constant<tile_rows>(height, [&](auto r) DEEPNLP_BODY {
      with_constant<tile_vectors>((width + lanes - 1) / lanes, [&](auto v) DEEPNLP_BODY {
        multiply_tile<decltype(r)::value, decltype(v)::value>(tile);
      });
    });
    for (int64_t row = 0; row < height && op.function != Function::identity; ++row) {
      float* out = tile.out + row * tile.out_stride;
      map_row(op.function, out, out, width);
    }
  }
}

void int8_product(const Product& op, Range rows, Range panels, float* scratch) {
  constexpr int64_t scratch_bytes = product_depth * panel_cols * sizeof(float);
  static_assert(tile_rows * most_depth <= scratch_bytes);
  const int64_t depth = Layout(op.a.cols).depth;
  const int64_t block = smaller(most_block_rows, scratch_bytes / depth / tile_rows * tile_rows);
  const auto* scales = reinterpret_cast<const float*>(op.int8_b);
  auto* bytes = reinterpret_cast<uint8_t*>(scratch);
  Rounding roundings[most_block_rows];
  for (int64_t first = rows.begin; first < rows.end; first += block) {
    const int64_t count = smaller(block, rows.end - first);
    for (int64_t i = 0; i < count; ++i) {
      roundings[i] = round_row(op.a.row<float>(first + i), scales, op.a.cols, bytes + i * depth);
    }
    for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
      multiply_panel(op, {first, first + count}, panel, bytes, roundings);
    }
  }
}

}  // namespace

Kernels with_int8(Kernels kernels) {
  kernels.int8_packed_bytes = int8_packed_bytes;
  kernels.pack_int8 = pack_int8;
  kernels.int8_product = int8_product;
  return kernels;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
#endif
