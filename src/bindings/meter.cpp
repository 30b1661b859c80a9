// For the benchmarks: counts the work that the CPU's kernels are given, by wrapping their table.
#include <atomic>

#include "bindings/conversions.h"
#include "kernels/instruction_sets.h"

namespace deepnlp::bindings {
namespace {

using cpu::Kernels;

/// A multiply-add is two operations. The bytes are those of the table rows that are read, and of
/// the weights and moments that are read and written by updates.
struct Work {
  int64_t operations = 0, int8_operations = 0, bytes = 0;
};

std::atomic<int64_t> total_operations, total_int8_operations, total_bytes;
Kernels unwrapped;

int64_t size_of(Range range) {
  return range.end - range.begin;
}

Work count_product(const Product& op, Range rows, Range panels, float*) {
  const int64_t depth = op.transpose_a ? op.a.rows : op.a.cols;
  const int64_t end = std::min(panels.end * unwrapped.panel_cols, op.out.cols);
  const int64_t operations =
      2 * size_of(rows) * depth * (end - panels.begin * unwrapped.panel_cols);
  return op.int8_b ? Work{0, operations} : Work{operations};
}

/// Only the elements of a that are not zero count. They are sampled, or counting would show.
Work count_sparse_product(const Product& op, Range rows, float*, cpu::NonzeroLists&) {
  const Matrix part = op.transpose_a ? op.a.slice_cols(rows.begin, size_of(rows))
                                     : op.a.slice_rows(rows.begin, size_of(rows));
  constexpr int64_t stride = 16;
  int64_t nonzeros = 0;
  for (int64_t i = 0; i < part.rows; i += stride) {
    const int64_t zeros = std::count(part.row<float>(i), part.row<float>(i) + part.cols, 0.0f);
    nonzeros += (part.cols - zeros) * std::min(stride, part.rows - i);
  }
  return {2 * nonzeros * op.out.cols};
}

Work count_small_products(const SmallProducts& op, Range rows) {
  return {2 * size_of(rows) * op.rows * op.depth * op.cols};
}

Work count_distances(const Matrix& a, const float*, const Matrix& out) {
  return {2 * a.size() * out.cols};
}

Work count_bag_sum(const BagSum& op, Range bags) {
  const int64_t numbers = (op.bags.begin(bags.end) - op.bags.begin(bags.begin)) * op.out.cols;
  return {2 * numbers, 0, 4 * numbers};
}

Work count_distance_pool(const DistancePool& op, Range sequences) {
  Work work;
  for (int64_t i = sequences.begin; i < sequences.end; ++i) {
    const int64_t length = op.offsets[i + 1] - op.offsets[i];
    work.operations += 2 * length * std::min(length, op.distances.rows) * op.x.cols;
  }
  return work;
}

Work count_sampled_loss(const SampledLoss& op, Range rows) {
  const int64_t elements = op.readers.begin(rows.end) - op.readers.begin(rows.begin);
  return {4 * elements * op.x.cols, 0, 4 * size_of(rows) * op.x.cols};
}

/// A pair has a score and two gradients for its own output and for each negative. Its two rows and
/// its group's negatives are read and written.
Work count_skip_gram(const SkipGramSteps& op, int64_t block, float*) {
  const int64_t pairs = op.ends[block] - op.begins[block], dim = op.inputs.cols;
  const int64_t rows = 2 * pairs + pairs * op.negatives / SkipGramSteps::group;
  return {6 * pairs * (1 + op.negatives) * dim, 0, 8 * rows * dim};
}

Work count_update(const Update& op, Range rows) {
  const int64_t arrays = 1 + bool(op.first_moment) + bool(op.second_moment);
  Work work = {0, 0, 8 * arrays * size_of(rows) * op.weights.cols};
  for (int64_t term = 0; term < op.terms.count; ++term) {
    work.operations += count_bag_sum(op.terms.sums[term], rows).operations;
  }
  return work;
}

template <auto kernel, auto count, class... Arguments>
void wrap(void (*&entry)(Arguments...)) {
  if (!entry) return;
  entry = [](Arguments... arguments) {
    const Work work = count(arguments...);
    total_operations += work.operations;
    total_int8_operations += work.int8_operations;
    total_bytes += work.bytes;
    (unwrapped.*kernel)(arguments...);
  };
}

void start_meter() {
  if (unwrapped.name) return;
  Kernels& kernels = cpu::selected_kernels();
  unwrapped = kernels;
  wrap<&Kernels::product, count_product>(kernels.product);
  wrap<&Kernels::int8_product, count_product>(kernels.int8_product);
  wrap<&Kernels::sparse_product, count_sparse_product>(kernels.sparse_product);
  wrap<&Kernels::small_products, count_small_products>(kernels.small_products);
  wrap<&Kernels::distances, count_distances>(kernels.distances);
  wrap<&Kernels::bag_sum, count_bag_sum>(kernels.bag_sum);
  wrap<&Kernels::distance_pool, count_distance_pool>(kernels.distance_pool);
  wrap<&Kernels::sampled_loss, count_sampled_loss>(kernels.sampled_loss);
  wrap<&Kernels::skip_gram, count_skip_gram>(kernels.skip_gram);
  wrap<&Kernels::update, count_update>(kernels.update);
}

}  // namespace

void bind_meter(py::module_& module) {
  module.def("start_meter", &start_meter);
  module.def("read_meter", [] {
    return std::tuple(total_operations.load(), total_int8_operations.load(), total_bytes.load());
  });
}

}  // namespace deepnlp::bindings
