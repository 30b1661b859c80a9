// Morphological features. A word's bundle, such as Case=Nom|Number=Sing, is a set of pairs, and the
// network scores each pair by itself. So it can give a bundle that it never saw whole, and its size
// does not grow with the number of bundles.
#pragma once

#include "graph/bags.h"
#include "store/archive.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

class FeatureSet {
 public:
  FeatureSet() = default;
  FeatureSet(const Archive& file, const std::string& name);
  void write(ArchiveWriter& file, const std::string& name) const;

  /// Notes that a word with this tag had this bundle, and returns the number of the two together.
  int32_t learn(std::string_view tag, std::string_view bundle);

  int32_t pair_count() const { return pairs_.size(); }
  View<const int32_t> pairs_of(int32_t bundle) const;

  struct Scratch {
    std::vector<int32_t> chosen;
    std::string key;
  };

  /// Each attribute takes its best value, if that has a positive logit. If training never saw the
  /// result with this tag, a bundle that it did see is preferred unless it is far less likely. The
  /// pairs are in CoNLL-U's order.
  std::string_view choose(const float* logits, std::string_view tag, Scratch& scratch) const;

 private:
  int32_t add_pair(std::string_view pair);
  void write_key(std::string_view tag, std::vector<int32_t>& pairs, std::string& key) const;

  Vocabulary pairs_;
  Vocabulary bundles_;  ///< Each is a tag, and as a second column its pairs.

  // These follow from the above.
  Vocabulary attributes_, tags_;
  std::vector<int32_t> attribute_of_;
  std::vector<std::string> sort_keys_;
  BagLists pairs_by_bundle_;
  std::vector<std::vector<int32_t>> bundles_by_tag_;
};

}  // namespace deepnlp::core
