#include "text/subwords.h"

#include "text/key_counts.h"

namespace deepnlp::core {

Subwords::Subwords(const Vocabulary& words, const Subwords* earlier)
    : keys_(earlier ? earlier->keys_ : std::vector<uint32_t>()) {
  constexpr size_t most_pieces = 100'000;
  constexpr uint32_t fewest_words = 2;
  KeyCounts counts(1 << 22);
  std::vector<uint32_t> own;
  for (int32_t word = 0; word < words.size(); ++word) {
    own.clear();
    for_each_key(words[word], [&](uint32_t key) { own.push_back(key); });
    counts.add(own);
  }
  for (const auto [key, count] : counts.sorted(fewest_words)) {
    const bool is_known = earlier && earlier->places_.find(key) != 0;
    if (!is_known && keys_.size() < most_pieces) keys_.push_back(key);
  }
  index();
}

Subwords::Subwords(const Archive& file, const std::string& name) {
  const View<const uint32_t> keys = file.array<uint32_t>(name + ".keys");
  keys_.assign(keys.begin(), keys.end());
  index();
}

void Subwords::write(ArchiveWriter& file, const std::string& name) const {
  file.add<uint32_t>(name + ".keys", keys_);
}

void Subwords::index() {
  places_.reset(keys_.size());
  for (uint32_t row = 0; row < keys_.size(); ++row) {
    places_[keys_[row]] = row + 1;
  }
}

}  // namespace deepnlp::core
