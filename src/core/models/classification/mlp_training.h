#pragma once

#include "models/classification/mlp.h"
#include "models/rows/made_up_rows.h"
#include "models/training.h"

namespace deepnlp::core {

using RowTask = Task<LabeledRows, Mlp>;

/// What `MlpTraining` reads.
extern const OptionTable perceptron_options;

/// Minimises the cross-entropy of an `Mlp` on the rows that have labels.
class MlpTraining : public Training {
 public:
  int32_t example_count() const override { return static_cast<int32_t>(labeled_.size()); }
  Tensor loss(Tape& tape, View<const int32_t> examples) override;
  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override;
  uint64_t fingerprint() const override;

 protected:
  template <class Data, class Trained>
  explicit MlpTraining(const Task<Data, Trained>& task)
      : Training(task), old_labels_(task.earlier ? task.earlier->labels().size() : 0) {}

  /// Takes the task's data, and returns the labels of the model to be.
  Vocabulary prepare(const RowTask& task);

  /// Whether a model of pre-trained layers should learn from the rows alone first. One that
  /// continues does so only if it is given no labels.
  bool pretrains(const RowTask& task) const;

  /// Reads the trainer's options and the dropouts, unless there are no labels: then it gives null.
  const TrainingOptions* read_supervised_options(double adam_rate, Default dropout = varies);

  /// Ends the constructor.
  void start(std::shared_ptr<Mlp> model);

  Rows x_;
  std::vector<int32_t> labeled_, y_;  ///< The rows that have a label, and their labels.
  double input_dropout_ = 0, dropout_ = 0;

 private:
  void finish() override { label_means().add(x_, labeled_, y_); }

  std::shared_ptr<Mlp> mlp_;
  int32_t old_labels_;
  std::optional<MadeUpRows> made_up_;
  Rows held_out_x_;
  std::vector<int32_t> held_out_y_;
};

}  // namespace deepnlp::core
