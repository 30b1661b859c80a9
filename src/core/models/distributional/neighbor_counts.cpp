#include "models/distributional/neighbor_counts.h"

#include <numeric>

namespace deepnlp::core {
namespace {

using Cell = std::pair<uint64_t, int64_t>;  ///< A row and column, and their count.

/// Adds the keys to the sorted cells, and forgets them.
void merge_keys(std::vector<uint64_t>& keys, std::vector<Cell>& cells) {
  std::sort(keys.begin(), keys.end());
  std::vector<Cell> merged;
  auto old = cells.begin();
  for (const uint64_t key : keys) {
    while (old != cells.end() && old->first <= key) {
      merged.push_back(*old++);
    }
    if (merged.empty() || merged.back().first != key) merged.emplace_back(key, 0);
    ++merged.back().second;
  }
  merged.insert(merged.end(), old, cells.end());
  cells = std::move(merged);
  keys.clear();
}

}  // namespace

NeighborCounts count_neighbors(const Corpus& corpus, const WordCounts& words,
                               View<const int32_t> offsets, int32_t columns, bool is_positional,
                               Monitor& monitor) {
  std::vector<uint64_t> keys;
  std::vector<Cell> cells;
  words.scan(
      corpus, [&] { monitor.poll(); },
      [&](const Segment& segment) {
        for (int32_t at = segment.begin; at < segment.end; ++at) {
          const uint64_t word = segment.words[at];
          for (size_t i = 0; i < offsets.size() && word != WordCounts::rare; ++i) {
            const auto other = static_cast<size_t>(at + offsets[i]);
            if (other >= segment.words.size()) continue;
            const int32_t neighbor = segment.words[other];
            if (neighbor == WordCounts::rare || neighbor >= columns) continue;
            keys.push_back(word << 32 | (neighbor + (is_positional ? i * columns : 0)));
          }
        }
        if (keys.size() > std::max<size_t>(1 << 22, cells.size() / 2)) merge_keys(keys, cells);
      });
  merge_keys(keys, cells);

  NeighborCounts counts = {std::vector<int64_t>(words.size() + 1), {}};
  counts.entries.reserve(cells.size());
  for (const auto& [key, count] : cells) {
    ++counts.starts[(key >> 32) + 1];
    counts.entries.push_back({static_cast<int32_t>(key & UINT32_MAX), count});
  }
  std::partial_sum(counts.starts.begin(), counts.starts.end(), counts.starts.begin());
  return counts;
}

}  // namespace deepnlp::core
