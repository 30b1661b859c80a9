#pragma once

#include "deepnlp/corpus.h"
#include "deepnlp/model.h"

namespace deepnlp {

/// Vectors for words, learned from plain text. `Options::set_vectors` gives them to other models.
class DEEPNLP_API WordEmbedding : public Model {
 public:
  using Data = Corpus;

  /// Refuses a model that is neither this nor a SenseEmbedding.
  explicit WordEmbedding(const Model& model);
  static WordEmbedding fit(const Corpus& corpus, const Options& options = {},
                           const Corpus* validation = nullptr);
  [[nodiscard]] WordEmbedding partial_fit(const Corpus& corpus, const Options& options = {},
                                          const Corpus* validation = nullptr) const;

  /// The negative of the mean loss for a token. It compares models of equal settings.
  double score(const Corpus& corpus, int threads = 1) const;

  size_t dim() const;

  /// The commonest first. Unless "lowercase" was off, they are case-folded and decomposed.
  std::vector<std::string_view> words() const;
  bool contains(std::string_view word) const;

  /// An unknown word has the mean of its subwords' vectors, or else zeros.
  View<const float> look_up(std::string_view word, Workspace& workspace) const;

  /// The mean over the text's words that have a vector.
  View<const float> transform(std::string_view text, Workspace& workspace) const;
};

/// A word, and the text on each side of it.
struct WordUse {
  std::string_view before, word, after;
};

/// The same with several vectors for each common word.
class DEEPNLP_API SenseEmbedding : public WordEmbedding {
 public:
  explicit SenseEmbedding(const Model& model);
  static SenseEmbedding fit(const Corpus& corpus, const Options& options = {},
                            const Corpus* validation = nullptr);
  [[nodiscard]] SenseEmbedding partial_fit(const Corpus& corpus, const Options& options = {},
                                           const Corpus* validation = nullptr) const;

  /// `dim()` numbers for each of the word's senses. A rare word has one.
  View<const float> senses(std::string_view word, Workspace& workspace) const;
  View<const float> sense_probabilities(const WordUse& use, Workspace& workspace) const;

  /// The expected cosine between the two words' senses.
  float similarity(const WordUse& first, const WordUse& second, Workspace& workspace) const;
};

}  // namespace deepnlp
