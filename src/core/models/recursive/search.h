// Searches for a batch's binary trees. Each fills in `BinaryTree::merges` where it is null, from
// the tape's memory, and all the texts advance together so that a scorer gets many proposals at
// once.
//
// The texts' boundaries are numbered through the batch, a text of n words having n + 1.
#pragma once

#include "graph/tape.h"
#include "models/recursive/forest.h"

namespace deepnlp::core {

/// A node that a search might make.
struct Proposal {
  Merge rows;                  ///< Of its children. The batch's words have the first rows.
  int32_t begin, middle, end;  ///< Boundaries.
  float score = 0;
  int32_t row = 0;  ///< Its own, by which later proposals name it.
};

class MergeScorer {
 public:
  /// Sets each `score`, higher being better.
  virtual void score(View<Proposal> proposals) = 0;

  /// Called with the proposals that the search chose, before any of them is used as a child. It
  /// must set each `row`, unless `score` has.
  virtual void keep(View<Proposal> /*chosen*/) {}

 protected:
  ~MergeScorer() = default;
};

/// Always merges the adjacent pair with the best score, in n log n time.
void search_greedily(Tape& tape, MergeScorer& scorer, View<BinaryTree> trees);

/// The same for leaves that are adjacent where a connected graph has an edge. A parent inherits its
/// children's neighbours, and its left child has its first leaf. Proposals have no boundaries.
void search_graphs(Tape& tape, MergeScorer& scorer, View<const View<const Merge>> edges,
                   View<BinaryTree> trees);

/// Keeps the `beam` best trees for each span, by their sum of scores. A span's candidates are the
/// pairs of its parts' trees whose ranks multiply to at most `beam`. It skips texts of more than
/// `longest` words.
void search_with_beam(Tape& tape, MergeScorer& scorer, int32_t beam, int32_t longest,
                      View<BinaryTree> trees);

/// CKY, which is exact for scores that depend on the span alone. A negative one counts as 0.
void search_spans(Tape& tape, MergeScorer& scorer, int32_t longest, View<BinaryTree> trees);

/// A scored merge in a greedy search's heap.
struct Candidate {
  Proposal proposal;
  Merge merge;
  int32_t age;  ///< Of equals, the older wins.

  bool operator<(const Candidate& other) const {
    return std::pair(proposal.score, other.age) < std::pair(other.proposal.score, age);
  }
};

}  // namespace deepnlp::core
