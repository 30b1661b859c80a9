// Triples as users give them, and the numbers that a model has for their names.
#pragma once

#include <map>

#include "models/knowledge/terms.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// A slot holds any number of names: none if it is empty, and several for a phrase.
class NamedTriples {
 public:
  int32_t size() const { return static_cast<int32_t>((ends_.size() - 1) / 3); }

  void add_name(std::string_view name);
  void end_slot() { ends_.push_back(names_.size()); }

  std::string_view name(int32_t index) const { return names_[index]; }

  /// Where a slot's names begin and end.
  std::pair<int32_t, int32_t> names_in(int32_t triple, Slot slot) const {
    const size_t at = 3 * size_t(triple) + static_cast<size_t>(slot);
    return {ends_[at], ends_[at + 1]};
  }

  void require_complete() const;

  /// Refuses a triple that has more or fewer than one.
  Slot empty_slot(int32_t triple) const;

 private:
  StringList names_;
  std::vector<int32_t> ends_ = {0};
};

/// Gives the same term to the same phrase.
class PhraseIndex {
 public:
  explicit PhraseIndex(TermPhrases earlier);

  Term term_for(const std::vector<int32_t>& rows);
  const TermPhrases& phrases() const { return phrases_; }

 private:
  TermPhrases phrases_;
  std::map<std::vector<int32_t>, Term> terms_;
};

/// What a knowledge base has been told: its names, in which slots they stood, and its facts.
class KnowledgeBase {
 public:
  /// With `shares_names`, a relation and an entity of the same name are one thing.
  explicit KnowledgeBase(bool shares_names) : shares_names_(shares_names) {}
  KnowledgeBase(const Archive& file, bool shares_names);
  void write(ArchiveWriter& file) const;

  /// Adds the triples and their names, and returns them as terms.
  std::vector<TermTriple> learn(const NamedTriples& triples);

  /// A slot that is empty, or that has an unknown name, gets `no_term`.
  std::vector<TermTriple> encode(const NamedTriples& triples, PhraseIndex& index) const;

  const Vocabulary& names(Slot slot) const { return names_[table_of(slot)]; }
  const TermPhrases& phrases() const { return phrases_; }
  const std::vector<TermTriple>& facts() const { return facts_; }

  /// The single names that have stood in such slots, alone or in a phrase.
  const Candidates& candidates() const { return candidates_; }
  std::vector<std::string_view> candidate_names(Slot slot) const;

 private:
  size_t table_of(Slot slot) const { return slot == Slot::relation && !shares_names_; }

  bool shares_names_;
  Vocabulary names_[2];
  Candidates candidates_;
  TermPhrases phrases_;
  std::vector<TermTriple> facts_;  ///< Sorted and distinct.
};

/// Adds the terms that stand in the triples.
void add_candidates(View<const TermTriple> triples, Candidates& candidates);

}  // namespace deepnlp::core
