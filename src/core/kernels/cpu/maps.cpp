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

template <class Element>
DEEPNLP_INLINE void assign(const Matrix out, bool accumulate, Range rows, Element element) {
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    for_each_vector(out.cols, [&](int64_t j, int count) DEEPNLP_BODY {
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
  assign(op.out, false, rows, [=](Position at) DEEPNLP_BODY {
    Floats sum = constant;
    if (op.x) sum = multiply_add(x_scale, at.of(op.x), sum);
    if (op.y) sum = multiply_add(y_scale, at.of(op.y), sum);
    return sum;
  });
}

void multiply(const Multiply& op, Range rows) {
  assign(op.out, op.accumulate, rows, [=](Position at) DEEPNLP_BODY {
    return at.of(op.x) * (op.y.cols == 1 ? splat(*op.y.row<float>(at.row)) : at.of(op.y));
  });
}

void select(const Select& op, Range rows) {
  assign(op.out, op.accumulate, rows, [=](Position at) DEEPNLP_BODY {
    const Floats first = op.if_greater ? at.of(op.if_greater) : Floats{};
    const Floats second = op.otherwise ? at.of(op.otherwise) : Floats{};
    return at.of(op.x) > at.of(op.y) ? first : second;
  });
}

void map(const Map& op, Range rows) {
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    map_row(op.function, op.x.row<float>(i), op.out.row<float>(i), op.x.cols);
  }
}

void map_gradient(const MapGradient& op, Range rows) {
  with_function(op.function, [&](Function function) DEEPNLP_BODY {
    assign(op.gradient, false, rows, [=](Position at) DEEPNLP_BODY {
      return at.of(op.gradient) * Formula::derivative(function, at.of(op.output));
    });
  });
}

void dropout(const Dropout& op, Range rows) {
  const Floats scale = Formula::constant(1 / (1 - op.rate));
  const uint32_t dropped_below = threshold(op.rate);
  assign(op.out, op.accumulate, rows, [=](Position at) DEEPNLP_BODY {
    return at.draw(op.key, op.out.cols) < dropped_below ? Floats{} : at.of(op.x) * scale;
  });
}

void uniform(const Uniform& op, Range rows) {
  assign(op.out, false, rows, [=](Position at) DEEPNLP_BODY {
    const Floats centered = to_floats(Ints(at.draw(op.key, op.out.cols) >> 8)) * 0x1p-23f - 1;
    return Formula::constant(op.radius) * centered;
  });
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
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
