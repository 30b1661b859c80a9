#pragma once

#include "base/parallel.h"
#include "models/classification/text_classifier.h"

namespace deepnlp::core {

/// One token's part in a prediction.
struct TokenWeight {
  size_t begin, end;
  float weight;
};

class TextWorkspace final : public Workspace {
 public:
  explicit TextWorkspace(const TextClassifier& model);

  size_t scratch_bytes() const override;

  /// Writes a row of the labels' probabilities for each text.
  void classify(View<const std::string_view> texts, float* out);

  /// What each token adds to a label's log-odds, the largest first. By default the label is the
  /// likeliest.
  std::vector<TokenWeight> explain(std::string_view text, std::optional<std::string_view> label);

 private:
  void classify_encoded(float* out);
  std::vector<float> direction_of(int32_t label, View<const float> probabilities) const;

  const TextClassifier& model_;
  std::unique_ptr<Backend> backend_;
  Tape tape_;
  TextFeatures::Scratch scratch_;
  EncodedTexts encoded_;
  std::vector<float> node_probabilities_;
};

void classify(const TextClassifier& model, View<const std::string_view> texts, int threads,
              float* out);

}  // namespace deepnlp::core
