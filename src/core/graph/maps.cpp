// Operations that work element by element, or only move elements.
#include "graph/operations.h"

namespace deepnlp::core {

Tensor map(Tape& tape, Tensor x, Function f) {
  const Matrix y = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Map{tape.read(x), f, y});
  return tape.record(y, {x}, [=](Tape& tape, const Matrix& gradient) {
    tape.backend().run(MapGradient{y, f, gradient});
    tape.add_gradient(x, gradient);
  });
}

Tensor add(Tape& tape, Tensor x, Tensor y) {
  const Matrix sum = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Combine{sum, tape.read(x), 1, tape.read(y), 1});
  return tape.record(sum, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient);
    tape.add_gradient(y, gradient);
  });
}

Tensor concatenate(Tape& tape, Tensor x, Tensor y) {
  const Matrix both = tape.matrix(x.rows(), x.cols() + y.cols());
  tape.backend().copy(tape.read(x), both.slice_cols(0, x.cols()));
  tape.backend().copy(tape.read(y), both.slice_cols(x.cols(), y.cols()));
  return tape.record(both, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient.slice_cols(0, x.cols()));
    tape.add_gradient(y, gradient.slice_cols(x.cols(), y.cols()));
  });
}

Tensor dropout(Tape& tape, Tensor x, double rate) {
  if (!tape.training() || rate == 0) return x;
  const RandomKey key = tape.next_key();
  const Matrix y = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Dropout{tape.read(x), rate, key, y});

  // The same key gives the same mask, so none is stored.
  return tape.record(y, {x}, [=](Tape& tape, const Matrix& gradient) {
    const Tape::Target to = tape.target(x);
    tape.backend().run(Dropout{gradient, rate, key, to.gradient, to.accumulate});
  });
}

}  // namespace deepnlp::core
