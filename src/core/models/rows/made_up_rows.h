#pragma once

#include "base/alias_table.h"
#include "models/label_means.h"
#include "models/rows/rows.h"

namespace deepnlp::core {

/// Rows for a classifier to rehearse on. Each is drawn around the mean of one of the old labels.
class MadeUpRows {
 public:
  /// They are easier than real rows, and so need more weight than made-up text.
  static constexpr double rehearsal_weight = 8;

  /// `like` is the new data. If there are no means, the rows are noise of that data's size.
  MadeUpRows(const LabelMeans& old, const Rows& like);

  Batch draw(Tape& tape, int64_t count, RandomKey key) const;

 private:
  struct Label {
    std::vector<float> mean;
    std::optional<AliasTable> columns;  ///< For sparse rows: in proportion to |mean|.
    double mass = 0;                    ///< The sum of |mean|.
  };

  Batch draw_dense(Tape& tape, int64_t count, RandomKey key) const;
  Batch draw_sparse(Tape& tape, int64_t count, RandomKey key) const;

  std::vector<Label> labels_;
  std::vector<float> deviations_;
  int64_t nonzeros_ = 0;  ///< In a row, if the rows are sparse.
};

}  // namespace deepnlp::core
