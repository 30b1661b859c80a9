#include "graph/int8_matrix.h"

#include <algorithm>

namespace deepnlp::core {

void Int8Matrix::add_row(int64_t row, float* __restrict out) const {
  constexpr int64_t run = 16;  // A loop of fixed length is vectorised at -O2.
  const float scale = scales_.get()[row / group_rows_];
  const int8_t* __restrict codes = codes_.get() + row * cols_;
  int64_t col = 0;
  for (; col + run <= cols_; col += run) {
    for (int64_t i = 0; i < run; ++i) {
      out[col + i] += scale * static_cast<float>(codes[col + i]);
    }
  }
  for (; col < cols_; ++col) {
    out[col] += scale * static_cast<float>(codes[col]);
  }
}

Buffer Int8Matrix::expand() const {
  const Buffer buffer = allocate_host(rows_ * cols_ * sizeof(float));
  for (int64_t row = 0; row < rows_; ++row) {
    float* values = reinterpret_cast<float*>(buffer.get()) + row * cols_;
    std::fill_n(values, cols_, 0.0f);
    add_row(row, values);
  }
  return buffer;
}

const Matrix& Int8Matrix::expanded() const {
  std::call_once(is_expanded_, [this] {
    const Buffer buffer = expand();
    expanded_ = {buffer, {buffer.get(), rows_, cols_, cols_, sizeof(float)}};
  });
  return expanded_.matrix;
}

const std::byte* Int8Matrix::packed(Backend& backend, bool transposed) const {
  std::call_once(is_packed_[transposed], [&] {
    const Int8Weights weights = {codes_.get(), scales_.get(), rows_, cols_, group_rows_};
    packed_[transposed] = backend.pack_int8(weights, transposed);
  });
  return packed_[transposed].get();
}

}  // namespace deepnlp::core
