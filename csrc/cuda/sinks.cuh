// What a kernel does with a finished sum, as `sink(row, column, sum)`. A sum that goes straight
// into one of these is never stored and read back.
#pragma once

#include "launch.cuh"

namespace deepnlp::core::cuda {

/// out = f(sum + bias), with the old value added inside f when accumulating.
struct Store {
  Matrix out;
  bool accumulate = false;
  Matrix bias = {};
  Function function = Function::identity;

  __device__ float value(int64_t i, int64_t j, float sum) const {
    const float old = accumulate ? at(out, i, j) : 0;
    return Formula::apply(function, sum + at_or_zero(bias, 0, j) + old);
  }

  __device__ void operator()(int64_t i, int64_t j, float sum) const {
    at(out, i, j) = value(i, j, sum);
  }
};

template <class Operation>
Store store_for(const Operation& op) {
  return {op.out, op.accumulate, op.bias, op.function};
}

/// The position that element (i, j) draws its random number from.
__device__ inline uint32_t draw_position(const Matrix& out, int64_t i, int64_t j) {
  return static_cast<uint32_t>(i * out.cols + j);
}

__device__ inline void store_noisy(const Noise& op, int64_t i, int64_t j, float x) {
  const uint32_t position = draw_position(op.out, i, j);
  const auto uniform = [position](RandomKey key) { return key.uniform(position); };
  at(op.out, i, j) = Formula::add_noise(op, x, uniform);
}

/// Calls `sink` on each element of x.
template <class Sink>
void pour(const Matrix& x, const Sink& sink) {
  for_each_element(x.rows, x.cols,
                   [=] __device__(int64_t i, int64_t j) { sink(i, j, at(x, i, j)); });
}

}  // namespace deepnlp::core::cuda
