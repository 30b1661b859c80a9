#include "models/annotation/feature_set.h"

#include "text/conllu.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

/// By how many nats a new bundle must beat the best known one.
constexpr float novelty_cost = 3;

}  // namespace

FeatureSet::FeatureSet(const Archive& file, const std::string& name) {
  if (!file.has_tensor(name + ".pairs.slots")) return;
  const Vocabulary pairs(file, name + ".pairs"), bundles(file, name + ".bundles");
  for (const std::string_view pair : pairs.keys().views()) {
    add_pair(pair);
  }
  for (std::string_view key : bundles.keys().views()) {
    const std::string_view tag = take_column(key);
    learn(tag, key);
  }
}

void FeatureSet::write(ArchiveWriter& file, const std::string& name) const {
  if (pair_count() == 0) return;
  pairs_.write(file, name + ".pairs");
  bundles_.write(file, name + ".bundles");
}

int32_t FeatureSet::add_pair(std::string_view text) {
  const int32_t pair = pairs_.add(text);
  if (static_cast<size_t>(pair) < attribute_of_.size()) return pair;
  attribute_of_.push_back(attributes_.add(text.substr(0, text.find('='))));
  fold(text, sort_keys_.emplace_back());
  return pair;
}

/// It sorts the pairs.
void FeatureSet::write_key(std::string_view tag, std::vector<int32_t>& pairs,
                           std::string& key) const {
  std::sort(pairs.begin(), pairs.end(), [&](int32_t a, int32_t b) {
    return std::tie(sort_keys_[a], a) < std::tie(sort_keys_[b], b);
  });
  key.assign(tag).push_back(Sentences::column_separator);
  for (size_t i = 0; i < pairs.size(); ++i) {
    key.append(i > 0 ? "|" : "").append(pairs_[pairs[i]]);
  }
}

int32_t FeatureSet::learn(std::string_view tag, std::string_view text) {
  std::vector<int32_t> pairs;
  for (const std::string_view pair : split_features(text)) {
    pairs.push_back(add_pair(pair));
  }
  std::string key;
  write_key(tag, pairs, key);
  const int32_t known = bundles_.size(), bundle = bundles_.add(key);
  if (bundle < known) return bundle;

  pairs_by_bundle_.rows.insert(pairs_by_bundle_.rows.end(), pairs.begin(), pairs.end());
  pairs_by_bundle_.end_bag();
  const int32_t tag_number = tags_.add(tag);
  bundles_by_tag_.resize(tags_.size());
  bundles_by_tag_[tag_number].push_back(bundle);
  return bundle;
}

View<const int32_t> FeatureSet::pairs_of(int32_t bundle) const {
  const std::vector<int32_t>& offsets = pairs_by_bundle_.offsets;
  return View<const int32_t>(pairs_by_bundle_.rows)
      .slice(offsets[bundle], offsets[bundle + 1] - offsets[bundle]);
}

std::string_view FeatureSet::choose(const float* logits, std::string_view tag,
                                    Scratch& scratch) const {
  std::vector<int32_t>& chosen = scratch.chosen;
  chosen.clear();
  for (int32_t pair = 0; pair < pair_count(); ++pair) {
    if (!(logits[pair] > 0)) continue;
    const auto rival = std::find_if(chosen.begin(), chosen.end(), [&](int32_t other) {
      return attribute_of_[other] == attribute_of_[pair];
    });
    if (rival == chosen.end()) {
      chosen.push_back(pair);
    } else if (logits[pair] > logits[*rival]) {
      *rival = pair;
    }
  }
  write_key(tag, chosen, scratch.key);
  std::string_view best = scratch.key;

  const int32_t tag_number = tags_.find(tag);
  if (tag_number != Vocabulary::absent && bundles_.find(best) == Vocabulary::absent) {
    // Up to a constant, a bundle's log probability is the sum of its pairs' logits.
    const auto score_of = [&](View<const int32_t> pairs) {
      float sum = 0;
      for (const int32_t pair : pairs) {
        sum += logits[pair];
      }
      return sum;
    };
    float best_score = score_of(chosen) - novelty_cost;
    for (const int32_t bundle : bundles_by_tag_[tag_number]) {
      const float score = score_of(pairs_of(bundle));
      if (score <= best_score) continue;
      best_score = score;
      best = bundles_[bundle];
    }
  }
  return best.substr(tag.size() + 1);
}

}  // namespace deepnlp::core
