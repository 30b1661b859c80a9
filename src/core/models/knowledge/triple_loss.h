// The two ways to give true triples less energy than false ones:
//
//   margin:   [margin + E(true) - E(corrupt)]+, where one slot of the corrupt triple is drawn anew
//   softmax:  -log p(head | the rest) - log p(tail | the rest),  with p proportional to exp(-E)
//
// A softmax runs over all the batch's entities and a sample of the others, which is weighted to
// stand for them all.
#pragma once

#include "graph/shards.h"
#include "models/knowledge/triple_network.h"

namespace deepnlp::core {

struct TripleLossOptions {
  int64_t negatives;  ///< For each triple with a margin, and for each batch in a softmax.
  bool corrupts_relations;
  double margin = 0;
  double penalty = 0;  ///< On the squared lengths of a softmax's queries and answers.
};

class TripleLoss {
 public:
  /// Corrupt triples are made of the `candidates`. It borrows all but the options.
  TripleLoss(const TripleNetwork& network, const TermPhrases& phrases, const Candidates& candidates,
             const TripleLossOptions& options);

  /// Its elements sum to the chosen triples' loss.
  Tensor of_batch(Tape& tape, View<const TermTriple> all, View<const int32_t> chosen);

 private:
  /// margin + E(true) - E(corrupt), with a row for each of `count` corruptions in any of `slots`.
  Tensor margin_violations(Tape& tape, View<const TermTriple> triples, View<const Slot> slots,
                           int64_t count) const;
  Tensor margin_loss(Tape& tape, View<const TermTriple> triples) const;
  Tensor entity_softmax_loss(Tape& tape, View<const TermTriple> triples);

  /// Fills `softmax_terms_` with the batch's entities and then the negatives, and `log_weights_`
  /// with their importance weights. Returns where in that list the heads are, and then the tails.
  View<const int32_t> sample_negatives(Tape& tape, View<const TermTriple> triples);
  int32_t& place_of(Term term) { return places_[term + phrases_.size()]; }

  const TripleNetwork& network_;
  const TermPhrases& phrases_;
  const Candidates& candidates_;
  TripleLossOptions options_;
  Shards shards_;
  std::vector<int32_t> places_;
  std::vector<Term> softmax_terms_;
  std::vector<float> log_weights_;
};

}  // namespace deepnlp::core
