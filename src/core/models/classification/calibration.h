#pragma once

#include <deque>

#include "models/classification/label_loss.h"
#include "models/classification/text_classifier.h"
#include "train/objective.h"

namespace deepnlp::core {

/// For each label, log(the commonest label's examples / its own) - log 4, or 0 if that is negative.
std::vector<float> label_rarities(const LabeledTexts& data, const Vocabulary& labels);

/// Finds the four numbers with which, for a label of rarity r,
///   scale exp(rarity.gain r) score + shift + rarity.shift r
/// best predicts held-out labels (Platt 1999; Guo, Pleiss, Sun and Weinberger 2017). The terms in r
/// make up for the few steps that training spends on a rare label, which leave its weights small.
class Calibrator final : private Objective {
 public:
  struct RarityCorrection {
    double gain, shift;
  };

  struct Result {
    TextClassifier::Calibration calibration;
    RarityCorrection rarity;
  };

  /// With little evidence the result stays near `usual`.
  Calibrator(const LabelLoss& loss, View<const float> rarities, Result usual);

  void add(Backend& backend, const Matrix& scores, View<const LabeledText> examples);

  Result fit(Backend& backend);

 private:
  int32_t example_count() const override { return static_cast<int32_t>(examples_.size()); }
  Tensor loss(Tape& tape, View<const int32_t> examples) override;
  uint64_t fingerprint() const override { return 0; }

  const LabelLoss& loss_;
  std::vector<float> rarities_;
  Result usual_;
  Parameters parameters_;
  const Parameter& changes_;  ///< Of the scale's logarithm, and of the other three.
  bool has_rare_example_ = false;
  std::vector<float> scores_;
  std::vector<LabeledText> examples_;
  std::deque<std::vector<LabelShare>> labels_;
};

}  // namespace deepnlp::core
