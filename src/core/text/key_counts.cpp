#include "text/key_counts.h"

#include <algorithm>

namespace deepnlp::core {

void KeyCounts::add(View<const uint32_t> keys) {
  constexpr size_t lookahead = 16;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (size_ == counts_.capacity()) make_room();
    counts_.prefetch(keys[std::min(i + lookahead, keys.size() - 1)]);
    uint32_t& count = counts_[keys[i]];
    size_ += count == 0;
    count += count < UINT32_MAX;
  }
}

/// Grows, or else forgets the keys whose count is at most the median.
void KeyCounts::make_room() {
  std::vector<KeyTable::Slot> kept;
  kept.reserve(size_);
  std::copy_if(counts_.slots().begin(), counts_.slots().end(), std::back_inserter(kept),
               [](KeyTable::Slot slot) { return slot.value > 0; });
  const bool grows = size_ < most_keys_;
  uint32_t median = 0;
  if (!grows) {
    const auto is_rarer = [](KeyTable::Slot a, KeyTable::Slot b) { return a.value < b.value; };
    std::nth_element(kept.begin(), kept.begin() + size_ / 2, kept.end(), is_rarer);
    median = kept[size_ / 2].value;
  }
  counts_.reset(grows ? size_ : size_ - 1);
  size_ = 0;
  for (const KeyTable::Slot slot : kept) {
    if (slot.value <= median) continue;
    counts_[slot.key] = slot.value;
    ++size_;
  }
}

std::vector<KeyTable::Slot> KeyCounts::sorted(uint32_t least_count) const {
  std::vector<KeyTable::Slot> slots;
  std::copy_if(counts_.slots().begin(), counts_.slots().end(), std::back_inserter(slots),
               [&](KeyTable::Slot slot) { return slot.value >= least_count; });
  const auto rank = [](KeyTable::Slot slot) { return uint64_t{slot.value} << 32 | slot.key; };
  std::sort(slots.begin(), slots.end(), [&](auto a, auto b) { return rank(a) > rank(b); });
  return slots;
}

}  // namespace deepnlp::core
