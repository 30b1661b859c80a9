#pragma once

#include <cstddef>
#include <cstdint>

#include "base/inline.h"

namespace deepnlp::core {

/// A row-major view of a back end's memory. Code above the kernels may slice it, but may not read
/// through `data`: the memory may be a GPU's, and the numbers may be float32 or float64.
struct Matrix {
  std::byte* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = 0;  ///< Elements from one row to the next; 0 repeats a single row.
  int64_t element_size = 0;

  DEEPNLP_INLINE explicit operator bool() const { return data != nullptr; }
  DEEPNLP_INLINE int64_t size() const { return rows * cols; }

  DEEPNLP_INLINE Matrix slice_rows(int64_t first, int64_t count) const {
    return {data + first * stride * element_size, count, cols, stride, element_size};
  }

  DEEPNLP_INLINE Matrix slice_cols(int64_t first, int64_t count) const {
    return {data + first * element_size, rows, count, stride, element_size};
  }

  /// The same numbers in another shape. The rows must be contiguous.
  DEEPNLP_INLINE Matrix reshape(int64_t new_rows, int64_t new_cols) const {
    return {data, new_rows, new_cols, new_cols, element_size};
  }

  /// The first row, `count` times over.
  DEEPNLP_INLINE Matrix repeat_row(int64_t count) const {
    return {data, count, cols, 0, element_size};
  }

  /// For kernels only.
  template <class T>
  DEEPNLP_INLINE T* row(int64_t index) const {
    return reinterpret_cast<T*>(data) + index * stride;
  }
};

}  // namespace deepnlp::core
