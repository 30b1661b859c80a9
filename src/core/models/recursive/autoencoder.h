#pragma once

#include "base/options.h"
#include "models/recursive/phrase_model.h"
#include "models/recursive/tree_autoencoder.h"

namespace deepnlp::core {

struct RaeShape {
  static constexpr int64_t usual_dim = 48;

  explicit RaeShape(Options& options, int64_t default_dim = usual_dim);

  int64_t dim;
  bool weighted, unfolding;
  Tokenizer tokenizer;
};

extern const Kind rae_kind;

/// A tree autoencoder over learned words, with labels if there are any.
class RecursiveAutoencoder final : public PhraseModel {
 public:
  RecursiveAutoencoder(const RaeShape& shape, Lexicon lexicon, Vocabulary labels);
  explicit RecursiveAutoencoder(const Archive& file);

  const Kind& kind() const override { return rae_kind; }
  Phrases compose(Encoding& encoding, View<BinaryTree> trees) const override;
  Tensor reconstruction_error(const Phrases& phrases) const override {
    return network_.error(phrases);
  }

  /// [root; mean of all nodes]
  int64_t summary_width() const override { return 2 * dim(); }
  Tensor summaries(const Phrases& phrases) const override;
  Tensor text_scores(Tensor summaries) const override { return (*text_output_)(summaries); }

 private:
  TreeAutoencoder network_;
  std::optional<Layer> text_output_;
};

}  // namespace deepnlp::core
