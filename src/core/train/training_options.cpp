#include "train/training_options.h"

#include <algorithm>

#include "base/error.h"

namespace deepnlp::core {
namespace {

/// Those of the nested `optimizer`. The choices are in the order of their enumerations.
const OptionTable optimizer_options = {{
    Option::choice("name", varies, "sgd adagrad adam lbfgs cg"),
    Option::number("learning_rate", varies, Bounds::positive),
    Option::choice("schedule", "linear", "constant 1/t linear"),
    Option::number("decay_after", 1, Bounds::positive),
    Option::choice("fan_in", "none", "none sqrt full"),
    Option::number("clip_norm", varies, Bounds::non_negative),
    Option::number("clip_value", 0, Bounds::non_negative),
    Option::number("average", 0, Bounds::below_one),
    Option::number("momentum", varies, Bounds::below_one),
    Option::number("beta1", varies, Bounds::below_one),
    Option::number("beta2", varies, Bounds::below_one),
    Option::number("epsilon", varies, Bounds::positive),
    Option::integer("memory", 10, 1, 100),
    Option::number("tolerance", 1e-6, Bounds::non_negative),
}};

}  // namespace

const OptionTable trainer_options = {{
    Option::integer("epochs", varies, 1, 1'000'000,
                    "Passes over the data. Small data gets more of them by default."),
    Option::integer("batch_size", varies, 1, 1 << 20, "Examples in a step."),
    Option::text("optimizer", varies,
                 "\"adam\" (the usual), \"adagrad\", \"sgd\", \"lbfgs\" or \"cg\", or an object "
                 "from deepnlp.optim."),
    Option::number("learning_rate", varies, Bounds::positive, "The rate at the start of training."),
    Option::number("l1", 0, Bounds::non_negative,
                   "The weight of the L1 penalty, which sets weights to zero."),
    Option::number("l2", varies, Bounds::non_negative, "The weight of the L2 penalty."),
    Option::integer("patience", varies, 1, 1'000'000,
                    "With validation data, stop after this many epochs without a better score. "
                    "Default 5, or a quarter of the epochs if that is more."),
    Option::integer("random_state", 0, 0, INT64_MAX,
                    "One seed gives one model, whatever the number of threads."),
}};

const OptionTable adagrad_trainer_options = {
    {Option::changed("optimizer", varies,
                     "\"adagrad\" (the usual), \"adam\", \"sgd\", \"lbfgs\" or \"cg\", or an "
                     "object from deepnlp.optim.")},
    {&trainer_options}};

TrainingOptions::TrainingOptions(Options& options, const TrainingDefaults& defaults) {
  Options optimizer = options.nested("optimizer", optimizer_options);
  try {
    name = optimizer.choice("name", defaults.optimizer);
  } catch (const Error& error) {
    reject("the optimizer's ", error.what());
  }
  algorithm = optimizer.choice<Algorithm>("name", defaults.optimizer);

  epochs = options.integer("epochs", full_batch() ? 100 : defaults.epochs);
  patience = options.integer("patience", std::max<int64_t>(5, epochs / 4));
  seed = {static_cast<uint64_t>(options.integer("random_state"))};
  step.l2 = options.number("l2", defaults.l2);

  if (full_batch()) {
    if (algorithm == Algorithm::lbfgs) memory = optimizer.integer("memory");
    tolerance = optimizer.number("tolerance");
  } else {
    read_stochastic(options, optimizer, defaults);
  }
  optimizer.finish(join("the ", name, " optimizer"));
  description = options.resolved() + optimizer.resolved();
}

void TrainingOptions::read_stochastic(Options& options, Options& optimizer,
                                      const TrainingDefaults& defaults) {
  batch_size = options.integer("batch_size", defaults.batch_size);
  double rate = defaults.adam_rate, epsilon = 1e-8;
  if (algorithm == Algorithm::sgd) {
    rate = defaults.sgd_rate;
    step.momentum = optimizer.number("momentum", defaults.sgd_momentum);
  } else if (algorithm == Algorithm::adagrad) {
    rate = defaults.adagrad_rate;
    epsilon = std::max(epsilon, defaults.adagrad_damping / static_cast<double>(batch_size));
    step.rule = Rule::adagrad;
  } else {
    step.rule = Rule::adam;
    step.momentum = optimizer.number("beta1", defaults.adam_beta1);
    step.beta2 = optimizer.number("beta2", defaults.adam_beta2);
  }
  if (step.rule != Rule::sgd) step.epsilon = optimizer.number("epsilon", epsilon);

  if (options.given("learning_rate") && optimizer.given("learning_rate")) {
    reject("learning_rate is set on both the model and its optimizer; keep one");
  }
  rate = optimizer.number("learning_rate", rate);
  step.rate = options.number("learning_rate", rate);
  step.l1 = options.number("l1");
  step.clip_norm = optimizer.number("clip_norm", defaults.clip_norm);
  step.clip_value = optimizer.number("clip_value");

  average = optimizer.number("average");
  schedule = optimizer.choice<Schedule>("schedule");
  if (schedule == Schedule::inverse_time) {
    decay_after = optimizer.number("decay_after");
  }
  fan_in = optimizer.choice<FanIn>("fan_in");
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

double TrainingOptions::noise(Options& options, const char* option, Default computed) const {
  if (full_batch()) options.add_defaults(JsonObject().number(option, 0).text);
  const double value = options.number(option, computed);
  if (value > 0 && full_batch()) {
    reject(option, " does not apply to the ", name, " optimizer, which needs a loss without noise");
  }
  return value;
}

std::optional<TrainingOptions> read_stage_options(Options& options, const std::string& stage,
                                                  TrainingDefaults defaults) {
  const std::string epochs = stage + "_epochs", rate = stage + "_learning_rate";
  const int64_t count = options.integer(epochs.c_str(), defaults.epochs);
  JsonObject chosen;
  chosen.integer("epochs", count);
  chosen.integer("random_state", options.integer("random_state"));
  if (count == 0) return std::nullopt;
  chosen.number("learning_rate", options.number(rate.c_str()));
  defaults.adam_rate = options.table()[rate].usual.number;
  Options own(chosen.text, trainer_options);
  return TrainingOptions(own, defaults);
}

}  // namespace deepnlp::core
