#pragma once

#include <memory>

#include "base/cluster.h"
#include "train/checkpoint.h"
#include "train/retention.h"
#include "train/training_options.h"

namespace deepnlp::core {

/// The parts of one training run.
struct Run {
  Backend& backend;
  const Parameters& parameters;
  Objective& objective;
  const TrainingOptions& options;
  Monitor& monitor;
  Cluster* cluster = nullptr;
  Retention* retention = nullptr;  ///< If the model has learned before.

  /// What to differentiate, given the objective's loss on a batch.
  Tensor with_rehearsal(Tensor loss, View<const int32_t> batch) const {
    return retention ? retention->with_rehearsal(loss, objective, batch, options.full_batch())
                     : loss;
  }

  /// Whether this process takes the batch with this number. They take turns at common data.
  bool takes(int64_t batch) const {
    return !cluster || objective.holds_share() || batch % cluster->size == cluster->rank;
  }
};

/// A way to take the weights through one epoch.
class Descent {
 public:
  virtual ~Descent() = default;

  /// Returns the epoch's mean loss, and leaves in the model the weights to judge it by.
  virtual double run_epoch(int64_t epoch) = 0;

  virtual bool converged() const { return false; }

  /// Enters the state that an epoch hands to the next, other than the model's weights.
  virtual void track(Checkpoint& checkpoint) = 0;
};

/// Shuffled minibatches: SGD, AdaGrad and Adam.
std::unique_ptr<Descent> make_stochastic_descent(const Run& run);

/// One line search on all the data an epoch: L-BFGS and CG.
std::unique_ptr<Descent> make_batch_descent(const Run& run);

}  // namespace deepnlp::core
