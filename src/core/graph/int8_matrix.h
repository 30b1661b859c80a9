#pragma once

#include <mutex>

#include "kernels/backend.h"

namespace deepnlp::core {

/// A matrix in host memory as codes times scales, with a scale for each group of rows.
class Int8Matrix {
 public:
  /// The fewest whole rows that hold 32 numbers, so that scales are at most a ninth of the bytes.
  static int64_t group_rows(int64_t cols) { return (32 + cols - 1) / cols; }

  Int8Matrix(std::shared_ptr<const int8_t> codes, std::shared_ptr<const float> scales, int64_t rows,
             int64_t cols)
      : codes_(std::move(codes)),
        scales_(std::move(scales)),
        rows_(rows),
        cols_(cols),
        group_rows_(group_rows(cols)) {}

  /// out += that row
  void add_row(int64_t row, float* out) const;

  /// A hint that the row will be added soon.
  void prefetch_row(int64_t row) const {
    for (int64_t col = 0; col < cols_; col += cache_line) {
      __builtin_prefetch(codes_.get() + row * cols_ + col);
    }
    __builtin_prefetch(scales_.get() + row / group_rows_);
  }

  /// All of it in float32.
  Buffer expand() const;

  /// The same, made when it is first asked for and then kept.
  const Matrix& expanded() const;

  /// For `Product::int8_b`, made and kept likewise; null if the back end has no such product.
  const std::byte* packed(Backend& backend, bool transposed) const;

 private:
  std::shared_ptr<const int8_t> codes_;
  std::shared_ptr<const float> scales_;
  int64_t rows_, cols_, group_rows_;
  mutable std::once_flag is_expanded_, is_packed_[2];
  mutable Storage expanded_;
  mutable Buffer packed_[2];
};

}  // namespace deepnlp::core
