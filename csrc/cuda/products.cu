// Products, with the fused ones of contrastive divergence and of a tree's levels.
#include "cuda_backend.h"
#include "sinks.cuh"
#include "tiles.cuh"

namespace deepnlp::core::cuda {

static bool suits_tiles(const Product& op) {
  constexpr int64_t most_depth = 512, most_multiplications = 80'000'000;
  const int64_t depth = depth_of(op);
  return !Blas::accepts(op) ||
         (depth <= most_depth && op.out.size() * depth <= most_multiplications);
}

static Operand left_of(const Product& op) {
  return {op.a, !op.transpose_a};
}

/// What is left to do after cuBLAS, which has already accumulated.
static Store store_after_blas(const Product& op) {
  return {op.out, false, op.bias, op.function};
}

void CudaBackend::run(const Product& op) {
  if (suits_tiles(op)) return multiply_tiles(op, left_of(op), store_for(op));
  Gpu().queue().add(op, tf32_);
  if (op.bias || op.function != Function::identity) pour(op.out, store_after_blas(op));
}

/// Stores a unit's probability, and then its sample.
struct Sample {
  Store store;
  Noise noise;

  __device__ void operator()(int64_t i, int64_t j, float sum) const {
    const float value = store.value(i, j, sum);
    at(store.out, i, j) = value;
    store_noisy(noise, i, j, value);
  }
};

void CudaBackend::run(const SampledProduct& op) {
  const Product& product = op.product;
  if (suits_tiles(product)) {
    return multiply_tiles(product, left_of(product), Sample{store_for(product), op.noise});
  }
  Gpu().queue().add(product, tf32_);
  pour(product.out, Sample{store_after_blas(product), op.noise});
}

/// A left operand that is read from a table's rows, and stored as it passes.
struct GatheredRows {
  static constexpr bool runs_deep = true;

  Matrix table, gathered;
  const int32_t* rows;
  int per_row;

  __device__ float read(int64_t i, int k) const {
    const auto width = static_cast<int>(table.cols);
    return at(table, rows[i * per_row + k / width], k % width);
  }

  __device__ void seen(int64_t i, int k, float value) const { at(gathered, i, k) = value; }
};

void CudaBackend::run(const GatheredProduct& op) {
  const Product& product = op.product;
  if (!suits_tiles(product)) return Backend::run(op);
  const auto per_row = static_cast<int>(product.a.cols / op.table.cols);
  multiply_tiles(product, GatheredRows{op.table, product.a, op.rows, per_row}, store_for(product));
}

void CudaBackend::run(const ScatteredProduct& op) {
  if (!suits_tiles(op.product)) return Backend::run(op);
  const Matrix table = op.table;
  const int32_t* rows = op.rows;
  const int64_t per_row = op.product.out.cols / table.cols;
  multiply_tiles(op.product, left_of(op.product), [=] __device__(int64_t i, int64_t j, float sum) {
    at(table, rows[i * per_row + j / table.cols], j % table.cols) += sum;
  });
}

/// The threads of a warp take one row of b and neighbouring rows of a, which is the small one.
void CudaBackend::run(const Distances& op) {
  for_each_element(op.b.rows, op.a.rows, [=] __device__(int64_t j, int64_t i) {
    float sum = 0;
    for (int64_t k = 0; k < op.a.cols; ++k) {
      sum += fabsf(at(op.a, i, k) - at(op.b, j, k));
    }
    at(op.out, i, j) = sum;
  });
}

void CudaBackend::run(const SmallProducts& op) {
  const int64_t a_step = op.transpose_a ? op.rows : 1, b_step = op.transpose_b ? 1 : op.cols;
  for_each_element(op.out.rows, op.out.cols, [=] __device__(int64_t example, int64_t place) {
    const int64_t i = place / op.cols, j = place % op.cols;
    const float* a = &at(op.a, example, op.transpose_a ? i : i * op.depth);
    const float* b = &at(op.b, example, op.transpose_b ? j * op.depth : j);
    float sum = op.accumulate ? at(op.out, example, place) : 0;
    for (int64_t k = 0; k < op.depth; ++k) {
      sum += a[k * a_step] * b[k * b_step];
    }
    at(op.out, example, place) = sum;
  });
}

}  // namespace deepnlp::core::cuda
