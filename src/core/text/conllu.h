// CoNLL-U, the format of the Universal Dependencies treebanks.
#pragma once

#include "text/vocabulary.h"
#include "text/written_text.h"

namespace deepnlp::core {

/// The pairs of "Case=Nom|Number=Sing".
std::vector<std::string_view> split_features(std::string_view features);

/// Sentences with a value for each word in each column. A blank value is an empty string.
/// Lemmas are composed and features are sorted, as an annotator gives them.
class Conllu {
 public:
  static constexpr int32_t blank_head = -1;

  /// Adds the sentences of a text, or else refuses it and adds none. `origin` and `first_line`
  /// say where it is from, for messages.
  void add(std::string_view text, std::string_view origin, int64_t first_line = 1);

  /// Only the checks of `add`.
  static void check(std::string_view text, std::string_view origin, int64_t first_line);

  /// FEATS is also blank for a word that has no features. So it counts as annotated if any sentence
  /// of the same origin has some, and this one has either those or tags.
  bool has_features(int32_t sentence) const {
    return origin_has_features_[origin_of_[sentence]] && has_morphology_[sentence];
  }

  uint64_t fingerprint(uint64_t seed) const;

  Sentences words;
  StringList lemmas, upos, xpos, features, relations;
  std::vector<int32_t> heads;  ///< From 1 within the sentence, with 0 for the root.
  WrittenText written;         ///< From `# text`, or else from the tokens and SpaceAfter=No.

 private:
  Vocabulary origins_;
  std::vector<int32_t> origin_of_;
  std::vector<bool> origin_has_features_, has_morphology_;
};

}  // namespace deepnlp::core
