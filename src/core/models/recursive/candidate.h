#pragma once

#include "models/recursive/search.h"

namespace deepnlp::core {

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
