#include "models/training.h"

#include "train/gradient_check.h"
#include "train/trainer.h"

namespace deepnlp::core {

Training::Training(Session session, std::string_view options, const Model* earlier)
    : session_(std::move(session)),
      backend_(make_backend(session_.device, session_.threads)),
      options_(options),
      monitor_(session_.on_progress),
      earlier_(earlier) {}

void Training::fix_settings() {
  if (earlier_) options_.require_unchanged(earlier_->settings());
  settings_ = options_.resolved();
}

const TrainingOptions& Training::read_training_options(const TrainingDefaults& defaults) {
  TrainingOptions& options = training_options_.emplace(options_, defaults);
  // Or each continuation would shuffle and drop out just as the first run did.
  if (earlier_) options.seed = options.seed.split(2 + earlier_->history().size());
  return options;
}

void Training::start(std::shared_ptr<Model> model) {
  options_.finish(join("a ", model->kind(), " trained by ", training_options_->name));
  model_ = std::move(model);
  model_->device_ = session_.device;
  model_->settings_ = settings_;
  model_->parameters_.initialize(*backend_, training_options_->initialization_key());
  if (earlier_) model_->inherit(*backend_, *earlier_);
}

std::shared_ptr<Model> Training::run() {
  const Run run = {*backend_, model_->parameters_, *this, *training_options_, monitor_};
  const History epochs = train(run, session_.checkpoint, options_.resolved());
  model_->history_.insert(model_->history_.end(), epochs.begin(), epochs.end());
  model_->parameters_.pack(*backend_);
  return model_;
}

std::vector<Storage> Training::gradients() {
  return mean_gradients(*backend_, model_->parameters_, *this);
}

std::vector<double> Training::check_gradients() {
  // With zero biases, a unit whose inputs are all dropped would sit exactly on a rectifier's kink.
  for (const Parameter& parameter : model_->parameters()) {
    if (parameter.role != Parameter::Role::bias) continue;
    const Storage noise = backend_->matrix(parameter.rows, parameter.cols);
    backend_->run(Uniform{0.01, RandomKey{parameter.index}, noise.matrix});
    backend_->run(Combine{parameter.value(), parameter.value(), 1, noise.matrix, 1});
  }
  return core::check_gradients(*backend_, model_->parameters_, *this);
}

}  // namespace deepnlp::core
