#pragma once

#include "models/boltzmann/sampling.h"
#include "models/rows/feature_training.h"

namespace deepnlp::core {

struct RbmShape {
  explicit RbmShape(Options& options, const Rows* data = nullptr,
                    const ColumnStatistics* columns = nullptr);

  int64_t hiddens;
  bool gaussian;
};

extern const Kind rbm_kind;

/// One Boltzmann machine as a model. Gaussian visibles are the standardised columns.
class Rbm final : public RowModel {
 public:
  Rbm(const RbmShape& shape, int64_t inputs);
  explicit Rbm(const Archive& file);

  /// With binary units. The weights are visibles by hiddens.
  Rbm(View<const float> weights, View<const float> visible_bias, View<const float> hidden_bias);

  const Kind& kind() const override { return rbm_kind; }
  const BoltzmannMachine& machine() const { return machine_; }

  /// Before training starts.
  void start_from(const ColumnStatistics& columns);

  /// What the visible units see of x.
  Batch visibles(const Batch& x) const;

  int64_t width(Output output) const override;
  Tensor compute(Output output, const Batch& x) const override;

  bool needs_unit_range(Output output) const override {
    return !machine_.gaussian &&
           (output == Output::free_energy || output == Output::pseudo_likelihood);
  }

  /// Write the ends of some chains, which start at random or from the rows of x.
  void sample(const Session& session, int64_t count, const Chain& chain, float* out) const;
  void gibbs(const Session& session, const Rows& x, const Chain& chain, float* out) const;

  /// Annealing starts from the independent model of x's columns.
  double log_partition(const Session& session, const Rows& x, const Annealing& annealing) const;

 private:
  Output scored_output() const override {
    return machine_.gaussian ? Output::reconstruction_error : Output::pseudo_likelihood;
  }

  Tensor to_columns(Tensor v) const;

  BoltzmannMachine machine_;
  std::optional<Standardizer> standardizer_;
};

}  // namespace deepnlp::core
