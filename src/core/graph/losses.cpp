// A loss finds its gradient along with its value, so the backward step only scales it.
#include "graph/operations.h"

namespace deepnlp::core {

Tensor softmax_loss(Tape& tape, Tensor scores, View<const int32_t> labels) {
  const Matrix losses = tape.matrix(scores.rows(), 1);
  const Matrix errors = tape.matrix(scores.rows(), scores.cols());  // p - t
  tape.backend().run(Softmax{tape.read(scores), errors, tape.to_device(labels), losses});
  return tape.record(losses, {scores}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(scores, errors, gradient);
  });
}

Tensor logistic_loss(Tape& tape, Tensor z, Tensor targets) {
  return combine(tape, map(tape, z, Function::softplus), 1, multiply(tape, targets, z), -1, 0);
}

Tensor chain_loss(Tape& tape, Tensor scores, Tensor transitions, View<const int32_t> offsets,
                  View<const int32_t> tags) {
  const auto count = static_cast<int64_t>(offsets.size() - 1);
  const ChainLoss op = {{tape.read(scores), tape.read(transitions), count, tape.to_device(offsets)},
                        tape.to_device(tags),
                        tape.matrix(count, 1),
                        tape.matrix(scores.rows(), scores.cols()),
                        tape.matrix(transitions.rows(), transitions.cols())};
  tape.backend().run(op);
  const Matrix total = tape.matrix(1, 1);
  tape.backend().run(ColumnSum{op.losses, total});

  return tape.record(total, {scores, transitions}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(scores, op.score_gradient, gradient.repeat_row(scores.rows()));
    tape.add_gradient(transitions, op.transition_gradient, gradient.repeat_row(transitions.rows()));
  });
}

}  // namespace deepnlp::core
