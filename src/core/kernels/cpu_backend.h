#pragma once

#include <vector>

#include "base/arena.h"
#include "base/interruption.h"
#include "kernels/host_backend.h"
#include "kernels/instruction_sets.h"

namespace deepnlp::core {

/// Float32 on the host. It decides how each operation is shared between threads, always so that
/// an output element has one owner and one order of summation; the kernels do the arithmetic.
class CpuBackend final : public HostBackend<float> {
 public:
  CpuBackend(const cpu::Kernels& kernels, int threads);

  Storage share(const Buffer& host, int64_t rows, int64_t cols) override;
  size_t packed_bytes(Matrix b, bool transposed) const override;
  void pack_into(Matrix b, bool transposed, std::byte* packed) override;
  Buffer pack_int8(const Int8Weights& b, bool transposed) override;
  int threads() const override { return threads_; }
  std::unique_ptr<Backend> make_worker() const override;

  void run(const Product& op) override;
  void run(const SmallProducts& op) override { by_rows(kernels_.small_products, op, op.b); }
  void run(const Distances& op) override;
  void run(const BagSum& op) override;
  void run(const SampledLoss& op) override;
  bool takes_skip_gram_steps() const override { return true; }
  void take_steps(const SkipGramSteps& op) override;
  void run(const ScatterAdd& op) override { by_rows(kernels_.scatter_add, op, op.x); }
  void run(const Combine& op) override { by_rows(kernels_.combine, op, op.out); }
  void run(const Multiply& op) override { by_rows(kernels_.multiply, op, op.out); }
  void run(const Select& op) override { by_rows(kernels_.select, op, op.out); }
  void run(const Map& op) override { by_rows(kernels_.map, op, op.out); }
  void run(const MapGradient& op) override { by_rows(kernels_.map_gradient, op, op.gradient); }
  void run(const Lstm& op) override { by_rows(kernels_.lstm, op, op.gates); }
  void run(const LstmGradient& op) override { by_rows(kernels_.lstm_gradient, op, op.gates); }
  void run(const DistancePool& op) override;
  void run(const DistancePoolGradient& op) override;
  void run(const Dropout& op) override { by_rows(kernels_.dropout, op, op.out); }
  void run(const Uniform& op) override { by_rows(kernels_.uniform, op, op.out); }
  void run(const Noise& op) override;
  void run(const SampledProduct& op) override;
  void run(const Softmax& op) override { by_rows(kernels_.softmax, op, op.scores); }
  void run(const ArgMax& op) override { by_rows(kernels_.arg_max, op, op.x); }
  void run(const Update& op) override;
  void run(const Rescale& op) override {
    by_rows(kernels_.rescale, op, op.weights.slice_rows(0, op.count));
  }
  void run(const Decay& op) override {
    by_rows(kernels_.decay, op, op.weights.slice_rows(0, op.count));
  }
  void run(const ColumnSum& op) override;
  void run(const Dot& op) override;
  void run(const CrfLoss& op) override;
  void run(const CrfDecode& op) override;
  void run(const CrfConfidence& op) override;

 private:
  /// The least work worth waking a thread for.
  static constexpr int64_t share_elements = 1 << 12;
  static constexpr int64_t share_multiply_adds = 1 << 17;

  /// The rows of one long text can take seconds, so they are done this many at a time.
  static constexpr int64_t stretch_rows = 4096;

  static int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }
  static Matrix padded_matrix(Arena& arena, int64_t rows, int64_t cols);

  template <class Body>
  static void in_stretches(Range rows, const Body& body) {
    for (; rows.end - rows.begin > 2 * stretch_rows; rows.begin += stretch_rows) {
      body(Range{rows.begin, rows.begin + stretch_rows});
      Interruption::poll();
    }
    body(rows);
  }

  template <class Op>
  void by_rows(void (*kernel)(const Op&, Range), const Op& op, const Matrix& shape) {
    const int64_t grain = share_elements / std::max<int64_t>(shape.cols, 1);
    parallel_for(threads_, shape.rows, grain, [&](Range share, int) {
      in_stretches(share, [&](Range rows) { kernel(op, rows); });
    });
  }

  void run_tasks(int64_t count, Task task, const void* closure) override;

  template <class Finish>
  void share_product(const Product& op, const Finish& finish);

  template <class Finish>
  void share_sparse_product(const Product& op, const Finish& finish);

  void share_by_depth(const Product& op);
  void multiply(const Product& op, Range rows, int thread);
  void update_by_product(const Update& op, Range rows, int thread);

  template <class Body>
  void by_groups(const int32_t* offsets, int64_t groups, int64_t grain, const Body& body);

  template <class Op>
  cpu::CrfTables run_crf(void (*kernel)(const Op&, const cpu::CrfTables&, Range), const Op& op,
                         bool sums_paths);

  template <class SumHalf>
  void sum_in_halves(int64_t examples, const Matrix& out, const SumHalf& sum_half);

  float* panel(int thread) const { return reinterpret_cast<float*>(panels_[thread].get()); }

  const cpu::Kernels& kernels_;
  int threads_;
  std::vector<Buffer> panels_;    ///< Where each thread packs a product's right operand.
  Arena scratch_, partial_sums_;  ///< These last for one operation.
  std::vector<std::unique_ptr<Backend>> workers_;
};

}  // namespace deepnlp::core
