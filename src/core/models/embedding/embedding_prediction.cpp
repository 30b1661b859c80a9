#include "models/embedding/embedding_prediction.h"

#include <numeric>

namespace deepnlp::core {

template <class Compute>
void EmbeddingWorkspace::in_blocks(View<const std::string_view> items, float* out,
                                   Compute compute) {
  const size_t block = 256 * backend_->block_scale();
  for (size_t first = 0; first < items.size(); first += block) {
    tape_.reset();
    const Tensor rows = compute(items.slice(first, std::min(block, items.size() - first)));
    backend_->download(rows.value(), out + first * model_.shape().dim);
  }
}

void EmbeddingWorkspace::look_up(View<const std::string_view> words, float* out) {
  in_blocks(words, out, [&](auto some) { return model_.look_up(tape_, some); });
}

void EmbeddingWorkspace::mean_vectors(View<const std::string_view> texts, float* out) {
  in_blocks(texts, out, [&](auto some) { return model_.mean_vectors(tape_, some); });
}

std::vector<float> EmbeddingWorkspace::download(Tensor x) {
  std::vector<float> values(x.value().size());
  backend_->download(x.value(), values.data());
  return values;
}

std::vector<float> EmbeddingWorkspace::sense_probabilities(const WordInContext& use) {
  const Senses& senses = model_.senses.value();
  const int32_t word = model_.words().find(use.word, scratch_);
  if (!senses.splits(word)) return {1};

  std::vector<int32_t> text;
  std::vector<TokenSpan> tokens;
  const auto append = [&](std::string_view side) {
    find_words(model_.shape().tokenizer, side, tokens);
    for (const TokenSpan& token : tokens) {
      text.push_back(
          model_.words().find(side.substr(token.begin, token.end - token.begin), scratch_));
    }
  };
  append(use.before);
  const auto at = static_cast<int32_t>(text.size());
  text.push_back(word);
  append(use.after);
  Occurrences occurrence;
  if (!senses.add(text, at, occurrence)) {
    return std::vector<float>(senses.per_word(), 1 / static_cast<float>(senses.per_word()));
  }
  tape_.reset();
  return download(senses.probabilities(tape_, occurrence));
}

Tensor EmbeddingWorkspace::senses_of(std::string_view word) {
  const Senses& senses = model_.senses.value();
  const int32_t id = model_.words().find(word, scratch_);
  tape_.reset();
  if (!senses.splits(id)) return model_.look_up(tape_, {&word, 1});
  return tape_.constant(senses.vectors.value().slice_rows(senses.first_row(id), senses.per_word()));
}

std::vector<float> EmbeddingWorkspace::sense_vectors(std::string_view word) {
  return download(senses_of(word));
}

std::vector<float> EmbeddingWorkspace::mean_direction(const WordInContext& use) {
  const std::vector<float> shares = sense_probabilities(use);
  const Tensor directions = normalize_rows(senses_of(use.word));
  return download(matmul(tape_.input(shares.data(), 1, directions.rows()), directions));
}

float EmbeddingWorkspace::similarity(const WordInContext& first, const WordInContext& second) {
  const std::vector<float> a = mean_direction(first), b = mean_direction(second);
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0f);
}

}  // namespace deepnlp::core
