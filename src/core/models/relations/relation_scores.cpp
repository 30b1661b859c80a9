#include "models/relations/relation_scores.h"

namespace deepnlp::core {
namespace {

std::string_view without_direction(std::string_view label) {
  constexpr std::string_view forwards = "(e1,e2)", backwards = "(e2,e1)";
  if (label.size() <= forwards.size()) return label;
  const size_t end = label.size() - forwards.size();
  return label.substr(end) == forwards || label.substr(end) == backwards ? label.substr(0, end)
                                                                         : label;
}

}  // namespace

TagScores score_relations(const StringList& gold, const StringList& predicted) {
  if (gold.size() != predicted.size()) {
    reject("there are ", gold.size(), " gold labels but ", predicted.size(), " predictions");
  }
  if (gold.size() == 0) reject("there are no examples to score");
  TagScores scores = {false, gold.size()};
  for (int32_t i = 0; i < gold.size(); ++i) {
    const bool is_right = gold[i] == predicted[i];
    scores.correct_tokens += is_right;
    if (gold[i] == "Other" || gold[i] == "no_relation") continue;
    Counts& counts = scores.labels[std::string(without_direction(gold[i]))];
    counts.gold += 1;
    counts.correct += is_right;
  }
  for (int32_t i = 0; i < predicted.size(); ++i) {
    const auto relation = scores.labels.find(without_direction(predicted[i]));
    if (relation != scores.labels.end()) ++relation->second.predicted;
  }
  return scores;
}

double macro_f1(const TagScores& scores) {
  double sum = 0;
  for (const auto& [label, counts] : scores.labels) {
    sum += 2 * static_cast<double>(counts.correct) /
           static_cast<double>(counts.predicted + counts.gold);
  }
  return scores.labels.empty() ? 0 : sum / static_cast<double>(scores.labels.size());
}

}  // namespace deepnlp::core
