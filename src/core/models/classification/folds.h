#pragma once

#include <unordered_map>

#include "models/classification/labeled_texts.h"

namespace deepnlp::core {

/// Divides encoded examples for cross-validation. Each label's examples are dealt out to the folds
/// in turn, and the copies of a text stay together.
class Folds {
 public:
  /// `rarities` are those of `label_rarities`.
  Folds(View<const LabeledText> examples, View<const float> rarities, RandomKey key);

  /// How many of the folds it takes to hold out enough examples, of rare labels too.
  int needed() const { return needed_; }

  int of(const LabeledText& example) const { return fold_by_identity_.at(example.identity); }

 private:
  std::unordered_map<uint32_t, int> fold_by_identity_;
  int needed_ = 0;
};

}  // namespace deepnlp::core
