#pragma once

#include "kernels/backend.h"

namespace deepnlp::core::cuda {

/// The operations on an NVIDIA GPU, in float32. No sum uses an atomic addition, so a result depends
/// only on the operands, the card and the version of cuBLAS.
class CudaBackend final : public Backend {
 public:
  /// `tf32` lets cuBLAS round the operands of large products to 10 bits.
  explicit CudaBackend(bool tf32);

  int64_t element_size() const override { return sizeof(float); }
  Buffer allocate(size_t bytes) override;

  void copy_to_device(const void* host, void* device, size_t bytes) override;
  void copy_to_host(const void* device, void* host, size_t bytes) override;
  void upload(const float* host, Matrix device) override;
  void download(Matrix device, float* host) override;

  void submit() override;
  int64_t block_scale() const override { return 64; }
  std::unique_ptr<Backend> make_worker() const override;

  void run(const Product& op) override;
  void run(const SampledProduct& op) override;
  void run(const GatheredProduct& op) override;
  void run(const ScatteredProduct& op) override;
  void run(const SmallProducts& op) override;
  void run(const Distances& op) override;
  void run(const BagSum& op) override;
  void run(const SampledLoss& op) override;
  void run(const ScatterAdd& op) override;
  void run(const Combine& op) override;
  void run(const Multiply& op) override;
  void run(const Select& op) override;
  void run(const Map& op) override;
  void run(const MapGradient& op) override;
  void run(const Lstm& op) override;
  void run(const LstmGradient& op) override;
  void run(const DistancePool& op) override;
  void run(const DistancePoolGradient& op) override;
  void run(const Dropout& op) override;
  void run(const Uniform& op) override;
  void run(const Noise& op) override;
  void run(const ColumnSum& op) override;
  void run(const Dot& op) override;
  void run(const Softmax& op) override;
  void run(const ArgMax& op) override;
  void run(const CrfLoss& op) override;
  void run(const CrfDecode& op) override;
  void run(const CrfConfidence& op) override;
  void run(const Update& op) override;
  void run(const Rescale& op) override;
  void run(const Decay& op) override;

 private:
  bool tf32_;
};

}  // namespace deepnlp::core::cuda
