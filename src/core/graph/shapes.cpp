// Operations that only move, repeat or add up elements.
#include "graph/operations.h"

namespace deepnlp::core {
namespace {

Tensor ones(Tape& tape, int64_t rows, int64_t cols) {
  const Matrix value = tape.matrix(rows, cols);
  tape.backend().fill(value, 1);
  return tape.constant(value);
}

}  // namespace

Tensor concatenate(Tensor x, Tensor y) {
  Tape& tape = x.tape();
  const Matrix both = tape.matrix(x.rows(), x.cols() + y.cols());
  tape.backend().copy(tape.read(x), both.slice_cols(0, x.cols()));
  tape.backend().copy(tape.read(y), both.slice_cols(x.cols(), y.cols()));
  return tape.record(both, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient.slice_cols(0, x.cols()));
    tape.add_gradient(y, gradient.slice_cols(x.cols(), y.cols()));
  });
}

Tensor stack(Tensor x, Tensor y) {
  Tape& tape = x.tape();
  const Matrix both = tape.matrix(x.rows() + y.rows(), x.cols());
  tape.backend().copy(tape.read(x), both.slice_rows(0, x.rows()));
  tape.backend().copy(tape.read(y), both.slice_rows(x.rows(), y.rows()));
  return tape.record(both, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient.slice_rows(0, x.rows()));
    tape.add_gradient(y, gradient.slice_rows(x.rows(), y.rows()));
  });
}

Tensor with_zero_row(Tensor x) {
  Tape& tape = x.tape();
  const Matrix zeros = tape.matrix(1, x.cols());
  tape.backend().fill(zeros, 0);
  return stack(x, tape.constant(zeros));
}

Tensor slice_cols(Tensor x, int64_t first, int64_t count) {
  Tape& tape = x.tape();
  const Matrix y = tape.matrix(x.rows(), count);
  tape.backend().copy(tape.read(x).slice_cols(first, count), y);
  return tape.record(y, {x}, [=](Tape& tape, const Matrix& gradient) {
    const Matrix part = tape.zeroed_target(x).slice_cols(first, count);
    tape.backend().run(Combine{part, part, 1, gradient, 1});
  });
}

Tensor reshape(Tensor x, int64_t rows, int64_t cols) {
  Tape& tape = x.tape();
  return tape.record(tape.read(x).reshape(rows, cols), {x},
                     [=](Tape& tape, const Matrix& gradient) {
                       tape.give_gradient(x, gradient.reshape(x.rows(), x.cols()));
                     });
}

Tensor broadcast(Tensor x, int64_t rows, int64_t cols) {
  Tape& tape = x.tape();
  if (x.cols() != cols) x = matmul(x, ones(tape, 1, cols));
  if (x.rows() == rows) return x;
  const Matrix y = tape.matrix(rows, cols);
  tape.backend().copy(tape.read(x).repeat_row(rows), y);
  return tape.record(y, {x}, [=](Tape& tape, const Matrix& gradient) {
    const Tape::Target to = tape.target(x);
    tape.backend().run(ColumnSum{gradient, to.gradient, to.accumulate});
  });
}

Tensor sum_of_rows(Tensor x) {
  return matmul(ones(x.tape(), 1, x.rows()), x);
}

Tensor sum_of_cols(Tensor x) {
  return matmul(x, ones(x.tape(), x.cols(), 1));
}

Tensor stop_gradient(Tensor x) {
  Tape& tape = x.tape();
  return tape.constant(tape.read(x));
}

}  // namespace deepnlp::core
