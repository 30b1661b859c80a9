#include "kernels/backend.h"

#include "base/error.h"
#include "kernels/cpu_backend.h"
#include "kernels/reference/reference_backend.h"

namespace deepnlp::core {

Storage Backend::share(const Buffer& host, int64_t rows, int64_t cols) {
  Storage storage = matrix(rows, cols);
  upload(reinterpret_cast<const float*>(host.get()), storage.matrix);
  return storage;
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

Device parse_device(const std::string& name) {
  if (name != "cpu") reject("device '", name, "' is not available; use 'cpu'");
  return Device::cpu;
}

std::unique_ptr<Backend> make_backend(Device device, int threads) {
  if (device == Device::reference) return std::make_unique<ReferenceBackend>();
  return std::make_unique<CpuBackend>(cpu::selected_kernels(), threads);
}

}  // namespace deepnlp::core
