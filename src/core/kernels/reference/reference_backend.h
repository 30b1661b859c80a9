#pragma once

#include "kernels/host_backend.h"

namespace deepnlp::core {

/// Every operation as its definition reads, in scalar float64 on one thread.
class ReferenceBackend : public HostBackend<double> {
 public:
  std::unique_ptr<Backend> make_worker() const override {
    return std::make_unique<ReferenceBackend>();
  }

  void run(const Product& op) override;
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
  void run(const SampledProduct& op) override;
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

  static double& at(const Matrix& matrix, int64_t row, int64_t col) {
    return matrix.row<double>(row)[col];
  }

  /// log sum_i exp(values[i]), shifted by the maximum.
  static double log_sum_exp(const double* values, int64_t count);
};

}  // namespace deepnlp::core
