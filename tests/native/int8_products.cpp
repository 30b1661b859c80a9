// Products by int8 weights against the same in floats, and one thread against three.
#include "bench.h"
#include "harness.h"
#include "kernels/cpu_backend.h"

namespace deepnlp::testing {
namespace {

/// A product by int8 weights, or by the same in floats. The rows of a are whole numbers from -1 to
/// 1 once they are scaled, which any even number of steps holds exactly; `noise` spoils that.
std::vector<float> product_by_codes(Backend& backend, const int64_t (&shape)[3], int variant,
                                    float noise, bool in_int8) {
  Bench bench(backend);
  const auto [rows, cols, depth] = shape;
  const bool transposed = variant % 2 == 1;
  const int64_t height = transposed ? cols : depth, width = transposed ? depth : cols;
  const std::vector<int32_t> draws = bench.random_ids(depth * cols, 255);
  std::vector<int8_t> codes(draws.size());
  std::vector<float> scales(height), weights(draws.size());
  for (size_t i = 0; i < draws.size(); ++i) {
    codes[i] = static_cast<int8_t>(i < 8 ? 127 : draws[i] - 127);  // The largest must not saturate.
    scales[i / width / 2] = (1 + i / width / 2 % 3) / 1024.0f;
    weights[i] = codes[i] * scales[i / width / 2];
  }
  const std::vector<int32_t> levels = bench.random_ids(rows * depth, 3);
  std::vector<float> inputs = bench.download(bench.dense(rows, depth, noise));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const int64_t k = i % depth;
    inputs[i] += k < 2 ? 1 : levels[i] - 1;
    inputs[i] /= transposed ? 1 : 1024 * scales[k / 2];
  }

  Product op = {bench.upload(inputs, rows, depth),
                bench.upload(weights, height, width),
                bench.random(rows, cols),
                variant >= 2,
                false,
                transposed};
  if (variant < 2) op.bias = bench.random(1, cols);
  const Function functions[] = {Function::identity, Function::logistic, Function::tanh,
                                Function::hard_tanh};
  op.function = functions[variant];
  const Buffer packed =
      backend.pack_int8({codes.data(), scales.data(), height, width, 2}, transposed);
  if (in_int8) op.int8_b = packed.get();
  backend.run(op);
  return bench.results();
}

TEST(products_by_int8_weights) {
  const int64_t shapes[][3] = {{1, 1, 1},    {7, 17, 5},     {8, 64, 128},  {13, 70, 33},
                               {2, 700, 90}, {203, 130, 47}, {9, 33, 1100}, {31, 9, 4201}};
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    if (!kernels.int8_product) continue;
    CpuBackend alone(kernels, 1), team(kernels, 3);
    for (const auto& shape : shapes) {
      for (int variant = 0; variant < 4; ++variant) {
        check_close(kernels.name, product_by_codes(alone, shape, variant, 0, true),
                    product_by_codes(alone, shape, variant, 0, false), 1e-4);
        const std::vector<float> rounded = product_by_codes(alone, shape, variant, 0.5, true);
        check_close(kernels.name, rounded, product_by_codes(alone, shape, variant, 0.5, false),
                    0.008 * std::sqrt(shape[2]));
        CHECK(product_by_codes(team, shape, variant, 0.5, true) == rounded, kernels.name,
              " depends on the number of threads");
      }
    }
  }
}

}  // namespace
}  // namespace deepnlp::testing
