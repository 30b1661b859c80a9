#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/backend.h"

namespace deepnlp::core {

/// The memory half of a back end that keeps numbers of type `Real` on the host.
template <class Real>
class HostBackend : public Backend {
 public:
  int64_t element_size() const override { return sizeof(Real); }
  Buffer allocate(size_t bytes) override { return allocate_host(bytes); }

  void copy_to_device(const void* host, void* device, size_t bytes) override {
    if (bytes > 0) std::memcpy(device, host, bytes);
  }

  void copy_to_host(const void* device, void* host, size_t bytes) override {
    if (bytes > 0) std::memcpy(host, device, bytes);
  }

  void upload(const float* host, Matrix device) override {
    for (int64_t i = 0; i < device.rows; ++i) {
      std::copy_n(host + i * device.cols, device.cols, device.row<Real>(i));
    }
  }

  void download(Matrix device, float* host) override {
    for (int64_t i = 0; i < device.rows; ++i) {
      std::copy_n(device.row<Real>(i), device.cols, host + i * device.cols);
    }
  }
};

}  // namespace deepnlp::core
