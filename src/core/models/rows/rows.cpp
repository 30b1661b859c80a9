#include "models/rows/rows.h"

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/hash.h"

namespace deepnlp::core {

Tensor Batch::as_dense() const {
  if (dense) return dense;
  Tape& tape = *tape_;
  const View<float> values = tape.host_array<float>(count() * cols, 0);
  for (int64_t row = 0; row < count(); ++row) {
    for (int64_t entry = sparse.begin(row); entry < sparse.begin(row + 1); ++entry) {
      values[row * cols + sparse.ids[entry]] += sparse.weights[entry];
    }
  }
  return tape.input(values.data(), count(), cols);
}

Tensor affine(const Batch& x, Tensor weights, Tensor bias, Function f) {
  return x.dense ? affine(x.dense, weights, bias, f) : bag_sum(weights, x.sparse, bias, f);
}

Batch dropout(const Batch& x, double rate) {
  if (rate == 0 || !x.tape().training()) return x;
  return x.dense ? Batch(dropout(x.dense, rate)) : x.mask_nonzeros(rate, 1 / (1 - rate));
}

Tensor forward(const Layer& layer, const Batch& x) {
  Tape& tape = x.tape();
  return affine(x, tape.parameter(layer.weights), tape.parameter(layer.bias), layer.function);
}

Batch Batch::mask_nonzeros(double rate, double gain) const {
  Tape& tape = *tape_;
  const View<int32_t> ids = tape.host_array<int32_t>(sparse.ids.size());
  const View<float> values = tape.host_array<float>(sparse.ids.size());
  const View<int32_t> offsets = tape.host_array<int32_t>(count() + 1);
  const RandomKey key = tape.next_key();
  const uint32_t dropped_below = threshold(rate);
  int32_t size = offsets[0] = 0;
  for (int64_t row = 0; row < count(); ++row) {
    for (int64_t entry = sparse.begin(row); entry < sparse.begin(row + 1); ++entry) {
      ids[size] = sparse.ids[entry];
      values[size] = static_cast<float>(gain) * sparse.weights[entry];
      size += key.bits(static_cast<uint32_t>(entry)) >= dropped_below;
    }
    offsets[row + 1] = size;
  }
  return {tape, {ids.slice(0, size), 0, offsets, values.slice(0, size)}, cols};
}

void Rows::validate() const {
  if (count > INT32_MAX) reject("X has more than ", INT32_MAX, " rows; split it");
  if (sparse()) {
    const auto in_range = [&](int32_t column) { return column >= 0 && column < cols; };
    const bool consistent =
        offsets.size() == static_cast<size_t>(count + 1) && offsets[0] == 0 &&
        std::is_sorted(offsets.begin(), offsets.end()) &&
        static_cast<size_t>(offsets[count]) <= std::min(values.size(), columns.size()) &&
        std::all_of(columns.begin(), columns.begin() + offsets[count], in_range);
    if (!consistent) reject("the sparse matrix X has inconsistent indices");
  }
  const float* bad =
      std::find_if(values.begin(), values.end(), [](float x) { return !std::isfinite(x); });
  if (bad == values.end()) return;
  const int64_t position = bad - values.begin();
  const int64_t row =
      sparse() ? std::upper_bound(offsets.begin(), offsets.end(), position) - offsets.begin() - 1
               : position / cols;
  reject("row ", row, " of X holds ",
         std::isnan(*bad) ? "NaN" : "infinity, or a number too large for float32",
         "; fill in or drop such values");
}

void Rows::keep_on(Backend& backend) {
  if (sparse() || resident.matrix) return;
  const Buffer borrowed(Buffer(), reinterpret_cast<std::byte*>(const_cast<float*>(values.data())));
  resident = backend.share(borrowed, 1, static_cast<int64_t>(values.size()));

  // Overlapping rows become those of a matrix whose stride is less than its width.
  Matrix& table = resident.matrix;
  table.stride = std::accumulate(starts.begin(), starts.end(), cols, std::gcd<int64_t, int64_t>);
  table.rows = (table.cols - cols) / table.stride + 1;
  table.cols = cols;
}

Batch Rows::batch(Tape& tape, View<const int32_t> rows) const {
  return sparse() ? Batch(tape, sparse_batch(tape, rows), cols) : Batch(dense_batch(tape, rows));
}

Batch Rows::batch(Tape& tape, Range range) const {
  const View<int32_t> rows = tape.host_array<int32_t>(range.end - range.begin);
  std::iota(rows.begin(), rows.end(), range.begin);
  return batch(tape, rows);
}

Tensor Rows::dense_batch(Tape& tape, View<const int32_t> rows) const {
  const Matrix batch = tape.matrix(static_cast<int64_t>(rows.size()), cols);
  if (const Matrix& table = resident.matrix) {
    const View<int32_t> ids = tape.host_array<int32_t>(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      ids[i] = static_cast<int32_t>(start_of(rows[i]) / table.stride);
    }
    tape.backend().run(BagSum{table, {batch.rows, tape.to_device(ids)}, batch});
    return tape.constant(batch);
  }
  // Rows that follow one another in memory go together.
  for (int64_t first = 0, end = 1; first < batch.rows; first = end++) {
    while (end < batch.rows && start_of(rows[end]) == start_of(rows[end - 1]) + cols) {
      ++end;
    }
    tape.backend().upload(&values[start_of(rows[first])], batch.slice_rows(first, end - first));
  }
  return tape.constant(batch);
}

HostBags Rows::sparse_batch(Tape& tape, View<const int32_t> rows) const {
  const View<int32_t> starts = tape.host_array<int32_t>(rows.size() + 1);
  starts[0] = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    starts[i + 1] = starts[i] + offsets[rows[i] + 1] - offsets[rows[i]];
  }
  const View<int32_t> ids = tape.host_array<int32_t>(starts[rows.size()]);
  const View<float> weights = tape.host_array<float>(ids.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const int32_t length = starts[i + 1] - starts[i];
    std::copy_n(columns.begin() + offsets[rows[i]], length, ids.begin() + starts[i]);
    std::copy_n(values.begin() + offsets[rows[i]], length, weights.begin() + starts[i]);
  }
  return {ids, 0, starts, weights};
}

uint64_t Rows::fingerprint(uint64_t seed) const {
  return checksum(as_bytes(values), checksum(as_bytes(columns), checksum(as_bytes(offsets), seed)));
}

}  // namespace deepnlp::core
