#pragma once

#include <cuda_runtime.h>

#include "base/error.h"

namespace deepnlp::core::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  fail(ErrorCode::device, "the GPU failed in ", call, ": ", cudaGetErrorString(status));
}

/// Calls a function of the CUDA runtime, and names it if it fails.
#define CUDA_CALL(function, ...) ::deepnlp::core::cuda::check(function(__VA_ARGS__), #function)

/// Makes a GPU the thread's current one for a while. The host program may be using another.
class CurrentDevice {
 public:
  explicit CurrentDevice(int ordinal) : ordinal_(ordinal) {
    CUDA_CALL(cudaGetDevice, &before_);
    if (before_ != ordinal_) CUDA_CALL(cudaSetDevice, ordinal_);
  }

  CurrentDevice(const CurrentDevice&) = delete;

  ~CurrentDevice() noexcept(false) {
    if (before_ == ordinal_) return;
    const cudaError_t status = cudaSetDevice(before_);
    if (std::uncaught_exceptions() == 0) check(status, "cudaSetDevice");
  }

 private:
  int ordinal_, before_ = 0;
};

}  // namespace deepnlp::core::cuda
