#pragma once

#include "base/parallel.h"
#include "models/layer.h"

namespace deepnlp::core {

/// Some examples on a tape, dense or sparse.
struct Batch {
  Batch(Tensor values) : cols(values.cols()), dense(values) {}
  Batch(const HostBags& nonzeros, int64_t width) : cols(width), sparse(nonzeros) {}

  int64_t count() const { return dense ? dense.rows() : sparse.count(); }
  Tensor as_dense(Tape& tape) const;

  /// f(x W + b). The bias may be absent.
  Tensor affine(Tape& tape, Tensor weights, Tensor bias, Function f = Function::identity) const;

  Tensor through(Tape& tape, const Layer& layer) const {
    return affine(tape, tape.parameter(layer.weights), tape.parameter(layer.bias), layer.function);
  }

  /// See `dropout`.
  Batch with_dropout(Tape& tape, double rate) const;

  /// Of a sparse batch, drops this share of the values and multiplies the rest by `gain`.
  Batch thinned(Tape& tape, double rate, double gain) const;

  int64_t cols;
  Tensor dense;
  HostBags sparse = {};
};

/// A caller's matrix of examples, dense or in compressed sparse rows. It is borrowed, not copied.
struct Rows {
  int64_t count = 0;
  int64_t cols = 0;
  View<const float> values;
  View<const int32_t> columns = {};  ///< Sparse only.
  View<const int32_t> offsets = {};  ///< Sparse only: count + 1 positions in the two above.
  View<const int64_t> starts = {};   ///< Dense only: where each row begins, if rows overlap.

  bool sparse() const { return !offsets.empty(); }

  /// Refuses NaN, infinity and inconsistent indices.
  void validate() const;

  /// Calls `visit(column, value)` for each value that the row stores.
  template <class Visit>
  void for_each_value(int64_t row, Visit visit) const {
    const int64_t first = sparse() ? offsets[row] : start_of(row);
    const int64_t size = sparse() ? offsets[row + 1] - first : cols;
    for (int64_t k = 0; k < size; ++k) {
      visit(sparse() ? columns[first + k] : k, values[first + k]);
    }
  }

  Batch batch(Tape& tape, View<const int32_t> rows) const;
  Batch batch(Tape& tape, Range rows) const;

  uint64_t fingerprint(uint64_t seed) const;

 private:
  int64_t start_of(int64_t row) const { return starts.empty() ? row * cols : starts[row]; }
  Tensor dense_batch(Tape& tape, View<const int32_t> rows) const;
  HostBags sparse_batch(Tape& tape, View<const int32_t> rows) const;
};

}  // namespace deepnlp::core
