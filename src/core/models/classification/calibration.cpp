#include "models/classification/calibration.h"

#include <cmath>

#include "train/trainer.h"

namespace deepnlp::core {

Calibrator::Calibrator(const LabelLoss& loss, TextClassifier::Calibration usual)
    : loss_(loss), usual_(usual), changes_(parameters_.add_table("changes", 1, 2, 0)) {}

void Calibrator::add(Backend& backend, const Matrix& scores, View<const LabeledText> examples) {
  scores_.resize(scores_.size() + scores.size());
  backend.download(scores, &scores_[scores_.size() - scores.size()]);
  for (const LabeledText& example : examples) {
    auto& labels = labels_.emplace_back(example.labels.begin(), example.labels.end());
    examples_.push_back({{}, labels, example.weight, example.number});
  }
}

/// Full-batch training gives it runs of consecutive examples.
Tensor Calibrator::loss(Tape& tape, View<const int32_t> examples) {
  const auto rows = static_cast<int64_t>(examples.size());
  const auto cols = static_cast<int64_t>(scores_.size() / examples_.size());
  const Tensor changes = tape.parameter(changes_);
  const Tensor factor = map(tape, slice_cols(tape, changes, 0, 1), Function::exp);
  const Tensor scaled = scale_rows(tape, tape.input(&scores_[examples[0] * cols], rows, cols),
                                   broadcast(tape, factor, rows, 1));
  const Tensor shift = broadcast(tape, slice_cols(tape, changes, 1, 1), rows, cols);
  return loss_(tape, combine(tape, scaled, usual_.scale, shift, 1, usual_.shift),
               {&examples_[examples[0]], examples.size()}, 0);
}

TextClassifier::Calibration Calibrator::fit(Backend& backend) {
  double weights = 0;
  for (const LabeledText& example : examples_) {
    weights += example.weight;
  }
  if (weights == 0) return usual_;
  // The penalty is a normal prior whose deviation is 1/2.
  const double count = example_count(), l2 = 4 * weights / (count * count);
  Options given(join(R"({"optimizer": "lbfgs", "epochs": 20, "l2": )", l2, "}"));
  const TrainingOptions options(given, {});
  Monitor silent;
  parameters_.initialize(backend, {});
  train({backend, parameters_, silent, {{this, &options}}});
  float found[2];
  backend.download(changes_.value(), found);
  return {usual_.scale * std::exp(found[0]), loss_.is_multilabel ? usual_.shift + found[1] : 0};
}

}  // namespace deepnlp::core
