#pragma once

#include "graph/operations.h"

namespace deepnlp::core {

/// f(x W + b), with the parameters `name`.weights and `name`.bias.
struct Layer {
  Layer(Parameters& parameters, const std::string& name, int64_t inputs, int64_t outputs,
        Function f = Function::identity)
      : weights(parameters.add_weights(name + ".weights", inputs, outputs, f)),
        bias(parameters.add_bias(name + ".bias", 1, outputs, inputs)),
        function(f) {}

  Tensor operator()(Tensor x) const {
    Tape& tape = x.tape();
    return affine(x, tape.parameter(weights), tape.parameter(bias), function);
  }

  Parameter& weights;
  Parameter& bias;
  Function function;
};

/// For weights that merge two vectors: starts them near [I; I] / 2, which takes their mean.
inline void start_as_mean(Parameter& weights) {
  weights.initial_radius /= 4;
  weights.initial_identity = 0.5;
}

}  // namespace deepnlp::core
