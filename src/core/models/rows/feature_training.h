// Learning from rows without labels, for one layer alone or as a stage in training a stack.
#pragma once

#include "models/rows/row_model.h"
#include "models/training.h"

namespace deepnlp::core {

/// The loss of a layer on some rows, which may first pass through layers that are not learning.
class RowObjective : public Objective {
 public:
  using Below = std::function<Batch(const Batch&)>;

  explicit RowObjective(const Rows& x, Below below = nullptr) : x_(x), below_(std::move(below)) {}

  int32_t example_count() const override { return static_cast<int32_t>(x_.count); }
  uint64_t fingerprint() const override { return x_.fingerprint(0); }

 protected:
  Batch inputs(Tape& tape, View<const int32_t> examples) {
    x_.keep_on(tape.backend());
    const Batch batch = x_.batch(tape, examples);
    return below_ ? below_(batch) : batch;
  }

 private:
  Rows x_;
  Below below_;
};

inline bool read_is_sampled(Options& options) {
  return options.choice("reconstruction") == "sampled";
}

/// What the kinds that have a single layer share.
extern const OptionTable single_layer_options;

/// Small data gets smaller batches and more epochs, so that there are still enough steps.
TrainingDefaults defaults_for_features(int64_t rows, double adam_rate = 0);

using FeatureTask = Task<Rows, RowModel>;

class FeatureTraining : public Training {
 public:
  int32_t example_count() const final { return objective_->example_count(); }
  Tensor loss(Tape& tape, View<const int32_t> rows) final { return objective_->loss(tape, rows); }
  void track(Checkpoint& checkpoint) final { objective_->track(checkpoint); }
  uint64_t fingerprint() const final { return held_out_.fingerprint(objective_->fingerprint()); }

 protected:
  explicit FeatureTraining(const FeatureTask& task);

  /// Ends the constructor.
  void start(std::shared_ptr<RowModel> model, std::unique_ptr<Objective> objective);

 private:
  Rows held_out_;
  std::shared_ptr<RowModel> model_;
  std::unique_ptr<Objective> objective_;
};

/// Refuses rows that a new model, or an earlier one, cannot learn from.
void check_training_rows(const Rows& x, const RowModel* earlier);

}  // namespace deepnlp::core
