// The recursive autoencoder of Socher, Pennington, Huang, Ng and Manning (2011):
//
//   p = normalize(tanh([a; b] W_e + b_e))         [a'; b'] = p W_d + b_d
//   E = (n_a |a - a'|^2 + n_b |b - b'|^2) / (n_a + n_b), for children of n_a and n_b words
//
// Words have unit length too. The unfolding variant (Socher, Huang, Pennington, Ng and Manning
// 2011) decodes each node all the way down, and its error is the squared distance to its words.
#pragma once

#include "base/options.h"
#include "models/recursive/phrase_model.h"

namespace deepnlp::core {

struct RaeShape {
  static constexpr int64_t usual_dim = 48;

  explicit RaeShape(Options& options, int64_t default_dim = usual_dim);

  int64_t dim;
  bool weighted;  ///< Otherwise each child has a weight of a half.
  bool unfolding;
  Tokenizer tokenizer;
};

class RecursiveAutoencoder final : public PhraseModel {
 public:
  static constexpr const char* kind_name = "rae";

  /// Unfolding every node of a chain would cost the square of its length.
  static constexpr int32_t longest_unfolded = 100;

  RecursiveAutoencoder(const RaeShape& shape, Lexicon lexicon, Vocabulary labels);
  explicit RecursiveAutoencoder(const Archive& file);

  const char* kind() const override { return kind_name; }
  Phrases encode(Tape& tape, View<Skeleton> trees, const WordInputs& words,
                 double dropout) const override;
  Tensor reconstruction_error(Tape& tape, const Phrases& phrases) const override;

  /// [root; mean of all nodes]
  int64_t summary_width() const override { return 2 * dim(); }
  Tensor summaries(Tape& tape, const Phrases& phrases) const override;
  Tensor text_scores(Tape& tape, Tensor summaries) const override {
    return (*text_output_)(tape, summaries);
  }

  Tensor compose(Tape& tape, Tensor children) const;

  /// A column of E. `words` has two counts for each row.
  Tensor merge_errors(Tape& tape, Tensor children, Tensor parents, View<const int32_t> words) const;

 private:
  Tensor unfolding_error(Tape& tape, const Phrases& phrases, View<const int32_t> words) const;

  RaeShape shape_;
  Layer encoder_, decoder_;
  std::optional<Layer> text_output_;
};

}  // namespace deepnlp::core
