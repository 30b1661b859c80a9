#include "models/network.h"

#include "base/error.h"

namespace deepnlp::core {

Function read_activation(Options& options, const char* fallback) {
  return options.choice<Function>("activation", fallback,
                                  {{"rectifier", Function::rectifier},
                                   {"tanh", Function::tanh},
                                   {"hard-tanh", Function::hard_tanh},
                                   {"softsign", Function::softsign},
                                   {"logistic", Function::logistic}});
}

NetworkShape::NetworkShape(Options& options, std::vector<int64_t> default_hidden)
    : hidden(options.integers("hidden", std::move(default_hidden), 1, 1 << 15)),
      activation(read_activation(options, "rectifier")) {}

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
