#pragma once

#include "graph/tape.h"

namespace deepnlp::core {

/// A caller's matrix of examples, dense or in compressed sparse rows. It is borrowed, not copied.
struct Rows {
  int64_t count = 0;
  int64_t cols = 0;
  View<const float> values;
  View<const int32_t> columns = {};  ///< Sparse only.
  View<const int32_t> offsets = {};  ///< Sparse only: count + 1 positions in the two above.

  bool sparse() const { return !offsets.empty(); }

  /// Refuses NaN, infinity and inconsistent indices.
  void validate() const;

  /// Some of the rows, on the tape.
  Tensor dense_batch(Tape& tape, View<const int32_t> rows) const;
  HostBags sparse_batch(Tape& tape, View<const int32_t> rows) const;

  uint64_t fingerprint(uint64_t seed) const;
};

}  // namespace deepnlp::core
