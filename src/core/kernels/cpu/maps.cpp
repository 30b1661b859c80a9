// Elementwise kernels.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

/// The vector of a matrix that an elementwise kernel is at.
struct Position {
  int64_t row, column;
  int count;

  DEEPNLP_INLINE Floats of(const Matrix& x) const {
    return load(x.row<float>(row) + column, count);
  }

  DEEPNLP_INLINE Words draw(RandomKey key, int64_t cols) const {
    return key.bits(Words(lane_numbers) + static_cast<uint32_t>(row * cols + column));
  }
};

/// Whether all are absent, or as wide as `shape` and without gaps.
template <class... Matrices>
DEEPNLP_INLINE bool are_dense(const Matrix& shape, const Matrices&... others) {
  const auto is_dense = [&](const Matrix& x) DEEPNLP_BODY {
    return !x || (x.cols == shape.cols && x.stride == shape.cols);
  };
  return (is_dense(shape) && ... && is_dense(others));
}

/// Dense operands are walked as one long row, which spares a partial vector at the end of each.
template <class Element>
DEEPNLP_INLINE void assign(const Matrix out, bool accumulate, Range rows, bool dense,
                           Element element) {
  const int64_t together = dense ? rows.end - rows.begin : 1;
  for (int64_t i = rows.begin; i < rows.end; i += together) {
    for_each_vector(together * out.cols, [&](int64_t j, int count) DEEPNLP_BODY {
      const Position at = {i, j, count};
      const Floats value = element(at);
      store(out.row<float>(i) + j, accumulate ? value + at.of(out) : value, count);
    });
  }
}

/// Calls `visit(function)` with a constant, so that the choice is made outside the loop.
template <class Visit>
DEEPNLP_INLINE void with_function(Function function, Visit visit) {
  constexpr int functions = static_cast<int>(Function::log) + 1;
  with_constant<functions>(static_cast<int>(function) + 1, [&](auto n) DEEPNLP_BODY {
    visit(static_cast<Function>(decltype(n)::value - 1));
  });
}

void combine(const Combine& op, Range rows) {
  const Floats x_scale = Formula::constant(op.x_scale);
  const Floats y_scale = Formula::constant(op.y_scale);
  const Floats constant = Formula::constant(op.constant);
  assign(op.out, false, rows, are_dense(op.out, op.x, op.y), [=](Position at) DEEPNLP_BODY {
    Floats sum = constant;
    if (op.x) sum = multiply_add(x_scale, at.of(op.x), sum);
    if (op.y) sum = multiply_add(y_scale, at.of(op.y), sum);
    return sum;
  });
}

void multiply(const Multiply& op, Range rows) {
  const bool dense = are_dense(op.out, op.x, op.y);
  const bool scales_rows = op.y.cols != op.x.cols;
  assign(op.out, op.accumulate, rows, dense, [=](Position at) DEEPNLP_BODY {
    return at.of(op.x) * (scales_rows ? splat(*op.y.row<float>(at.row)) : at.of(op.y));
  });
}

void select(const Select& op, Range rows) {
  const bool dense = are_dense(op.out, op.x, op.y, op.if_greater, op.otherwise);
  assign(op.out, op.accumulate, rows, dense, [=](Position at) DEEPNLP_BODY {
    const Floats first = op.if_greater ? at.of(op.if_greater) : Floats{};
    const Floats second = op.otherwise ? at.of(op.otherwise) : Floats{};
    return at.of(op.x) > at.of(op.y) ? first : second;
  });
}

void map(const Map& op, Range rows) {
  const int64_t together = are_dense(op.out, op.x) ? rows.end - rows.begin : 1;
  for (int64_t i = rows.begin; i < rows.end; i += together) {
    map_row(op.function, op.x.row<float>(i), op.out.row<float>(i), together * op.x.cols);
  }
}

void map_gradient(const MapGradient& op, Range rows) {
  with_function(op.function, [&](Function function) DEEPNLP_BODY {
    assign(op.gradient, false, rows, are_dense(op.gradient, op.output),
           [=](Position at) DEEPNLP_BODY {
             return at.of(op.gradient) * Formula::derivative(function, at.of(op.output));
           });
  });
}

void dropout(const Dropout& op, Range rows) {
  const Floats scale = Formula::constant(1 / (1 - op.rate));
  const uint32_t dropped_below = threshold(op.rate);
  assign(op.out, op.accumulate, rows, are_dense(op.out, op.x), [=](Position at) DEEPNLP_BODY {
    return at.draw(op.key, op.out.cols) < dropped_below ? Floats{} : at.of(op.x) * scale;
  });
}

void uniform(const Uniform& op, Range rows) {
  assign(op.out, false, rows, are_dense(op.out), [=](Position at) DEEPNLP_BODY {
    const Floats centered = to_floats(Ints(at.draw(op.key, op.out.cols) >> 8)) * 0x1p-23f - 1;
    return Formula::constant(op.radius) * centered;
  });
}

void noise(const Noise& original, Range rows, Range cols) {
  const Noise op = original;  // A local copy cannot alias the stores.
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    for_each_vector(cols.end - cols.begin, [&](int64_t j, int count) DEEPNLP_BODY {
      const Position at = {i, cols.begin + j, count};
      const auto uniform = [&](RandomKey key) DEEPNLP_BODY {
        return to_floats(Ints(at.draw(key, op.out.cols) >> 8)) * 0x1p-24f;
      };
      store(op.out.row<float>(i) + at.column, Formula::add_noise(op, at.of(op.x), uniform), count);
    });
  }
}

}  // namespace

void map_row(Function function, const float* x, float* out, int64_t cols) {
  with_function(function, [&](Function constant) DEEPNLP_BODY {
    for_each_vector(cols, [&](int64_t j, int count) DEEPNLP_BODY {
      store(out + j, Formula::apply(constant, load(x + j, count)), count);
    });
  });
}

void add_map_kernels(Kernels& kernels) {
  kernels.combine = combine;
  kernels.multiply = multiply;
  kernels.select = select;
  kernels.map = map;
  kernels.map_gradient = map_gradient;
  kernels.dropout = dropout;
  kernels.uniform = uniform;
  kernels.noise = noise;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
