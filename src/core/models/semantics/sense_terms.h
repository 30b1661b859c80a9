// One table has a row for each synset, topic, relation and word. A meaning pools several, so that
// what is rare shares with what is common:
//
//   a synset's term:  itself, its parent, and its topic
//   a lemma's term:   its commonest synset, that one's topic, and its base form if training saw it
#pragma once

#include "models/knowledge/terms.h"
#include "models/semantics/clauses.h"

namespace deepnlp::core {

class SenseTerms {
 public:
  /// Rows with a fixed use. A relation joins a sense to that part of its context.
  enum Fixed { second_before, before, after, second_after, nearby, own_form, nothing, fixed_count };
  static constexpr int context_count = nothing;

  SenseTerms(SenseInventory inventory, Vocabulary words);

  const SenseInventory& inventory() const { return inventory_; }
  const Vocabulary& words() const { return words_; }
  const TermPhrases& phrases() const { return phrases_; }

  int32_t rows() const { return word_row(words_.size()); }
  int32_t synset_row(int32_t synset) const { return fixed_count + synset; }
  int32_t topic_row(int32_t topic) const { return synset_row(inventory_.synsets().size()) + topic; }
  int32_t word_row(int32_t word) const { return topic_row(inventory_.topic_count()) + word; }

  Term of_synset(int32_t synset) const { return ~synset; }
  Term of_sense(int64_t sense) const { return of_synset(inventory_.synset_of(int32_t(sense))); }
  Term of_lemma(int32_t lemma) const { return ~(inventory_.synsets().size() + lemma); }
  int32_t lemma_in(Term term) const { return ~term - inventory_.synsets().size(); }

  /// `nothing` for an unknown one.
  Term of_word(std::string_view folded) const;

  /// Its lemma's or else its word's, or `nothing` for an absent token.
  Term of_token(const ClauseAnalysis& analysis, int32_t token) const;

  TermTriple of_clause(const ClauseAnalysis& analysis, const Clause& clause) const;

 private:
  SenseInventory inventory_;
  Vocabulary words_;
  TermPhrases phrases_;
};

}  // namespace deepnlp::core
