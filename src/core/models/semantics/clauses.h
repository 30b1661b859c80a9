// From a sentence to its lemmas, and to who did what to whom.
#pragma once

#include <array>

#include "models/annotation/annotator.h"
#include "models/semantics/inventory.h"

namespace deepnlp::core {

/// Whether the word is in a list of words that are separated by spaces.
bool lists_word(std::string_view list, std::string_view word);

/// The tokens that head a subject, a verb and an object. Either end may be `absent`.
using Clause = std::array<int32_t, 3>;

/// The lemmas and clauses of some sentences. Tokens are numbered through all the sentences.
struct ClauseAnalysis {
  static constexpr int32_t absent = -1;

  /// A token is a word, or a word with a base form and a part of speech. The annotator supplies
  /// missing parts of speech, and the inventory missing base forms.
  ClauseAnalysis(const Sentences& sentences, const Annotator& annotator,
                 const SenseInventory& inventory, int threads, Monitor& monitor);

  StringList forms;  ///< Case-folded.
  std::vector<WordKind> kinds;
  std::vector<int32_t> lemmas;       ///< Of each token, or `absent`.
  std::vector<int32_t> clause_of;    ///< The first clause that holds each token, or `absent`.
  std::vector<int32_t> sentence_of;  ///< Of each token.
  std::vector<int32_t> offsets;      ///< Of the sentences.
  std::vector<Clause> clauses;       ///< In the order of their verbs.

 private:
  void add_clause(const Frame& frame, int32_t first_token);
  int32_t head_of(const Frame& frame, char number, int32_t first_token) const;
};

}  // namespace deepnlp::core
