#include "train/training_options.h"

#include <algorithm>

#include "base/error.h"

namespace deepnlp::core {

TrainingOptions::TrainingOptions(Options& options, const TrainingDefaults& defaults) {
  Options optimizer = options.nested("optimizer");
  const std::vector<const char*> names = {"sgd", "adagrad", "adam", "lbfgs", "cg"};
  try {
    name = optimizer.choice("name", defaults.optimizer, names);
  } catch (const Error& error) {
    reject("the optimizer's ", error.what());
  }
  algorithm = static_cast<Algorithm>(std::find(names.begin(), names.end(), name) - names.begin());

  epochs = options.integer("epochs", full_batch() ? 100 : defaults.epochs, 1, 1'000'000);
  patience = options.integer("patience", std::max<int64_t>(5, epochs / 4), 1, 1'000'000);
  seed = {static_cast<uint64_t>(options.integer("random_state", 0, 0, INT64_MAX))};
  step.l2 = options.number("l2", defaults.l2, Bounds::non_negative);

  if (full_batch()) {
    if (algorithm == Algorithm::lbfgs) memory = optimizer.integer("memory", 10, 1, 100);
    tolerance = optimizer.number("tolerance", 1e-6, Bounds::non_negative);
  } else {
    read_stochastic(options, optimizer, defaults);
  }
  optimizer.finish(join("the ", name, " optimizer"));
  description = options.resolved() + optimizer.resolved();
}

void TrainingOptions::read_stochastic(Options& options, Options& optimizer,
                                      const TrainingDefaults& defaults) {
  batch_size = options.integer("batch_size", defaults.batch_size, 1, 1 << 20);
  double rate = defaults.adam_rate, epsilon = 1e-8;
  if (algorithm == Algorithm::sgd) {
    rate = defaults.sgd_rate;
    step.momentum = optimizer.number("momentum", defaults.sgd_momentum, Bounds::below_one);
  } else if (algorithm == Algorithm::adagrad) {
    rate = defaults.adagrad_rate;
    epsilon = std::max(epsilon, defaults.adagrad_damping / static_cast<double>(batch_size));
    step.rule = Rule::adagrad;
  } else {
    step.rule = Rule::adam;
    step.momentum = optimizer.number("beta1", defaults.adam_beta1, Bounds::below_one);
    step.beta2 = optimizer.number("beta2", defaults.adam_beta2, Bounds::below_one);
  }
  if (step.rule != Rule::sgd) step.epsilon = optimizer.number("epsilon", epsilon, Bounds::positive);

  if (options.given("learning_rate") && optimizer.given("learning_rate")) {
    reject("learning_rate is set on both the model and its optimizer; keep one");
  }
  rate = optimizer.number("learning_rate", rate, Bounds::positive);
  step.rate = options.number("learning_rate", rate, Bounds::positive);
  step.l1 = options.number("l1", 0, Bounds::non_negative);
  step.clip_norm = optimizer.number("clip_norm", defaults.clip_norm, Bounds::non_negative);
  step.clip_value = optimizer.number("clip_value", 0, Bounds::non_negative);

  average = optimizer.number("average", 0, Bounds::below_one);
  schedule = optimizer.choice<Schedule>("schedule", "linear",
                                        {{"constant", Schedule::constant},
                                         {"1/t", Schedule::inverse_time},
                                         {"linear", Schedule::linear}});
  if (schedule == Schedule::inverse_time) {
    decay_after = optimizer.number("decay_after", 1, Bounds::positive);
  }
  fan_in = optimizer.choice<FanIn>(
      "fan_in", "none",
      {{"none", FanIn::none}, {"sqrt", FanIn::square_root}, {"full", FanIn::full}});
}

double TrainingOptions::rate_at(double time) const {
  if (schedule == Schedule::linear) return step.rate * (1 - time / static_cast<double>(epochs));
  if (schedule == Schedule::inverse_time) {
    return step.rate * decay_after / std::max(time, decay_after);
  }
  return step.rate;
}

void TrainingOptions::require_minibatches(const char* cause) const {
  if (!full_batch()) return;
  reject("the ", name, " optimizer needs a loss without noise, which ", cause, " rule out");
}

double TrainingOptions::noise(Options& options, const char* option, double fallback,
                              Bounds bounds) const {
  const double value = options.number(option, full_batch() ? 0 : fallback, bounds);
  if (value > 0 && full_batch()) {
    reject(option, " does not apply to the ", name, " optimizer, which needs a loss without noise");
  }
  return value;
}

std::optional<TrainingOptions> read_stage_options(Options& options, const std::string& stage,
                                                  const TrainingDefaults& defaults) {
  const std::string epochs = stage + "_epochs", rate = stage + "_learning_rate";
  const int64_t count = options.integer(epochs.c_str(), defaults.epochs, 0, 1'000'000);
  JsonObject chosen;
  chosen.integer("epochs", count);
  chosen.integer("random_state", options.integer("random_state", 0, 0, INT64_MAX));
  if (count == 0) return std::nullopt;
  chosen.number("learning_rate",
                options.number(rate.c_str(), defaults.adam_rate, Bounds::positive));
  Options own(chosen.text);
  return TrainingOptions(own, defaults);
}

}  // namespace deepnlp::core
