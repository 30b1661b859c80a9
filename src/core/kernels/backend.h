#pragma once

#include <memory>
#include <string>

#include "base/memory.h"
#include "kernels/operations.h"

namespace deepnlp::core {

/// A matrix together with its memory.
struct Storage {
  Buffer buffer;
  Matrix matrix;
};

/// Memory and arithmetic on one device, for one caller at a time. Operations take effect in order,
/// but need not be complete until something is copied to the host. Back ends of the same device can
/// use each other's memory.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual int64_t element_size() const = 0;
  virtual Buffer allocate(size_t bytes) = 0;

  /// Indices and other plain bytes. The host's memory may be reused as soon as a copy returns.
  virtual void copy_to_device(const void* host, void* device, size_t bytes) = 0;
  virtual void copy_to_host(const void* device, void* host, size_t bytes) = 0;

  /// Numbers, converted to and from the back end's precision. The host's rows are contiguous.
  virtual void upload(const float* host, Matrix device) = 0;
  virtual void download(Matrix device, float* host) = 0;

  /// A read-only matrix of the float32 numbers in `host`, shared if the device can read them there.
  virtual Storage share(const Buffer& host, int64_t rows, int64_t cols);

  /// Lays out the right operand of a product as suits it best. The size is 0 if no layout helps.
  virtual size_t packed_bytes(Matrix /*b*/, bool /*transposed*/) const { return 0; }
  virtual void pack_into(Matrix /*b*/, bool /*transposed*/, std::byte* /*packed*/) {}

  /// The same for `Product::int8_b`. It is null if the device gains nothing from int8.
  virtual Buffer pack_int8(const Int8Weights& /*b*/, bool /*transposed*/) { return nullptr; }

  /// A hint that a step is complete, so that any work that is being held back should start.
  virtual void submit() {}

  /// How many times more rows it wants in an operation than suit one core's cache.
  virtual int64_t block_scale() const { return 1; }

  /// How many callers it could keep busy, and a back end for one of them.
  virtual int threads() const { return 1; }
  virtual std::unique_ptr<Backend> make_worker() const = 0;

  /// Calls `work(a back end, index)` for small tasks that write nothing in common, perhaps at once.
  template <class Work>
  void run_each(int64_t count, const Work& work) {
    const Task call = [](const void* closure, Backend& backend, int64_t index) {
      (*static_cast<const Work*>(closure))(backend, index);
    };
    run_tasks(count, call, &work);
  }

  virtual void run(const Product&) = 0;
  virtual void run(const SmallProducts&) = 0;
  virtual void run(const Distances&) = 0;
  virtual void run(const BagSum&) = 0;
  virtual void run(const SampledLoss&) = 0;
  virtual void run(const ScatterAdd&) = 0;
  virtual void run(const Combine&) = 0;
  virtual void run(const Multiply&) = 0;
  virtual void run(const Select&) = 0;
  virtual void run(const Map&) = 0;
  virtual void run(const MapGradient&) = 0;
  virtual void run(const Lstm&) = 0;
  virtual void run(const LstmGradient&) = 0;
  virtual void run(const DistancePool&) = 0;
  virtual void run(const DistancePoolGradient&) = 0;
  virtual void run(const Dropout&) = 0;
  virtual void run(const Uniform&) = 0;
  virtual void run(const Noise&) = 0;
  virtual void run(const SampledProduct&) = 0;
  virtual void run(const ColumnSum&) = 0;
  virtual void run(const Dot&) = 0;
  virtual void run(const Softmax&) = 0;
  virtual void run(const ArgMax&) = 0;
  virtual void run(const CrfLoss&) = 0;
  virtual void run(const CrfDecode&) = 0;
  virtual void run(const CrfConfidence&) = 0;
  virtual void run(const Update&) = 0;
  virtual void run(const Rescale&) = 0;
  virtual void run(const Decay&) = 0;

  // Unless they are overridden, these run their two parts one after the other.
  virtual void run(const GatheredProduct&);
  virtual void run(const ScatteredProduct&);

  /// A fast path that a back end may lack. Its indices are in host memory.
  virtual bool takes_skip_gram_steps() const { return false; }
  virtual void take_steps(const SkipGramSteps&);

  Storage matrix(int64_t rows, int64_t cols);
  Storage zeros(int64_t rows, int64_t cols);
  Buffer pack(Matrix b);
  void copy(Matrix from, Matrix to) { run(Combine{to, from}); }
  void add_up(const Terms& terms);
  void fill(Matrix out, double value) { run(Combine{out, {}, 0, {}, 0, value}); }

  /// The sum of x * y, or of x alone. Waits for the device.
  double dot(Matrix x, Matrix y = {});

  /// Waits for the device.
  double read(const double* scalar);

 protected:
  using Task = void (*)(const void* closure, Backend& backend, int64_t index);
  virtual void run_tasks(int64_t count, Task task, const void* closure);

 private:
  Buffer dot_result_;
};

enum class Device {
  cpu,
  cuda,
  reference,  ///< Scalar float64, for checking gradients and the other back ends.
};

Device parse_device(const std::string& name);

/// The CUDA back end is a separate library, which the first call for it opens.
std::unique_ptr<Backend> make_backend(Device device, int threads);

}  // namespace deepnlp::core
