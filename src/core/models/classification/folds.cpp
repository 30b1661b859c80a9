#include "models/classification/folds.h"

#include <numeric>

namespace deepnlp::core {
namespace {

constexpr int64_t usual_folds = 7, most_in_a_fold = 2000;
constexpr size_t fewest_texts = 20;
constexpr int64_t enough_examples = 300, enough_rare_examples = 30;

/// All the trials together learn from no more examples than this, unless there is only one.
constexpr int64_t most_learned = 30'000;

/// The example's rarest label, or one past the last label if it has none.
size_t stratum_of(const LabeledText& example, View<const float> rarities) {
  const auto is_commoner = [&](LabelShare a, LabelShare b) {
    return rarities[a.label] < rarities[b.label];
  };
  if (example.labels.empty()) return rarities.size();
  return std::max_element(example.labels.begin(), example.labels.end(), is_commoner)->label;
}

}  // namespace

Folds::Folds(View<const LabeledText> examples, View<const float> rarities, RandomKey key) {
  std::vector<int32_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  shuffle(order, key);
  std::vector<std::vector<uint32_t>> strata(rarities.size() + 1);
  size_t largest = 0;
  for (const int32_t index : order) {
    if (!fold_by_identity_.emplace(examples[index].identity, 0).second) continue;
    std::vector<uint32_t>& stratum = strata[stratum_of(examples[index], rarities)];
    stratum.push_back(examples[index].identity);
    largest = std::max(largest, stratum.size());
  }
  // If a few texts make up all the data, those are what the model will meet again.
  const size_t distinct = fold_by_identity_.size();
  if (largest < 2 || distinct < std::min(fewest_texts, examples.size() / 2)) return;

  // With three examples a label there are three folds, so that no label is weaker than the others.
  const auto size = static_cast<int64_t>(examples.size());
  const int64_t count = std::min<int64_t>(std::max(usual_folds, size / most_in_a_fold), largest);
  std::vector<int64_t> all(count), rare(count);
  for (size_t label = 0, dealt = 0; label < strata.size(); ++label) {
    for (const uint32_t identity : strata[label]) {
      const auto fold = static_cast<int>(dealt++ % count);
      fold_by_identity_[identity] = fold;
      ++all[fold];
      rare[fold] += label < rarities.size() && rarities[label] > 1;
    }
  }
  std::partial_sum(all.begin(), all.end(), all.begin());
  std::partial_sum(rare.begin(), rare.end(), rare.begin());
  const auto is_enough = [&](int folds) {
    return all[folds - 1] >= std::min(enough_examples, all.back()) &&
           rare[folds - 1] >= std::min(enough_rare_examples, rare.back());
  };
  for (needed_ = 1; !is_enough(needed_) && (needed_ + 1) * size <= most_learned;) {
    ++needed_;
  }
}

}  // namespace deepnlp::core
