#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "deepnlp/triples.h"
#include "deepnlp/view.h"

namespace deepnlp::core {

/// What fills a slot: a row of a table, or for ~i the pool of the rows of phrase i.
using Term = int32_t;
constexpr Term no_term = INT32_MIN;

struct TermTriple {
  Term& operator[](Slot slot) { return terms[static_cast<size_t>(slot)]; }
  Term operator[](Slot slot) const { return terms[static_cast<size_t>(slot)]; }
  int64_t missing() const { return std::count(terms.begin(), terms.end(), no_term); }

  std::array<Term, 3> terms;
};

constexpr Slot all_slots[] = {Slot::head, Slot::relation, Slot::tail};

inline Slot opposite(Slot end) {
  return end == Slot::head ? Slot::tail : Slot::head;
}

struct TermPhrases {
  int32_t size() const { return static_cast<int32_t>(offsets.size() - 1); }

  /// Makes a phrase of the rows that were added since the last one.
  Term close() {
    offsets.push_back(static_cast<int32_t>(rows.size()));
    return ~(size() - 1);
  }

  /// For a single row, the result refers to the argument.
  View<const int32_t> rows_of(const Term& term) const {
    if (term >= 0) return {&term, 1};
    return {&rows[offsets[~term]], static_cast<size_t>(offsets[~term + 1] - offsets[~term])};
  }

  std::vector<int32_t> rows, offsets = {0};
};

/// The terms that compete for a slot, each list in ascending order.
struct Candidates {
  View<const Term> of(Slot slot) const { return slot == Slot::relation ? relations : entities; }

  std::vector<Term> entities, relations;
};

}  // namespace deepnlp::core
