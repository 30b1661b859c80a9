#pragma once

#include <vector>

#include "deepnlp/view.h"
#include "kernels/backend.h"

namespace deepnlp::testing {

using namespace core;

/// Makes operands on one back end, the same ones on any, and collects results.
class Bench {
 public:
  explicit Bench(Backend& backend) : backend(backend) {}

  /// A view into a larger matrix, so that strides and overruns are tested too.
  Matrix random(int64_t rows, int64_t cols, double radius = 1) {
    if (without_gaps) {
      watched_.push_back(dense(rows + 1, cols, radius));
      return watched_.back().slice_rows(0, rows);
    }
    const Matrix wider = dense(rows, cols + 3, radius);
    watched_.push_back(wider);
    return wider.slice_cols(1, cols);
  }

  Matrix dense(int64_t rows, int64_t cols, double radius = 1) {
    const RandomKey key = next_key();
    std::vector<float> values(rows * cols);
    for (uint32_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(radius * (2 * key.uniform(i) - 1));
    }
    return upload(values, rows, cols);
  }

  Matrix upload(const std::vector<float>& values, int64_t rows, int64_t cols) {
    const Storage storage = backend.matrix(rows, cols);
    buffers_.push_back(storage.buffer);
    backend.upload(values.data(), storage.matrix);
    return storage.matrix;
  }

  template <class T>
  T* array(const std::vector<T>& values) {
    buffers_.push_back(backend.allocate(values.size() * sizeof(T)));
    backend.copy_to_device(values.data(), buffers_.back().get(), values.size() * sizeof(T));
    return reinterpret_cast<T*>(buffers_.back().get());
  }

  std::vector<int32_t> random_ids(size_t count, uint32_t bound) {
    const RandomKey key = next_key();
    std::vector<int32_t> ids(count);
    for (uint32_t i = 0; i < count; ++i) {
      ids[i] = static_cast<int32_t>(key.below(bound, i));
    }
    return ids;
  }

  std::vector<float> download(const Matrix& matrix) const {
    std::vector<float> values(matrix.size());
    backend.download(matrix, values.data());
    return values;
  }

  std::vector<int32_t> download(const int32_t* device, size_t count) const {
    std::vector<int32_t> values(count);
    backend.copy_to_host(device, values.data(), count * sizeof(int32_t));
    return values;
  }

  template <class T>
  void note(const std::vector<T>& values) {
    noted_.insert(noted_.end(), values.begin(), values.end());
  }

  /// What was noted, and the present contents of everything that `random` made.
  std::vector<float> results() {
    for (const Matrix& matrix : watched_) {
      note(download(matrix));
    }
    return noted_;
  }

  Backend& backend;
  bool without_gaps = false;  ///< Between the rows that `random` makes.

 private:
  RandomKey next_key() { return RandomKey{7}.split(keys_used_++); }

  std::vector<Buffer> buffers_;
  std::vector<Matrix> watched_;
  std::vector<float> noted_;
  uint64_t keys_used_ = 0;
};

}  // namespace deepnlp::testing
