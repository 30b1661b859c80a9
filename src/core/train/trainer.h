#pragma once

#include <string>

#include "train/descent.h"

namespace deepnlp::core {

/// One of the runs that make a model, such as the pre-training of a layer.
struct Stage {
  Objective* objective;
  const TrainingOptions* options;
  std::vector<const Parameter*> learners = {};  ///< By default, all that are not frozen.
  std::function<void()> finish = nullptr;

  /// A trial is run only for what `finish` measures. The weights are then put back, so it has no
  /// checkpoint. Trials come before the other stages.
  bool is_trial = false;
};

struct Plan {
  Backend& backend;
  Parameters& parameters;
  Monitor& monitor;
  std::vector<Stage> stages;
  Cluster* cluster = nullptr;
  Retention* retention = nullptr;

  /// Called after the weights have changed, before anything predicts with them.
  std::function<void()> on_new_weights = [] {};

  /// Whether format 1 counted a trial as the first stage of such a plan.
  bool had_trial_stage = false;
};

/// The one training loop. It returns the history of the last stage. With validation data a stage
/// stops once the score has not risen for `patience` epochs, and ends with the best weights. With a
/// `checkpoint` path it saves there after every epoch, and resumes from there if the file exists.
/// `settings` are the model's other options.
History train(const Plan& plan, const std::string& checkpoint = "", std::string_view settings = "");

}  // namespace deepnlp::core
