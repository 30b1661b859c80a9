#pragma once

#include <map>
#include <optional>
#include <string>

#include "text/sentences.h"

namespace deepnlp::core {

struct Counts {
  int64_t correct = 0, predicted = 0, gold = 0;
};

/// Predicted tags against gold ones. What is counted is exact spans, or else tokens.
struct TagScores {
  bool by_spans;
  int64_t tokens = 0, correct_tokens = 0;
  std::map<std::string, Counts, std::less<>> labels = {};

  /// Span F1, or accuracy.
  double score() const;
};

/// Without `by_spans`, the tags of both sides decide.
TagScores score_tags(const Sentences& gold, const Sentences& predicted,
                     std::optional<bool> by_spans);

/// Refuses two sets of sequences that differ in number or in length. The names are plural nouns.
void require_aligned(const Sentences& a, const char* a_name, const Sentences& b,
                     const char* b_name);

}  // namespace deepnlp::core
