#pragma once

#include <vector>

#include "base/random.h"

namespace deepnlp::core {

/// Draws from a fixed distribution in constant time (Walker 1977; Vose 1991).
class AliasTable {
 public:
  struct Choice {
    int32_t value;
    double weight;
  };

  /// There is at least one, and their weights are positive.
  explicit AliasTable(std::vector<Choice> choices);

  /// It uses the key at `position` and at the next.
  int32_t draw(RandomKey key, uint32_t position) const {
    const Column& column = columns_[key.below(static_cast<uint32_t>(columns_.size()), position)];
    return column.values[key.uniform(position + 1) >= column.share];
  }

 private:
  struct Column {
    float share;  ///< Of the first value.
    int32_t values[2];
  };

  std::vector<Column> columns_;
};

}  // namespace deepnlp::core
