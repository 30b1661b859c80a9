#include "cuda_backend.h"
#include "sinks.cuh"

namespace deepnlp::core::cuda {

/// out[i][j] = element(i, j), or += when accumulating.
template <class Element>
static void assign(const Matrix& out, bool accumulate, const Element& element) {
  for_each_element(out.rows, out.cols, [=] __device__(int64_t i, int64_t j) {
    const float value = element(i, j);
    at(out, i, j) = accumulate ? at(out, i, j) + value : value;
  });
}

void CudaBackend::run(const Combine& op) {
  const float a = Formula::constant(op.x_scale), b = Formula::constant(op.y_scale);
  const float c = Formula::constant(op.constant);
  assign(op.out, false, [=] __device__(int64_t i, int64_t j) {
    return a * at_or_zero(op.x, i, j) + b * at_or_zero(op.y, i, j) + c;
  });
}

void CudaBackend::run(const Multiply& op) {
  assign(op.out, op.accumulate, [=] __device__(int64_t i, int64_t j) {
    return at(op.x, i, j) * at(op.y, i, op.y.cols == 1 ? 0 : j);
  });
}

void CudaBackend::run(const Select& op) {
  assign(op.out, op.accumulate, [=] __device__(int64_t i, int64_t j) {
    const bool is_greater = at(op.x, i, j) > at(op.y, i, j);
    return is_greater ? at_or_zero(op.if_greater, i, j) : at_or_zero(op.otherwise, i, j);
  });
}

void CudaBackend::run(const Map& op) {
  pour(op.x, Store{op.out, false, {}, op.function});
}

void CudaBackend::run(const MapGradient& op) {
  assign(op.gradient, false, [=] __device__(int64_t i, int64_t j) {
    return at(op.gradient, i, j) * Formula::derivative(op.function, at(op.output, i, j));
  });
}

void CudaBackend::run(const Dropout& op) {
  const uint32_t dropped_below = threshold(op.rate);
  const float gain = Formula::constant(1 / (1 - op.rate));
  assign(op.out, op.accumulate, [=] __device__(int64_t i, int64_t j) {
    return op.key.bits(draw_position(op.out, i, j)) < dropped_below ? 0 : gain * at(op.x, i, j);
  });
}

void CudaBackend::run(const Uniform& op) {
  const float radius = Formula::constant(op.radius);
  assign(op.out, false, [=] __device__(int64_t i, int64_t j) {
    return radius * (2 * op.key.uniform(draw_position(op.out, i, j)) - 1);
  });
}

void CudaBackend::run(const Noise& op) {
  pour(op.x, [=] __device__(int64_t i, int64_t j, float x) { store_noisy(op, i, j, x); });
}

/// One place within each of the parts of a row.
struct Parts {
  int64_t dim, row, column;

  DEEPNLP_INLINE float get(const Matrix& x, int64_t part) const {
    return at(x, row, part * dim + column);
  }
  DEEPNLP_INLINE void set(const Matrix& x, int64_t part, float value) const {
    at(x, row, part * dim + column) = value;
  }
};

void CudaBackend::run(const Lstm& op) {
  const int64_t dim = op.out.cols / 2, children = op.children.cols / op.out.cols;
  for_each_element(op.out.rows, dim, [=] __device__(int64_t i, int64_t j) {
    Formula::lstm(op, children, Parts{dim, i, j});
  });
}

void CudaBackend::run(const LstmGradient& op) {
  const int64_t dim = op.out.cols / 2, children = op.children.cols / op.out.cols;
  for_each_element(op.out.rows, dim, [=] __device__(int64_t i, int64_t j) {
    Formula::lstm_gradient(op, children, Parts{dim, i, j});
  });
}

}  // namespace deepnlp::core::cuda
