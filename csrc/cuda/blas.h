#pragma once

#include <cuda_runtime.h>

#include "kernels/operations.h"

namespace deepnlp::core::cuda {

/// cuBLAS, opened at run time. It is not part of every toolkit, so the few functions that are used
/// are declared here and building needs neither its headers nor its library.
class Blas {
 public:
  explicit Blas(cudaStream_t stream);

  /// Whether it takes these shapes and strides.
  static bool accepts(const Product& op);

  /// Starts out = a b, or out += a b. The bias and the function are the caller's to apply.
  void multiply(const Product& op, bool tf32);

 private:
  using Handle = struct cublasContext*;

  template <class Pointer>
  Pointer find(const char* name) const;
  void check(int status, const char* call) const;

  void* library_;
  const char* (*describe_)(int status);
  int (*set_math_mode_)(Handle, int mode);
  int (*sgemm_)(Handle, int transpose_a, int transpose_b, int m, int n, int k, const float* alpha,
                const float* a, int lda, const float* b, int ldb, const float* beta, float* c,
                int ldc);
  Handle handle_ = nullptr;
  bool tf32_ = false;
};

inline int64_t depth_of(const Product& op) {
  return op.transpose_a ? op.a.rows : op.a.cols;
}

}  // namespace deepnlp::core::cuda
