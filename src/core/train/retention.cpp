#include "train/retention.h"

#include "graph/operations.h"

namespace deepnlp::core {
namespace {

/// The old model's probabilities, and 0 for the labels that it did not have. Its scores are on
/// another tape, and the result is a constant on this one.
Tensor old_probabilities(Tape& tape, const Answers& old) {
  const Matrix scores = old.scores.value().slice_cols(0, old.old_labels);
  const Matrix all = tape.matrix(old.scores.rows(), old.scores.cols());
  const Matrix known = all.slice_cols(0, old.old_labels);
  tape.backend().fill(all, 0);
  if (old.are_independent) {
    tape.backend().run(Map{scores, Function::logistic, known});
  } else {
    tape.backend().run(Softmax{scores, known});
  }
  return tape.constant(all);
}

/// The scores, with the margin added to those of the new labels.
Tensor with_margin(const Answers& answers) {
  Tape& tape = answers.scores.tape();
  const int64_t labels = answers.scores.cols();
  if (answers.margin == 0 || labels == answers.old_labels) return answers.scores;
  const Matrix margins = tape.matrix(1, labels);
  tape.backend().fill(margins, answers.margin);
  tape.backend().fill(margins.slice_cols(0, answers.old_labels), 0);
  return answers.scores + broadcast(tape.constant(margins), answers.scores.rows(), labels);
}

/// With targets t that add up to 1, -sum_k t_k log softmax(z)_k = -log softmax(z)_0 + z_0 - t . z
Tensor cross_entropy(const Answers& present, const Answers& old) {
  Tape& tape = present.scores.tape();
  const Tensor z = with_margin(present), t = old_probabilities(tape, old);
  if (present.are_independent) return logistic_loss(z, t);
  const View<int32_t> zeros = tape.host_array<int32_t>(z.rows(), 0);
  return softmax_loss(z, zeros) + slice_cols(z, 0, 1) - row_dots(z, t);
}

}  // namespace

Retention::Retention(Backend& backend, Parameters& parameters, const Parameters& earlier,
                     double strength, const RetentionDefaults& defaults)
    : backend_(backend),
      rehearsal_weight_(strength * defaults.rehearsal_weight),
      common_rows_(defaults.common_rows),
      old_tape_(backend) {
  for (Parameter& parameter : parameters) {
    const Parameter* old = earlier.find(parameter.name);
    if (!old) continue;
    parameter.rate_scale *= defaults.speedup;
    const bool is_table = parameter.role == Parameter::Role::table;
    const double pull =
        strength * (is_table ? defaults.table_pull : defaults.layer_pull * defaults.speedup);
    // A new label's bias would rise for every input alike, so it is held at its first value.
    const Parameter& extent = parameter.role == Parameter::Role::bias ? parameter : *old;
    const Storage copy = backend.matrix(parameter.rows, parameter.cols);
    backend.copy(parameter.value(), copy.matrix);
    anchors_.push_back({parameter, copy, extent.rows, extent.cols, pull});
  }
}

void Retention::swap_weights() {
  for (Anchor& anchor : anchors_) {
    std::swap(anchor.parameter.storage, anchor.old);
  }
}

Tensor Retention::with_rehearsal(Tensor loss, Objective& objective, View<const int32_t> batch,
                                 bool is_full_batch) {
  // Each example lends its shape to one made-up input. A small batch is repeated, so that there are
  // enough of those to be varied. A line search sees the same ones at every step, and would learn
  // a few by heart.
  const size_t fewest_made_up = is_full_batch ? 512 : 16;
  patterns_.clear();
  while (patterns_.size() < fewest_made_up) {
    patterns_.insert(patterns_.end(), batch.begin(), batch.end());
  }
  const double weight =
      rehearsal_weight_ * static_cast<double>(batch.size()) / static_cast<double>(patterns_.size());

  Tape& tape = loss.tape();
  const RandomKey key = tape.next_key();
  old_tape_.reset();
  swap_weights();
  const std::vector<Answers> old = objective.answer_made_up(old_tape_, patterns_, key);
  swap_weights();
  if (old.empty()) return loss;

  const std::vector<Answers> present = objective.answer_made_up(tape, patterns_, key);
  Tensor sum = total(loss);
  for (size_t i = 0; i < old.size(); ++i) {
    sum += weight * present[i].weight * total(cross_entropy(present[i], old[i]));
  }
  return sum;
}

void Retention::pull_back(double rate_share) const {
  for (const Anchor& anchor : anchors_) {
    if (anchor.parameter.frozen || anchor.pull == 0) continue;
    const bool is_table = anchor.parameter.role == Parameter::Role::table;
    std::vector<float> kept(anchor.rows);
    for (int64_t row = 0; row < anchor.rows; ++row) {
      const double evidence = is_table ? 1 / (1 + static_cast<double>(row) / common_rows_) : 1;
      kept[row] = static_cast<float>(1 / (1 + anchor.pull * evidence * rate_share));
    }
    const Storage factors = backend_.matrix(anchor.rows, 1);
    backend_.upload(kept.data(), factors.matrix);

    const Matrix weights = anchor.corner(anchor.parameter.value());
    const Matrix old = anchor.corner(anchor.old.matrix);
    backend_.run(Combine{weights, weights, 1, old, -1});
    backend_.run(Multiply{weights, factors.matrix, weights});
    backend_.run(Combine{weights, weights, 1, old, 1});
    if (anchor.parameter.has_unit_rows) backend_.run(Rescale{weights, weights.rows});
  }
}

/// c pull |w - old|^2 / 2, where c stands for the curvature of the old loss.
double Retention::add_penalty(const FlatWeights& layout, const Matrix& gradient) const {
  constexpr double curvature = 0.1;
  double penalty = 0;
  for (const Anchor& anchor : anchors_) {
    if (anchor.parameter.frozen || anchor.pull == 0) continue;
    const Storage change = backend_.matrix(anchor.rows, anchor.cols);
    backend_.run(Combine{change.matrix, anchor.corner(anchor.parameter.value()), 1,
                         anchor.corner(anchor.old.matrix), -1});
    const Matrix own = anchor.corner(layout.part(gradient, anchor.parameter));
    backend_.run(Combine{own, own, 1, change.matrix, curvature * anchor.pull});
    penalty += curvature * anchor.pull * backend_.dot(change.matrix, change.matrix) / 2;
  }
  return penalty;
}

}  // namespace deepnlp::core
