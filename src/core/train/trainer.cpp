#include "train/trainer.h"

#include <cmath>

#include "train/flat_weights.h"

namespace deepnlp::core {
namespace {

void require_finite(const Run& run, double loss, size_t epoch) {
  bool finite = std::isfinite(loss);
  for (const Parameter& parameter : run.parameters) {
    finite = finite && std::isfinite(run.backend.dot(parameter.value(), parameter.value()));
  }
  if (finite) return;
  if (run.options.full_batch()) {
    fail(ErrorCode::diverged, "training diverged in epoch ", epoch, "; scale the inputs down");
  }
  fail(ErrorCode::diverged, "training diverged in epoch ", epoch, " with learning_rate ",
       run.options.step.rate, "; lower the rate, or set the optimizer's clip_norm");
}

/// The last of the epochs with the highest score: on small validation sets ties are common, and
/// the later epoch has learned more.
size_t best_epoch(const History& history) {
  size_t best = 0;
  for (size_t epoch = 1; epoch < history.size(); ++epoch) {
    if (history[epoch].score >= history[best].score) best = epoch;
  }
  return best;
}

bool out_of_patience(const History& history, int64_t patience) {
  return !history.empty() &&
         static_cast<int64_t>(history.size() - 1 - best_epoch(history)) >= patience;
}

/// Tells runs apart by their options, data and first weights.
uint64_t identify(const Run& run, std::string_view settings) {
  uint64_t identity =
      checksum(run.options.description, checksum(settings, run.objective.fingerprint()));
  for (const Parameter& parameter : run.parameters) {
    std::vector<float> first_row(parameter.cols);
    run.backend.download(parameter.value().slice_rows(0, 1), first_row.data());
    identity = checksum(as_bytes(first_row), identity);
  }
  return identity;
}

}  // namespace

History train(const Run& run, const std::string& checkpoint_path, std::string_view settings) {
  const TrainingOptions& options = run.options;
  const auto descent =
      options.full_batch() ? make_batch_descent(run) : make_stochastic_descent(run);
  std::optional<FlatWeights> best;
  if (run.objective.validates()) best.emplace(run.backend, run.parameters);

  Checkpoint checkpoint;
  uint64_t identity = 0;
  History history;
  if (!checkpoint_path.empty()) {
    require_writable(checkpoint_path);
    for (const Parameter& parameter : run.parameters) {
      checkpoint.track(parameter.name, parameter.value());
    }
    if (best) checkpoint.track("best", best->all());
    descent->track(checkpoint);
    identity = identify(run, settings);
    if (file_exists(checkpoint_path)) {
      history = checkpoint.restore(checkpoint_path, identity, run.backend);
    }
  }

  run.monitor.progress.epochs = options.epochs;
  for (auto epoch = static_cast<int64_t>(history.size()); epoch < options.epochs; ++epoch) {
    if (descent->converged() || (best && out_of_patience(history, options.patience))) break;
    const double loss = descent->run_epoch(epoch);
    require_finite(run, loss, epoch + 1);

    history.push_back({loss, best ? std::optional(run.objective.validate()) : std::nullopt});
    if (best && best_epoch(history) == history.size() - 1) best->take_from_model();
    if (!checkpoint_path.empty()) checkpoint.save(checkpoint_path, identity, run.backend, history);

    run.monitor.progress = {static_cast<double>(epoch + 1), options.epochs, history.back()};
    run.monitor.report();
    run.monitor.progress.latest.reset();
  }
  if (best) best->give_to_model();
  return history;
}

}  // namespace deepnlp::core
