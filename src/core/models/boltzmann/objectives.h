#pragma once

#include "models/boltzmann/machine.h"
#include "models/rows/column_sampler.h"
#include "models/rows/feature_training.h"

namespace deepnlp::core {

extern const OptionTable cd_options;

/// The same, and the kind of the visible units.
extern const OptionTable machine_options;

struct CdOptions {
  /// Reads `cd_options`.
  explicit CdOptions(Options& options);

  int64_t steps;
  bool persistent;
  double sparsity_target, sparsity = 0;
};

/// Contrastive divergence (Hinton 2002), which follows the gradient of F(data) - F(fantasies). The
/// fantasies are k Gibbs steps from the data, or from the last batch's if the chains are persistent
/// (Tieleman 2008).
class ContrastiveDivergence {
 public:
  /// `is_sparse` is a hint about the data.
  ContrastiveDivergence(Backend& backend, const BoltzmannMachine& machine, const CdOptions& options,
                        int64_t batch_size, bool is_sparse);

  struct Result {
    /// Its gradient is that of F(data) - F(fantasies). As that difference says nothing of progress,
    /// its value is instead an estimate of minus the log pseudo-likelihood, or for Gaussian
    /// visibles of the reconstruction error.
    Tensor loss;
    Tensor fantasies;
  };
  Result operator()(Tensor data);

  void track(Checkpoint& checkpoint);

 private:
  Tensor estimate_loss(Tensor data, Tensor probabilities) const;
  void encourage_sparsity(Tape& tape, const Matrix& probabilities) const;
  void add_gradients(Tape& tape, const Matrix& visible, const Matrix& hidden,
                     const Matrix& scale) const;

  const BoltzmannMachine& machine_;
  CdOptions options_;
  bool is_sparse_;
  Storage chains_;  ///< Their hidden states. They start from the first batch.
  double batches_ = 0;
};

/// Trains one machine on rows by contrastive divergence.
class CdObjective final : public RowObjective {
 public:
  CdObjective(const Rows& x, Below below, ContrastiveDivergence cd)
      : RowObjective(x, std::move(below)), cd_(std::move(cd)) {}

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return cd_(inputs(tape, examples).as_dense()).loss;
  }

  void track(Checkpoint& checkpoint) override { cd_.track(checkpoint); }

 private:
  ContrastiveDivergence cd_;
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
