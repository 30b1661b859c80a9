// The product for operands so small that cuBLAS's call would cost more than its arithmetic. Its
// shape is in its arguments, so it can be part of a graph that is reused as shapes change.
#pragma once

#include "launch.cuh"

namespace deepnlp::core::cuda {

constexpr int tile_side = warp_threads;
constexpr int tile_depth = 64;

/// An operand with `side` rows or columns, and `depth` of the other.
struct Operand {
  Matrix x;
  bool runs_deep;  ///< Whether its rows lie along the depth.

  __device__ float read(int64_t side, int k) const {
    return runs_deep ? at(x, side, k) : at(x, k, side);
  }

  /// Called once for each element of a left operand.
  __device__ void seen(int64_t /*side*/, int /*k*/, float /*value*/) const {}
};

/// A thread's share of a tile of one operand, on its way from global to shared memory. Neighbouring
/// threads take neighbouring addresses.
template <class Source>
class Fetch {
 public:
  using Tile = float[tile_side][tile_depth + 1];  // The odd width spreads a column over the banks.

  __device__ Fetch(const Source& source, int64_t first, int64_t sides, int depth)
      : source_(source), first_(first), sides_(sides), depth_(depth) {}

  __device__ void start(int first_k) {
    first_k_ = first_k;
#pragma unroll
    for (int n = 0; n < share; ++n) {
      values_[n] = is_inside(n) ? source_.read(first_ + side(n), first_k + k(n)) : 0;
    }
  }

  __device__ void finish(Tile& tile, bool tells_source) const {
#pragma unroll
    for (int n = 0; n < share; ++n) {
      tile[side(n)][k(n)] = values_[n];
      if (tells_source && is_inside(n)) source_.seen(first_ + side(n), first_k_ + k(n), values_[n]);
    }
  }

 private:
  static constexpr int share = tile_side * tile_depth / block_threads;

  __device__ int place(int n) const { return n * block_threads + static_cast<int>(threadIdx.x); }
  __device__ int side(int n) const {
    return source_.runs_deep ? place(n) / tile_depth : place(n) % tile_side;
  }
  __device__ int k(int n) const {
    return source_.runs_deep ? place(n) % tile_depth : place(n) / tile_side;
  }
  __device__ bool is_inside(int n) const {
    return first_ + side(n) < sides_ && first_k_ + k(n) < depth_;
  }

  const Source& source_;
  int64_t first_, sides_;
  int depth_, first_k_ = 0;
  float values_[share];
};

/// sink(i, j, sum_k a(i, k) b(j, k)). A block has 32 x 32 results, a lane one column of them, and
/// a warp four rows. The next tiles are fetched while the present ones are multiplied.
template <class Left, class Sink>
void multiply_tiles(const Product& op, const Left& a, const Sink& sink) {
  const Operand b = {op.b, op.transpose_b};
  const int64_t rows = op.out.rows, cols = op.out.cols, across = divide_up(cols, tile_side);
  const auto depth = static_cast<int>(depth_of(op));
  for_each_block(divide_up(rows, tile_side) * across, [=] __device__(int64_t block) {
    constexpr int own_rows = tile_side / block_warps;
    __shared__ Fetch<Operand>::Tile a_tile, b_tile;
    const int64_t top = block / across * tile_side, left = block % across * tile_side;
    Fetch<Left> from_a(a, top, rows, depth);
    Fetch<Operand> from_b(b, left, cols, depth);
    float sums[own_rows] = {};

    from_a.start(0);
    from_b.start(0);
    for (int first_k = 0; first_k < depth; first_k += tile_depth) {
      from_a.finish(a_tile, left == 0);
      from_b.finish(b_tile, false);
      __syncthreads();
      from_a.start(first_k + tile_depth);
      from_b.start(first_k + tile_depth);
      const int steps = depth - first_k < tile_depth ? depth - first_k : tile_depth;
      for (int k = 0; k < steps; ++k) {
        const float right = b_tile[lane()][k];
#pragma unroll
        for (int r = 0; r < own_rows; ++r) {
          sums[r] += a_tile[warp() * own_rows + r][k] * right;
        }
      }
      __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      const int64_t i = top + warp() * own_rows + r, j = left + lane();
      if (i < rows && j < cols) sink(i, j, sums[r]);
    }
  });
}

}  // namespace deepnlp::core::cuda
