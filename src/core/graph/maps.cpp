// Operations that work element by element, or row by row.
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

Tensor combine(Tape& tape, Tensor x, double a, Tensor y, double b, double c) {
  const Matrix sum = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Combine{sum, tape.read(x), a, tape.read(y), b, c});
  return tape.record(sum, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient, a);
    tape.add_gradient(y, gradient, b);
  });
}

Tensor multiply(Tape& tape, Tensor x, Tensor y) {
  const Matrix z = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Multiply{tape.read(x), tape.read(y), z});
  return tape.record(z, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient, y.value());
    tape.add_gradient(y, gradient, x.value());
  });
}

Tensor softmax(Tape& tape, Tensor x) {
  const Matrix p = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Softmax{tape.read(x), p});

  // dL/dx = p g - p sum(p g)
  return tape.record(p, {x}, [=](Tape& tape, const Matrix& gradient) {
    const Matrix minus_ones = tape.matrix(p.cols, 1), minus_sums = tape.matrix(p.rows, 1);
    tape.backend().run(Multiply{gradient, p, gradient});
    tape.backend().fill(minus_ones, -1);
    tape.backend().run(Product{gradient, minus_ones, minus_sums});
    tape.add_gradient(x, gradient);
    tape.add_gradient(x, p, minus_sums);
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
