#pragma once

#include <optional>

#include "deepnlp/model.h"
#include "deepnlp/triples.h"

namespace deepnlp {

/// A token and its sense. The key and the synset are empty for a word that WordNet lacks.
struct Meaning {
  std::string_view word;
  size_t position;  ///< Among the tokens of its text or sentence.
  std::string_view key, synset;
  float probability;
};

struct Clause {
  std::optional<Meaning> subject;
  Meaning verb;
  std::optional<Meaning> object;
};

/// Finds clauses and word senses. It is trained from Python, which reads WordNet. A result points
/// into the model and the input.
class DEEPNLP_API SemanticParser : public Model {
 public:
  explicit SemanticParser(const Model& model);

  /// A token is a word, or a word with a lemma and a part of speech.
  std::vector<Meaning> predict(Tokens sentence) const;

  /// F1 over the tokens that have keys. A token's are its right senses with spaces between them.
  double score(List<Tokens> sentences, List<Strings> keys, int threads = 1) const;

  std::vector<Clause> parse(std::string_view text) const;

  /// The best lemmas for the slot that is empty. The others are words or the names of synsets.
  std::vector<Completion> answer(std::string_view subject, std::string_view verb,
                                 std::string_view object, size_t count) const;
};

}  // namespace deepnlp
