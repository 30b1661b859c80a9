// A tensor that is filled a few rows at a time, each step costing only the rows that it touches.
#include "graph/operations.h"

namespace deepnlp::core {

Tensor buffer(Tape& tape, int64_t rows, int64_t cols) {
  return tape.record_if(tape.recording(), tape.matrix(rows, cols), [](Tape&, const Matrix&) {});
}

void write_rows(Tape& tape, Tensor buffer, int64_t first, Tensor x) {
  tape.backend().copy(tape.read(x), buffer.value().slice_rows(first, x.rows()));
  if (!x.needs_gradient() || !buffer.needs_gradient()) return;
  tape.record_update(buffer, [=](Tape& tape, const Matrix& gradient) {
    tape.give_gradient(x, gradient.slice_rows(first, x.rows()));
  });
}

Tensor take_rows(Tape& tape, Tensor x, View<const int32_t> distinct, int64_t per_row) {
  const auto count = static_cast<int64_t>(distinct.size());
  const int32_t* ids = tape.to_device(distinct);
  const Matrix rows = tape.matrix(count, x.cols());
  tape.backend().run(BagSum{tape.read(x), {count, ids}, rows});
  const Matrix y = rows.reshape(count / per_row, x.cols() * per_row);
  return tape.record(y, {x}, [=](Tape& tape, const Matrix& gradient) {
    tape.backend().run(ScatterAdd{gradient.reshape(count, x.cols()), ids, tape.zeroed_target(x)});
  });
}

Tensor slice_rows(Tape& tape, Tensor x, int64_t first, int64_t count) {
  const Matrix y = tape.read(x).slice_rows(first, count);
  return tape.record(y, {x}, [=](Tape& tape, const Matrix& gradient) {
    const Matrix part = tape.zeroed_target(x).slice_rows(first, count);
    tape.backend().run(Combine{part, part, 1, gradient, 1});
  });
}

}  // namespace deepnlp::core
