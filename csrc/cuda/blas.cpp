#include "blas.h"

#include <dlfcn.h>

#include "base/error.h"

namespace deepnlp::core::cuda {

template <class Pointer>
Pointer Blas::find(const char* name) const {
  void* address = dlsym(library_, name);
  if (!address) fail(ErrorCode::device, DEEPNLP_CUBLAS, " has no ", name, "; install it again");
  return reinterpret_cast<Pointer>(address);
}

Blas::Blas(cudaStream_t stream) : library_(dlopen(DEEPNLP_CUBLAS, RTLD_NOW)) {
  if (!library_) {
    fail(ErrorCode::device, "device 'cuda' needs cuBLAS (", dlerror(),
         "); install deepnlp with its extra, as in pip install \".[cuda]\"");
  }
  describe_ = find<decltype(describe_)>("cublasGetStatusString");
  set_math_mode_ = find<decltype(set_math_mode_)>("cublasSetMathMode");
  sgemm_ = find<decltype(sgemm_)>("cublasSgemm_v2");
  check(find<int (*)(Handle*)>("cublasCreate_v2")(&handle_), "cublasCreate");
  check(find<int (*)(Handle, cudaStream_t)>("cublasSetStream_v2")(handle_, stream),
        "cublasSetStream");
}

void Blas::check(int status, const char* call) const {
  if (status != 0) fail(ErrorCode::device, "the GPU failed in ", call, ": ", describe_(status));
}

bool Blas::accepts(const Product& op) {
  for (const Matrix& x : {op.a, op.b, op.out}) {
    if (x.size() == 0 || x.stride < x.cols || x.rows > INT32_MAX || x.stride > INT32_MAX) {
      return false;
    }
  }
  return true;
}

void Blas::multiply(const Product& op, bool tf32) {
  constexpr int default_math = 0, tf32_math = 3;
  if (tf32 != tf32_) {
    check(set_math_mode_(handle_, tf32 ? tf32_math : default_math), "cublasSetMathMode");
    tf32_ = tf32;
  }
  // cuBLAS reads by columns, and so sees each matrix transposed: out^T = b^T a^T.
  const float alpha = 1, beta = op.accumulate ? 1 : 0;
  const auto narrow = [](int64_t size) { return static_cast<int>(size); };
  check(sgemm_(handle_, op.transpose_b, op.transpose_a, narrow(op.out.cols), narrow(op.out.rows),
               narrow(depth_of(op)), &alpha, op.b.row<float>(0), narrow(op.b.stride),
               op.a.row<float>(0), narrow(op.a.stride), &beta, op.out.row<float>(0),
               narrow(op.out.stride)),
        "cublasSgemm");
}

}  // namespace deepnlp::core::cuda
