// Ranks all the candidates for a slot, a block of queries at a time, in bounded memory.
#pragma once

#include "models/knowledge/triple_network.h"
#include "models/model.h"

namespace deepnlp::core {

struct ScoredTerm {
  bool operator<(const ScoredTerm& other) const {
    return std::pair(energy, term) < std::pair(other.energy, other.term);
  }

  Term term;
  float energy;
};

/// Up to `count` of the terms whose scores are finite, in order.
std::vector<ScoredTerm> lowest(View<const Term> terms, View<const float> scores, size_t count);

/// 1 + the other candidates with less energy + half of those with the same.
struct Rank {
  double raw, filtered;
};

/// It borrows everything. `model` owns the network.
struct LinkPredictor {
  std::vector<float> energies(View<const TermTriple> triples) const;

  /// Of each triple's own term, which must be a candidate. The filtered rank leaves out the other
  /// candidates that make another of the `facts`.
  std::vector<Rank> ranks(View<const TermTriple> triples, Slot slot,
                          View<const TermTriple> facts) const;

  /// For each query, the best `count` candidates that make none of the `facts`, in order.
  std::vector<std::vector<ScoredTerm>> complete(View<const TermTriple> queries, Slot slot,
                                                size_t count, View<const TermTriple> facts) const;

  const Model& model;
  const TripleNetwork& network;
  const TermPhrases& phrases;
  const Candidates& candidates;
  int threads = 1;
  Monitor* monitor = nullptr;  ///< Polled between rounds of blocks.
};

}  // namespace deepnlp::core
