#pragma once

#include "models/embedding/senses.h"
#include "models/layer.h"
#include "models/model.h"
#include "text/fixed_vectors.h"

namespace deepnlp::core {

struct EmbeddingShape {
  enum class Objective { skipgram, ranking, global_context };

  EmbeddingShape(Options& options, bool has_senses);

  bool needs_idf() const { return objective == Objective::global_context || senses > 0; }

  /// How many rows of the output table a word has.
  int64_t positions() const { return positional ? 2 * window : 1; }

  Objective objective = Objective::skipgram;
  Tokenizer tokenizer;
  bool folds, has_subwords, positional = false;
  int64_t dim, window, negatives, hidden = 0, senses = 0;
  double subsample = 0;
};

/// s = u . f(A context + B word + b)
struct WordScorer {
  WordScorer(Parameters& parameters, const std::string& name, int64_t context_width,
             const EmbeddingShape& shape, Function f);

  Layer context;
  Parameter &word, &score;
  Function function;
};

extern const Kind vectors_kind, senses_kind;

/// Vectors for words, learned from plain text.
class WordEmbedding : public Model {
 public:
  struct Parts {
    EmbeddingShape shape;
    WordCounts words;
    std::vector<float> idf = {};  ///< Of each word, if the shape needs it.
    std::optional<Subwords> subwords = std::nullopt;
    int32_t split_words = 0;
  };

  explicit WordEmbedding(Parts parts);
  explicit WordEmbedding(const Archive& file);

  const Kind& kind() const override { return senses ? senses_kind : vectors_kind; }
  std::vector<std::string_view> label_names() const override;

  /// Of a `Corpus`: the negative of the mean loss for a token.
  double score(const Session& session, AnyData data) const override;

  const Parts& parts() const { return parts_; }
  const EmbeddingShape& shape() const { return parts_.shape; }
  const WordCounts& words() const { return parts_.words; }

  /// An unknown word has the mean of its pieces' vectors, or else zeros.
  Tensor look_up(Tape& tape, View<const std::string_view> words) const;

  /// Each text's mean over its words that have a vector. A text may be marked tokens.
  Tensor mean_vectors(Tape& tape, View<const std::string_view> texts) const;

  std::shared_ptr<FixedVectors> fixed_vectors() const;

 private:
  class Mixtures;

  void write_extras(ArchiveWriter& file) const override;

  Parts parts_;

 public:
  Parameter& embeddings;
  Parameter* outputs = nullptr;             ///< Skip-gram's.
  std::optional<WordScorer> local, global;  ///< The ranking objectives'.
  Parameter* pieces = nullptr;              ///< A row for each of the subwords.
  std::optional<Senses> senses;
};

/// The same with several prototypes for each common word.
struct SenseEmbedding final : WordEmbedding {
  using WordEmbedding::WordEmbedding;
};

/// Learns vectors for the pieces whose mean over a word is near that word's own vector (Zhao,
/// Mudgal and Liang 2018). It needs no text, so it serves every objective.
void fit_subwords(Backend& backend, const WordEmbedding& model, Parameters& parameters,
                  RandomKey key, Monitor& monitor);

}  // namespace deepnlp::core
