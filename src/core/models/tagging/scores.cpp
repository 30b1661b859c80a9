#include "models/tagging/scores.h"

#include "models/tagging/spans.h"
#include "text/vocabulary.h"

namespace deepnlp::core {
namespace {

Counts& counts_of(TagScores& scores, std::string_view label) {
  const auto found = scores.labels.find(label);
  return found != scores.labels.end() ? found->second : scores.labels[std::string(label)];
}

void count_spans(const Sentences& gold, const Sentences& predicted, TagScores& scores) {
  std::vector<Span> wanted, found;
  for (int32_t sentence = 0; sentence < gold.size(); ++sentence) {
    find_spans(gold, sentence, wanted);
    find_spans(predicted, sentence, found);
    for (const Span& span : wanted) {
      ++counts_of(scores, span.type).gold;
    }
    auto match = wanted.begin();
    for (const Span& span : found) {
      while (match != wanted.end() && match->begin < span.begin) {
        ++match;
      }
      Counts& counts = counts_of(scores, span.type);
      ++counts.predicted;
      counts.correct += match != wanted.end() && match->begin == span.begin &&
                        match->end == span.end && match->type == span.type;
    }
  }
}

bool uses_span_scheme(const Sentences& gold, const Sentences& predicted) {
  Vocabulary tags;
  std::vector<int64_t> counts;
  for (int32_t i = 0; i < gold.token_count(); ++i) {
    for (const std::string_view tag : {gold.token(i), predicted.token(i)}) {
      const int32_t id = tags.add(tag);
      counts.resize(tags.size());
      ++counts[id];
    }
  }
  // A stray tag counts as a wrong span, and does not turn the score into an accuracy.
  return forms_span_scheme(tags.keys()) || find_stray_tag(tags.keys(), counts).has_value();
}

}  // namespace

double TagScores::score() const {
  // With one label for each token, F1 over tokens is accuracy.
  double twice_correct = 0, total = 0;
  for (const auto& [label, counts] : labels) {
    twice_correct += 2 * static_cast<double>(counts.correct);
    total += static_cast<double>(counts.predicted + counts.gold);
  }
  return total > 0 ? twice_correct / total : 0;
}

TagScores score_tags(const Sentences& gold, const Sentences& predicted,
                     std::optional<bool> by_spans) {
  require_aligned(gold, "gold tags", predicted, "predicted tags");
  if (gold.token_count() == 0) reject("there are no examples to score");
  TagScores scores = {by_spans ? *by_spans : uses_span_scheme(gold, predicted), gold.token_count()};
  for (int32_t i = 0; i < gold.token_count(); ++i) {
    const bool correct = gold.token(i) == predicted.token(i);
    scores.correct_tokens += correct;
    if (scores.by_spans) continue;
    ++counts_of(scores, gold.token(i)).gold;
    Counts& counts = counts_of(scores, predicted.token(i));
    ++counts.predicted;
    counts.correct += correct;
  }
  if (scores.by_spans) count_spans(gold, predicted, scores);
  return scores;
}

void require_aligned(const Sentences& a, const char* a_name, const Sentences& b,
                     const char* b_name) {
  if (a.size() != b.size()) {
    reject("there are ", a.size(), " lists of ", a_name, " but ", b.size(), " lists of ", b_name);
  }
  for (int32_t i = 0; i < a.size(); ++i) {
    const Range first = a.tokens_of(i), second = b.tokens_of(i);
    if (first.end != second.end) {
      reject("sentence ", i, " has ", first.end - first.begin, " ", a_name, " but ",
             second.end - second.begin, " ", b_name);
    }
  }
}

}  // namespace deepnlp::core
