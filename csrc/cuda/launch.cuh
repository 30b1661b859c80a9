// The three ways to write a kernel: as the work of a block, of a warp or of a thread.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpu.h"
#include "kernels/formulas.h"

namespace deepnlp::core::cuda {

constexpr int warp_threads = 32;
constexpr int block_warps = block_threads / warp_threads;

DEEPNLP_INLINE int64_t divide_up(int64_t count, int64_t each) {
  return (count + each - 1) / each;
}

DEEPNLP_INLINE float& at(const Matrix& x, int64_t row, int64_t col) {
  return x.row<float>(row)[col];
}

DEEPNLP_INLINE float at_or_zero(const Matrix& x, int64_t row, int64_t col) {
  return x ? at(x, row, col) : 0;
}

struct FloatMath {
  using Value = float;
  static DEEPNLP_INLINE float constant(double x) { return static_cast<float>(x); }
  static DEEPNLP_INLINE float exp(float x) { return expf(x); }
  static DEEPNLP_INLINE float log(float x) { return logf(x); }
  static DEEPNLP_INLINE float tanh(float x) { return tanhf(x); }
  static DEEPNLP_INLINE float sqrt(float x) { return sqrtf(x); }
};
using Formula = Formulas<FloatMath>;

__device__ inline int lane() {
  return static_cast<int>(threadIdx.x) % warp_threads;
}

__device__ inline int warp() {
  return static_cast<int>(threadIdx.x) / warp_threads;
}

/// The value of the lane whose number differs from this one's in the bits of `distance`.
template <class T>
__device__ T from_partner(T value, int distance) {
  return __shfl_xor_sync(0xffffffff, value, distance);
}

/// Every lane gets the sum.
template <class T>
__device__ T warp_sum(T value) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value += from_partner(value, distance);
  }
  return value;
}

/// The sum of what each warp left for this lane.
template <class T>
__device__ T sum_over_warps(const T (&parts)[block_warps][warp_threads]) {
  T sum = 0;
  for (int index = 0; index < block_warps; ++index) {
    sum += parts[index][lane()];
  }
  return sum;
}

template <class Body>
struct Call {
  int64_t blocks;
  Body body;
};

/// The bounds ask for two blocks on a multiprocessor, which leaves a thread up to 128 registers.
template <class Body>
__global__ void __launch_bounds__(block_threads, 2) run_blocks(const void* arguments) {
  const Call<Body>& call = *static_cast<const Call<Body>*>(arguments);
  for (int64_t block = blockIdx.x; block < call.blocks; block += gridDim.x) {
    call.body(block);
  }
}

/// All the threads of a block call `body(its number)`. A block may go on to another number, so a
/// body must end its use of shared memory with a barrier.
template <class Body>
void for_each_block(int64_t count, const Body& body) {
  static_assert(sizeof(Call<Body>) <= Queue::slot_bytes);
  const Call<Body> call = {count, body};
  if (count > 0) Gpu().queue().add(run_blocks<Body>, count, &call, sizeof call);
}

/// All the lanes of a warp call `body(its number)`.
template <class Body>
void for_each_warp(int64_t count, const Body& body) {
  for_each_block(divide_up(count, block_warps), [=] __device__(int64_t block) {
    const int64_t index = block * block_warps + warp();
    if (index < count) body(index);
  });
}

template <class Body>
void for_each_index(int64_t count, const Body& body) {
  for_each_block(divide_up(count, block_threads), [=] __device__(int64_t block) {
    const int64_t index = block * block_threads + threadIdx.x;
    if (index < count) body(index);
  });
}

/// A thread calls `body(row, column)`.
template <class Body>
void for_each_element(int64_t rows, int64_t cols, const Body& body) {
  for_each_index(rows * cols, [=] __device__(int64_t index) { body(index / cols, index % cols); });
}

}  // namespace deepnlp::core::cuda
