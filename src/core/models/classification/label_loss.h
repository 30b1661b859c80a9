#pragma once

#include "base/options.h"
#include "graph/operations.h"
#include "models/classification/labeled_texts.h"

namespace deepnlp::core {

/// The weighted cross-entropy of texts' labels, by a softmax or by a logistic for each label.
struct LabelLoss {
  /// A column with a loss for each example. A sole label's score must beat the others' by `margin`
  /// to cost as little as it otherwise would (Gimpel and Smith 2010).
  Tensor operator()(Tensor scores, View<const LabeledText> examples, double margin) const;

  bool is_multilabel;
  std::vector<float> class_weights;
};

/// Reads class_weight: absent, "balanced", or an object of labels and their weights.
std::vector<float> read_class_weights(Options& options, const LabeledTexts& data,
                                      const Vocabulary& labels, bool is_multilabel);

}  // namespace deepnlp::core
