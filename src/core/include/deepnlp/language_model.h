// Logarithms are natural, and each sentence is scored from its own start.
#pragma once

#include <cstdint>

#include "deepnlp/corpus.h"
#include "deepnlp/model.h"

namespace deepnlp {

/// A word's place among `LanguageModel::words`.
using WordId = int32_t;
constexpr WordId sentence_end = 0, unknown_word = 1;

/// A neural, n-gram or interpolated language model. It splits text as its `Corpus` did.
/// Python's models and ARPA files go with `Corpus("whitespace")`, which keeps <unk> in one piece.
class DEEPNLP_API LanguageModel : public Model {
 public:
  using Data = Corpus;

  /// Refuses a model that is none of those.
  explicit LanguageModel(const Model& model);

  /// By default a neural one. Each of the corpus's texts is a sentence.
  static LanguageModel fit(const Corpus& corpus, const Options& options = {},
                           const Corpus* validation = nullptr);

  /// For a neural one: a new model that starts from this one's weights, and adds new words.
  [[nodiscard]] LanguageModel partial_fit(const Corpus& corpus, const Options& options = {},
                                          const Corpus* validation = nullptr) const;

  /// The mean log-probability of a token. The perplexity is exp(-score).
  double score(const Corpus& corpus, int threads = 1) const;

  std::vector<std::string_view> words() const;

  /// Of each word, and then of the sentence's end.
  View<const float> log_probabilities(std::string_view text, Workspace& workspace) const;
  View<const float> log_probabilities(Strings words, Workspace& workspace) const;

  /// Draws the rest of a sentence, up to `most_words` long, by P^(1 / temperature) over the known
  /// words.
  View<const WordId> sample(std::string_view start, uint64_t seed, Workspace& workspace,
                            double temperature = 1, int32_t most_words = 100) const;
};

class DEEPNLP_API NgramModel : public LanguageModel {
 public:
  explicit NgramModel(const Model& model);

  /// By modified Kneser-Ney smoothing.
  static NgramModel fit(const Corpus& corpus, const Options& options = {});

  /// Neither deals with compression. The model splits text at white space.
  static NgramModel read_arpa(const std::string& path);
  void write_arpa(const std::string& path) const;
};

class DEEPNLP_API InterpolatedModel : public LanguageModel {
 public:
  explicit InterpolatedModel(const Model& model);

  InterpolatedModel(const std::vector<LanguageModel>& parts, const std::vector<double>& weights);

  /// With the weights that make the text likeliest.
  static InterpolatedModel fit(const std::vector<LanguageModel>& parts, const Corpus& held_out);

  View<const double> weights() const;
};

/// Scores one word at a time, as a decoder does. Keep one for each thread.
///
/// A state is `state_size()` bytes of the caller's own, at any alignment. It may be copied, hashed,
/// compared, and used with any scorer of the same model. Equal states have equal futures.
class DEEPNLP_API WordScorer {
 public:
  explicit WordScorer(const LanguageModel& model);
  WordScorer(WordScorer&& other) noexcept;
  WordScorer& operator=(WordScorer&& other) noexcept;
  ~WordScorer();

  size_t state_size() const;

  /// "</s>" is `sentence_end`.
  WordId find(std::string_view word) const;

  /// Writes the state at a sentence's start.
  void begin(void* state);

  /// Returns log P(word | state), and writes the state after the word, which may be the same
  /// memory. A neural model does its work once for consecutive calls with an equal state.
  float advance(const void* state, WordId word, void* next);

  /// P(word | state) for each word, valid until the scorer is next used.
  View<const float> probabilities(const void* state);

 private:
  std::unique_ptr<api::ScorerState> state_;
};

}  // namespace deepnlp
