#include "models/network.h"

#include "base/error.h"
#include "graph/instructions.h"

namespace deepnlp::core {

const OptionTable activation_options = {{
    Option::choice("activation", "rectifier", "rectifier tanh hard-tanh softsign logistic",
                   "Of the hidden layers."),
}};

const OptionTable network_options = {
    {Option::integers("hidden", 128, 1, 1 << 15, "The width of each hidden layer.")},
    {&activation_options}};

Function read_activation(Options& options, Default computed) {
  const std::string name = options.choice("activation", computed);
  return name == "linear" ? Function::identity : parse_function(name);
}

NetworkShape::NetworkShape(Options& options)
    : hidden(options.integers("hidden")), activation(read_activation(options)) {}

Network::Network(Parameters& parameters, const NetworkShape& shape, int64_t inputs, int64_t outputs,
                 const std::string& prefix, size_t first) {
  for (size_t index = first; index < shape.hidden.size() + (outputs > 0); ++index) {
    const bool is_last = index == shape.hidden.size();
    const int64_t width = is_last ? outputs : shape.hidden[index];
    const Function function = is_last ? Function::identity : shape.activation;
    const std::string name = is_last ? "output" : join("hidden.", index);
    layers_.emplace_back(parameters, prefix + name, inputs, width, function);
    inputs = width;
  }
}

Tensor Network::forward(Tensor x, double dropout) const {
  return after_first_layer(first_layer()(x), dropout);
}

Tensor Network::after_first_layer(Tensor activations, double rate) const {
  for (size_t index = 1; index < layers_.size(); ++index) {
    activations = layers_[index](dropout(activations, rate));
  }
  return activations;
}

}  // namespace deepnlp::core
