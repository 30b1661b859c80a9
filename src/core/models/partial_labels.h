// For heads whose corpus labels only some of a batch's rows.
#pragma once

#include "graph/operations.h"

namespace deepnlp::core {

constexpr int32_t no_label = -1;

/// The rows whose label is not `no_label`, and those labels. Its memory is the tape's.
struct RowsWithLabels {
  RowsWithLabels(Tape& tape, View<const int32_t> all) {
    const size_t count = all.size() - std::count(all.begin(), all.end(), no_label);
    rows = tape.host_array<int32_t>(count);
    labels = tape.host_array<int32_t>(count);
    for (size_t row = 0, next = 0; row < all.size(); ++row) {
      if (all[row] == no_label) continue;
      rows[next] = static_cast<int32_t>(row);
      labels[next++] = all[row];
    }
  }

  int64_t size() const { return static_cast<int64_t>(rows.size()); }
  Tensor of(Tensor x) const { return size() == x.rows() ? x : take_rows(x, rows); }

  View<int32_t> rows, labels;
};

/// `softmax_loss` of the rows that have a label. The result is absent if none has.
inline Tensor partial_softmax_loss(Tensor scores, View<const int32_t> labels) {
  const RowsWithLabels labeled(scores.tape(), labels);
  return labeled.rows.empty() ? Tensor() : softmax_loss(labeled.of(scores), labeled.labels);
}

/// Adds a loss, which may be absent, to a 1 x 1 sum.
inline void add_loss(Tensor& sum, Tensor loss) {
  if (loss) sum = sum ? Tensor(sum + total(loss)) : total(loss);
}

}  // namespace deepnlp::core
