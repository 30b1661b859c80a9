#pragma once

#include <utility>

#include "base/parallel.h"
#include "models/layer.h"

namespace deepnlp::core {

/// A minibatch on a tape, with a row for each example. It is either dense or sparse.
struct Batch {
  Batch(Tensor values) : cols(values.cols()), dense(values), tape_(&values.tape()) {}
  Batch(Tape& tape, const HostBags& nonzeros, int64_t width)
      : cols(width), sparse(nonzeros), tape_(&tape) {}

  Tape& tape() const { return *tape_; }
  int64_t count() const { return dense ? dense.rows() : sparse.count(); }
  Tensor as_dense() const;

  /// For a sparse batch: drops each value with probability `rate`, and scales the rest by `gain`.
  Batch mask_nonzeros(double rate, double gain) const;

  int64_t cols;
  Tensor dense;
  HostBags sparse = {};

 private:
  Tape* tape_;
};

// These mean what they do for a tensor, and skip the zeros of a sparse batch.
Tensor affine(const Batch& x, Tensor weights, Tensor bias, Function f = Function::identity);
Batch dropout(const Batch& x, double rate);

/// layer(x)
Tensor forward(const Layer& layer, const Batch& x);

/// A caller's matrix of examples, dense or in compressed sparse rows. It is borrowed, not copied.
struct Rows {
  int64_t count = 0;
  int64_t cols = 0;
  View<const float> values;
  View<const int32_t> columns = {};  ///< Sparse only.
  View<const int32_t> offsets = {};  ///< Sparse only: count + 1 positions in the two above.
  View<const int64_t> starts = {};   ///< Dense only: where each row begins, if rows overlap.

  Storage resident = {};  ///< See `keep_on`.

  bool sparse() const { return !offsets.empty(); }

  /// Refuses NaN, infinity and inconsistent indices.
  void validate() const;

  /// Calls `visit(column, value)` for each value of a dense row, or each non-zero of a sparse one.
  /// Repeated columns are added up in `zeros`, which has one for each column and is left so.
  template <class Visit>
  void for_each_value(int64_t row, std::vector<float>& zeros, Visit visit) const {
    if (!sparse()) {
      const float* dense = &values[start_of(row)];
      for (int64_t column = 0; column < cols; ++column) {
        visit(column, dense[column]);
      }
      return;
    }
    for (int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
      zeros[columns[k]] += values[k];
    }
    for (int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
      if (zeros[columns[k]] != 0) visit(columns[k], std::exchange(zeros[columns[k]], 0.f));
    }
  }

  /// Leaves dense values with a back end, if it has not got them yet, for all later batches.
  void keep_on(Backend& backend);

  Batch batch(Tape& tape, View<const int32_t> rows) const;
  Batch batch(Tape& tape, Range rows) const;

  uint64_t fingerprint(uint64_t seed) const;

 private:
  int64_t start_of(int64_t row) const { return starts.empty() ? row * cols : starts[row]; }
  Tensor dense_batch(Tape& tape, View<const int32_t> rows) const;
  HostBags sparse_batch(Tape& tape, View<const int32_t> rows) const;
};

}  // namespace deepnlp::core
