// A deep belief net (Hinton, Osindero and Teh 2006). Its top two layers are a Boltzmann machine,
// and each lower machine gives the layer below it: P(h_{l-1} | h_l).
//
// The way up is the perceptron, whose layers start as copies of the machines'. Fine-tuning on
// labels changes only those, so the net can still generate afterwards.
#pragma once

#include "models/boltzmann/objectives.h"
#include "models/boltzmann/sampling.h"
#include "models/classification/mlp_training.h"

namespace deepnlp::core {

struct DbnShape {
  DbnShape(Options& options, bool is_gaussian);

  std::vector<int64_t> hidden;
  bool gaussian;
};

extern const Kind dbn_kind;

class Dbn : public Mlp {
 public:
  Dbn(const DbnShape& shape, int64_t inputs, Vocabulary labels);
  explicit Dbn(const Archive& file);

  const Kind& kind() const override { return dbn_kind; }
  const std::vector<BoltzmannMachine>& machines() const { return machines_; }

  /// Before training starts.
  void start_from(const ColumnStatistics& columns);

  /// Gives a layer of the perceptron its machine's weights.
  void copy_upward_weights(Backend& backend, size_t index) const;

  /// Gibbs sampling at the top, and then one pass down.
  void sample(const Session& session, int64_t count, const Chain& chain, float* out) const;

 private:
  std::vector<BoltzmannMachine> machines_;
};

/// What `DbnShape` and `DbnTraining` read.
extern const OptionTable belief_net_options;

/// What training a belief net and an acoustic model have in common.
class DbnTraining : public MlpTraining {
 protected:
  using MlpTraining::MlpTraining;

  /// Reads the options of pre-training and of wake-sleep, and adds their stages if `wanted`.
  void plan_pretraining(const Dbn& dbn, const ColumnStatistics& columns, bool wanted);
};

}  // namespace deepnlp::core
