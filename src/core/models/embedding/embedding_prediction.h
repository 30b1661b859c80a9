#pragma once

#include "models/embedding/word_embedding.h"
#include "models/tape_workspace.h"

namespace deepnlp::core {

/// A word where it stands. Each side is a text, or marked tokens.
struct WordInContext {
  std::string_view before, word, after;
};

/// One caller's means of using a word embedding.
class EmbeddingWorkspace final : public TapeWorkspace {
 public:
  explicit EmbeddingWorkspace(const WordEmbedding& model) : TapeWorkspace(model), model_(model) {}

  /// These write `dim` numbers for each.
  void look_up(View<const std::string_view> words, float* out);
  void mean_vectors(View<const std::string_view> texts, float* out);

  /// A word that is not split has one sense, and without a known context all are equally likely.
  std::vector<float> sense_probabilities(const WordInContext& use);

  /// A row for each.
  std::vector<float> sense_vectors(std::string_view word);

  /// sum_ij P(i | context) P(j | context') cos(v_i, v'_j), which is AvgSimC.
  float similarity(const WordInContext& first, const WordInContext& second);

 private:
  template <class Compute>
  void in_blocks(View<const std::string_view> items, float* out, Compute compute);

  std::vector<float> mean_direction(const WordInContext& use);
  Tensor senses_of(std::string_view word);
  std::vector<float> download(Tensor x);

  const WordEmbedding& model_;
  std::string scratch_;
};

}  // namespace deepnlp::core
