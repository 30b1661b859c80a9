#pragma once

#include "api/access.h"
#include "deepnlp/prediction.h"
#include "models/labels.h"

namespace deepnlp::api {

/// Holds the latest result of a model that ends in one softmax.
class PredictionScratch {
 public:
  explicit PredictionScratch(const Model&) {}

  Prediction keep(std::vector<float> probabilities, const core::Vocabulary& labels) {
    probabilities_ = std::move(probabilities);
    return {labels[core::likeliest(probabilities_, 0, labels.size())], probabilities_};
  }

 private:
  std::vector<float> probabilities_;
};

}  // namespace deepnlp::api
