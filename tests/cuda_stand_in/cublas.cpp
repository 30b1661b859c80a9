// cuBLAS's product, as its manual defines it: C = alpha op(A) op(B) + beta C, stored by columns.
#include <algorithm>

#include "deepnlp/export.h"
#include "stand_in.h"

using namespace stand_in;

namespace {

constexpr int success = 0, invalid_value = 7, execution_failed = 13;

struct Handle {
  cudaStream_t stream = nullptr;
  bool tf32 = false;
};

/// op(X), which is rows x cols.
struct Operand {
  const float* data;
  int rows, cols, leading;
  bool transposed;

  int stored_rows() const { return transposed ? cols : rows; }
  int stored_cols() const { return transposed ? rows : cols; }

  float at(size_t i, size_t j) const {
    return transposed ? data[j + i * leading] : data[i + j * leading];
  }
};

float keep_ten_bits(float x) {
  uint32_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  bits = (bits + 0x1000) & ~0x1fffu;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

int status_of(const char* function) {
  return succeeds(function) ? success : execution_failed;
}

}  // namespace

extern "C" {

DEEPNLP_API const char* cublasGetStatusString(int status) {
  return status == invalid_value ? "an invalid value" : "a planted fault";
}

DEEPNLP_API int cublasCreate_v2(Handle** handle) {
  *handle = new Handle;
  return status_of("cublasCreate");
}

DEEPNLP_API int cublasSetStream_v2(Handle* handle, cudaStream_t stream) {
  handle->stream = stream;
  return status_of("cublasSetStream");
}

DEEPNLP_API int cublasSetMathMode(Handle* handle, int mode) {
  handle->tf32 = mode == 3;
  return status_of("cublasSetMathMode");
}

DEEPNLP_API int cublasSgemm_v2(Handle* handle, int transpose_a, int transpose_b, int m, int n,
                               int k, const float* alpha, const float* a_data, int lda,
                               const float* b_data, int ldb, const float* beta, float* c, int ldc) {
  const Operand a = {a_data, m, k, lda, transpose_a == 1},
                b = {b_data, k, n, ldb, transpose_b == 1};
  for (const Operand& x : {a, b, Operand{c, m, n, ldc, false}}) {
    if (x.leading < std::max(1, x.stored_rows())) return invalid_value;
    const size_t extent = static_cast<size_t>(x.stored_cols() - 1) * x.leading + x.stored_rows();
    require(is_on_device(x.data, extent * sizeof(float)), "cuBLAS takes device memory");
  }
  require(handle->stream != nullptr, "cuBLAS must use the back end's stream");
  handle->stream->add([=, tf32 = handle->tf32, scale = *alpha, kept = *beta] {
    const auto rounded = [=](float x) -> double { return tf32 ? keep_ten_bits(x) : x; };
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) {
        double sum = 0;
        for (int p = 0; p < k; ++p) {
          sum += rounded(a.at(i, p)) * rounded(b.at(p, j));
        }
        float& out = c[i + static_cast<size_t>(j) * ldc];
        out = static_cast<float>(scale * sum) + (kept == 0 ? 0 : kept * out);
      }
    }
  });
  return status_of("cublasSgemm");
}

}  // extern "C"
