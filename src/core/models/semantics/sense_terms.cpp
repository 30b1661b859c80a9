#include "models/semantics/sense_terms.h"

namespace deepnlp::core {

SenseTerms::SenseTerms(SenseInventory inventory, Vocabulary words)
    : inventory_(std::move(inventory)), words_(std::move(words)) {
  std::vector<int32_t>& rows = phrases_.rows;
  const auto add_with_topic = [&](int32_t synset) {
    rows.insert(rows.end(), {synset_row(synset), topic_row(inventory_.topic_of(synset))});
  };
  for (int32_t synset = 0; synset < inventory_.synsets().size(); ++synset) {
    add_with_topic(synset);
    rows.push_back(synset_row(inventory_.parent_of(synset)));
    phrases_.close();
  }
  for (int32_t lemma = 0; lemma < inventory_.lemma_count(); ++lemma) {
    add_with_topic(inventory_.synset_of(int32_t(inventory_.senses_of(lemma).begin)));
    const Term word = of_word(inventory_.base_form(lemma));
    if (word != nothing) rows.push_back(word);
    phrases_.close();
  }
}

Term SenseTerms::of_word(std::string_view folded) const {
  const int32_t word = words_.find(folded);
  return word == Vocabulary::absent ? Term{nothing} : word_row(word);
}

Term SenseTerms::of_token(const ClauseAnalysis& analysis, int32_t token) const {
  if (token == ClauseAnalysis::absent) return nothing;
  const int32_t lemma = analysis.lemmas[token];
  return lemma == ClauseAnalysis::absent ? of_word(analysis.forms[token]) : of_lemma(lemma);
}

TermTriple SenseTerms::of_clause(const ClauseAnalysis& analysis, const Clause& clause) const {
  const auto& [subject, verb, object] = clause;
  return {{of_token(analysis, subject), of_token(analysis, verb), of_token(analysis, object)}};
}

}  // namespace deepnlp::core
