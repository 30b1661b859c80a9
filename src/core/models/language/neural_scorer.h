#pragma once

#include "models/language/neural_model.h"

namespace deepnlp::core {

/// The last word, and the network's memory of those before it.
inline size_t neural_state_bytes(const NeuralLanguageModel& model) {
  return sizeof(int32_t) + model.memory_size() * sizeof(float);
}

std::unique_ptr<LanguageScorer> make_neural_scorer(const NeuralLanguageModel& model);

}  // namespace deepnlp::core
