#include "models/language/language_model.h"

namespace deepnlp::core {

void LanguageScorer::distribution(const std::byte* state, float* probabilities) {
  for (int32_t word = 0; word < words_; ++word) {
    probabilities[word] = std::exp(advance(state, word, spare_state_.data()));
  }
}

void LanguageScorer::score(Stream stream, float* out) {
  std::byte* state = spare_state_.data();
  begin(state);
  for (size_t t = 1; t < stream.size(); ++t) {
    out[t - 1] = advance(state, stream[t], state);
  }
}

}  // namespace deepnlp::core
