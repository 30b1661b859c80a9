// After Bordes, Glorot, Weston and Bengio (2012). A sense s of a token has the score
//
//   prior log p(s) - E(its clause, with s in its place) - sum_r E(s, r, context_r)
//
// The paper has only the clause, in which most words do not stand. The other contexts are the two
// words either side, the lemmas nearby, and the token's own form. p(s) is proportional to the count
// of s in training, plus a pseudo-count that falls with its rank in WordNet.
#pragma once

#include "models/knowledge/triple_network.h"
#include "models/semantics/sense_terms.h"

namespace deepnlp::core {

/// It borrows its arguments, and keeps its memory from one batch to the next.
class SenseScorer {
 public:
  SenseScorer(const SenseTerms& terms, const TripleNetwork& network, const ClauseAnalysis& analysis)
      : terms_(terms), network_(network), analysis_(analysis) {}

  /// A row for each token, which must have a lemma, and a column for each of its senses; the rest
  /// of the row is hugely negative. In training, `answers` are left out of the counts, as they will
  /// be for new text.
  Tensor scores(Tape& tape, View<const int32_t> tokens, double prior,
                View<const int32_t> answers = {}, double dropout_rate = 0);

 private:
  Range senses_at(int32_t token) const;
  Term own_copy(Term term);
  Term context(int32_t token, SenseTerms::Fixed relation);
  Tensor context_queries(Tape& tape, View<const int32_t> tokens, double dropout_rate);
  Tensor clause_energies(Tape& tape, View<const int32_t> tokens);
  Tensor log_priors(Tape& tape, View<const int32_t> tokens, View<const int32_t> answers);

  const SenseTerms& terms_;
  const TripleNetwork& network_;
  const ClauseAnalysis& analysis_;
  TermPhrases contexts_;
  std::vector<TermTriple> triples_;
  std::vector<Term> senses_;
  std::vector<int32_t> owners_, places_;
};

}  // namespace deepnlp::core
