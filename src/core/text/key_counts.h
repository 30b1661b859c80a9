#pragma once

#include "deepnlp/view.h"
#include "text/key_table.h"

namespace deepnlp::core {

/// Counts keys in bounded memory. When there are too many, the rarest are forgotten.
class KeyCounts {
 public:
  explicit KeyCounts(size_t most_keys) : most_keys_(most_keys) {}

  void add(View<const uint32_t> keys);

  size_t size() const { return size_; }

  /// The keys counted at least so often, with their counts, the commonest first.
  std::vector<KeyTable::Slot> sorted(uint32_t least_count) const;

 private:
  void make_room();

  size_t most_keys_;
  size_t size_ = 0;
  KeyTable counts_;
};

}  // namespace deepnlp::core
