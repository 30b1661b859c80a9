#pragma once

#include <cstddef>
#include <string_view>

namespace deepnlp {

enum class Slot { head, relation, tail };

/// A name for an empty slot. Less energy is better.
struct Completion {
  std::string_view name;
  float energy;
};

struct Neighbor {
  std::string_view name;
  float cosine;
};

/// A rank is 1 + the other candidates with less energy + half of those with the same.
struct RankScores {
  double mean_rank, mrr, hits_at_1, hits_at_3, hits_at_10;
};

struct LinkReport {
  RankScores raw;
  RankScores filtered;  ///< Rivals that make another true triple do not count.
  size_t unseen;        ///< The triples that were left out, for a name that the model lacks.
};

}  // namespace deepnlp
