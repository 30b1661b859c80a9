#pragma once

#include "models/classification/text_classifier.h"

namespace deepnlp::core {

/// Bags of n-grams for a classifier to rehearse on, drawn from its own weights. Each n-gram is
/// drawn as often as training saw it, and is dealt to a label that it speaks for. A bag is some of
/// one label's n-grams.
class MadeUpTexts {
 public:
  /// `model` has just inherited the weights of `earlier`.
  MadeUpTexts(const TextClassifier& model, const TextClassifier& earlier, Backend& backend,
              Monitor& monitor);

  /// Adds a bag of `size` n-grams.
  void add_bag(int32_t size, RandomKey key, BagLists& out) const;

 private:
  struct Ngram {
    int32_t row;
    float value;
  };

  std::vector<std::vector<Ngram>> by_label_;
  std::vector<int32_t> dealt_to_;  ///< For each n-gram that was drawn.
};

}  // namespace deepnlp::core
