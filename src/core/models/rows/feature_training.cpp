#include "models/rows/feature_training.h"

namespace deepnlp::core {

TrainingDefaults defaults_for_features(int64_t rows, double adam_rate) {
  const int64_t batch_size = std::clamp<int64_t>(rows / 32, 8, 64);
  return {std::clamp<int64_t>(2000 * batch_size / rows, 10, 200), batch_size, adam_rate};
}

void check_training_rows(const Rows& x, const RowModel* earlier) {
  if (x.count == 0) reject("there are no examples");
  if (x.cols < 1) reject("X has no columns");
  earlier ? earlier->check(x) : x.validate();
}

FeatureTraining::FeatureTraining(Session session, std::string_view options, const FeatureTask& task)
    : Training(std::move(session), options, task.earlier) {
  check_training_rows(task.data, task.earlier);
  if (!task.validation) return;
  held_out_ = *task.validation;
  if (held_out_.count == 0) reject("there are no examples to validate on");
}

void FeatureTraining::start(std::shared_ptr<RowModel> model, std::unique_ptr<Objective> objective,
                            Output score) {
  model_ = std::move(model);
  objective_ = std::move(objective);
  score_ = score;
  if (validates()) model_->check(held_out_);
  Training::start(model_);
}

double FeatureTraining::validate() {
  const double mean = model_->mean(score_, held_out_, session_.threads);
  return score_ == Output::pseudo_likelihood ? mean : -mean;
}

}  // namespace deepnlp::core
