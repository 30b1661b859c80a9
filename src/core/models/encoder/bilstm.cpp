#include "models/encoder/bilstm.h"

#include "base/error.h"
#include "graph/recurrence.h"

namespace deepnlp::core {

BiLstm::BiLstm(Parameters& parameters, int64_t inputs, const RecurrentShape& shape,
               const std::string& prefix) {
  const int64_t hidden = shape.width;
  for (int64_t layer = 0; layer < shape.layers; ++layer, inputs = 2 * hidden) {
    for (const char* way : {"forward", "backward"}) {
      const std::string name = join(prefix, "lstm.", layer, ".", way);
      const Layer gates(parameters, name, inputs, 4 * hidden);
      // The forget gates start mostly open, so that early gradients reach far.
      gates.bias.initial_values.resize(3 * hidden, 0);
      gates.bias.initial_values.resize(4 * hidden, 1);
      directions_.push_back({gates, parameters.add_weights(name + ".recurrent", hidden, 4 * hidden,
                                                           Function::identity)});
    }
  }
}

Tensor BiLstm::operator()(Tensor x, View<const int32_t> offsets, double rate) const {
  Tape& tape = x.tape();
  const Steps forwards(tape, offsets, false), backwards(tape, offsets, true);
  const auto run = [&](const Direction& lstm, const Steps& steps) {
    return recur(x, steps,
                 {tape.parameter(lstm.gates.weights), tape.parameter(lstm.recurrent),
                  tape.parameter(lstm.gates.bias)});
  };
  for (size_t at = 0; at < directions_.size(); at += 2) {
    const Tensor from_left = run(directions_[at], forwards);
    x = dropout(concatenate(from_left, run(directions_[at + 1], backwards)), rate);
  }
  return x;
}

}  // namespace deepnlp::core
