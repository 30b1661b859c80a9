#pragma once

#include "models/boltzmann/machine.h"
#include "models/rows/column_sampler.h"
#include "models/rows/feature_training.h"

namespace deepnlp::core {

struct ContrastOptions {
  /// Reads `k`, `persistent`, `sparsity_target` and `sparsity`.
  explicit ContrastOptions(Options& options);

  int64_t steps;
  bool persistent;
  double sparsity_target, sparsity = 0;
};

/// Contrastive divergence (Hinton 2002), which follows the gradient of F(data) - F(fantasies). The
/// fantasies are k Gibbs steps from the data, or from the last batch's if the chains are persistent
/// (Tieleman 2008).
class Contrast {
 public:
  /// `is_sparse` is a hint about the data.
  Contrast(Backend& backend, const BoltzmannMachine& machine, const ContrastOptions& options,
           int64_t batch_size, bool is_sparse);

  struct Result {
    /// It has that gradient. That difference says nothing of progress, so its value is instead an
    /// estimate of minus the log pseudo-likelihood, or of the Gaussian reconstruction error.
    Tensor loss;
    Tensor fantasies;
  };
  Result operator()(Tape& tape, Tensor data);

  void track(Checkpoint& checkpoint);

 private:
  Tensor estimate_loss(Tape& tape, Tensor data, Tensor probabilities) const;
  void encourage_sparsity(Tape& tape, const Matrix& probabilities) const;
  void add_gradients(Tape& tape, const Matrix& visible, const Matrix& hidden,
                     const Matrix& scale) const;

  const BoltzmannMachine& machine_;
  ContrastOptions options_;
  bool is_sparse_;
  Storage chains_;  ///< Their hidden states. They start from the first batch.
  double batches_ = 0;
};

class ContrastiveDivergence final : public RowObjective {
 public:
  ContrastiveDivergence(const Rows& x, Below below, Contrast contrast)
      : RowObjective(x, std::move(below)), contrast_(std::move(contrast)) {}

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return contrast_(tape, inputs(tape, examples).as_dense(tape)).loss;
  }

  void track(Checkpoint& checkpoint) override { contrast_.track(checkpoint); }

 private:
  Contrast contrast_;
};

/// Stochastic ratio matching (Dauphin and Bengio 2013), for wide sparse rows. Sampling the visibles
/// inside a Gibbs step would be biased, but this loss is a sum over them:
///
///   sum_k logistic(F(v) - F(v with unit k flipped))^2
class RatioMatching final : public RowObjective {
 public:
  RatioMatching(const Rows& x, const BoltzmannMachine& machine)
      : RowObjective(x), machine_(machine), sampler_(x) {}

  Tensor loss(Tape& tape, View<const int32_t> examples) override;

 private:
  const BoltzmannMachine& machine_;
  ColumnSampler sampler_;
};

/// Whether so much is zero that skipping it pays.
inline bool is_mostly_zeros(const ColumnStatistics& columns) {
  return columns.density < 1.0 / 3;
}

}  // namespace deepnlp::core
