#include "kernels/backend.h"

#include "base/error.h"

namespace deepnlp::core {

Storage Backend::share(const Buffer& host, int64_t rows, int64_t cols) {
  Storage storage = matrix(rows, cols);
  upload(reinterpret_cast<const float*>(host.get()), storage.matrix);
  return storage;
}

void Backend::run(const GatheredProduct& op) {
  const int64_t count = op.product.a.size() / op.table.cols;
  run(BagSum{op.table, {count, op.rows}, op.product.a.reshape(count, op.table.cols)});
  run(op.product);
}

void Backend::run(const ScatteredProduct& op) {
  const int64_t count = op.product.out.size() / op.table.cols;
  run(op.product);
  run(ScatterAdd{op.product.out.reshape(count, op.table.cols), op.rows, op.table});
}

void Backend::run_tasks(int64_t count, Task task, const void* closure) {
  for (int64_t index = 0; index < count; ++index) {
    task(closure, *this, index);
  }
}

void Backend::take_steps(const SkipGramSteps&) {
  fail(ErrorCode::device, "this device learns skip-gram only from minibatches");
}

Storage Backend::matrix(int64_t rows, int64_t cols) {
  const Buffer buffer = allocate(rows * cols * element_size());
  return {buffer, {buffer.get(), rows, cols, cols, element_size()}};
}

Storage Backend::zeros(int64_t rows, int64_t cols) {
  Storage storage = matrix(rows, cols);
  fill(storage.matrix, 0);
  return storage;
}

Buffer Backend::pack(Matrix b) {
  const size_t bytes = packed_bytes(b, false);
  if (bytes == 0) return nullptr;
  Buffer packed = allocate(bytes);
  pack_into(b, false, packed.get());
  return packed;
}

void Backend::add_up(const Terms& terms) {
  for (int64_t index = 0; index < terms.count; ++index) {
    run(terms.sums[index]);
  }
  if (terms.product) run(*terms.product);
}

double Backend::dot(Matrix x, Matrix y) {
  if (!dot_result_) dot_result_ = allocate(sizeof(double));
  auto* result = reinterpret_cast<double*>(dot_result_.get());
  run(Dot{x, y, result});
  return read(result);
}

double Backend::read(const double* scalar) {
  double value = 0;
  copy_to_host(scalar, &value, sizeof value);
  return value;
}

}  // namespace deepnlp::core
