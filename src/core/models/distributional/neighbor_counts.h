#pragma once

#include "text/word_counts.h"
#include "train/monitor.h"

namespace deepnlp::core {

/// A sparse matrix with a row for each word.
struct NeighborCounts {
  struct Entry {
    int32_t column;
    int64_t count;
  };

  View<const Entry> row(int32_t word) const {
    return {entries.data() + starts[word], static_cast<size_t>(starts[word + 1] - starts[word])};
  }

  std::vector<int64_t> starts;
  std::vector<Entry> entries;
};

/// How often each word has each of the words below `columns` at these offsets from it, which are
/// within a segment's margin. With `is_positional`, offset number i has the columns from i
/// `columns`.
NeighborCounts count_neighbors(const Corpus& corpus, const WordCounts& words,
                               View<const int32_t> offsets, int32_t columns, bool is_positional,
                               Monitor& monitor);

}  // namespace deepnlp::core
