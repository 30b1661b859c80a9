#pragma once

#include <cmath>

#include "models/rows/rows.h"

namespace deepnlp::core {

/// What one pass over the data tells of its columns.
struct ColumnStatistics {
  explicit ColumnStatistics(const Rows& x);

  /// Whether all values lie from 0 to 1, allowing for the rounding of whatever scaled the data.
  bool is_within_unit_range() const { return lowest >= -1e-4 && highest <= 1 + 1e-4; }

  /// Of all the values.
  double root_mean_square() const;

  /// The log-odds of each mean, as if two more rows had been seen, of zeros and of ones.
  std::vector<float> log_odds() const;

  int64_t rows;
  std::vector<float> means, deviations;
  float lowest = INFINITY, highest = -INFINITY;
  double density;  ///< The share of the values that are not zero.
};

/// (x - mean) / deviation, by the statistics of the data that a model first learned from.
class Standardizer {
 public:
  Standardizer(Parameters& parameters, int64_t inputs);

  /// Before training starts. A constant column is only shifted.
  void set(const ColumnStatistics& columns);

  Tensor apply(const Batch& x) const;
  Tensor undo(Tensor standardized) const;

  /// The sum of the logarithms of the deviations: log p(x) = log p(standardised x) - this.
  Tensor log_volume(Tape& tape) const;

 private:
  Parameter &means_, &deviations_;
};

}  // namespace deepnlp::core
