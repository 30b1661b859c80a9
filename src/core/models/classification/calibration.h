#pragma once

#include <deque>

#include "models/classification/label_loss.h"
#include "models/classification/text_classifier.h"
#include "train/objective.h"

namespace deepnlp::core {

/// Finds the scale and shift of the scores that best predict held-out labels (Platt 1999; Guo,
/// Pleiss, Sun and Weinberger 2017).
class Calibrator final : private Objective {
 public:
  /// With little evidence the result stays near `usual`.
  Calibrator(const LabelLoss& loss, TextClassifier::Calibration usual);

  void add(Backend& backend, const Matrix& scores, View<const LabeledText> examples);

  TextClassifier::Calibration fit(Backend& backend);

 private:
  int32_t example_count() const override { return static_cast<int32_t>(examples_.size()); }
  Tensor loss(Tape& tape, View<const int32_t> examples) override;
  uint64_t fingerprint() const override { return 0; }

  const LabelLoss& loss_;
  TextClassifier::Calibration usual_;
  Parameters parameters_;
  const Parameter& changes_;  ///< Of the scale's logarithm, and of the shift.
  std::vector<float> scores_;
  std::vector<LabeledText> examples_;
  std::deque<std::vector<LabelShare>> labels_;
};

}  // namespace deepnlp::core
