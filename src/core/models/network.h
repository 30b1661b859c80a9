#pragma once

#include <vector>

#include "base/options.h"
#include "models/layer.h"

namespace deepnlp::core {

/// The widths of the hidden layers, and their activation.
extern const OptionTable network_options, activation_options;

Function read_activation(Options& options, Default computed = varies);

struct NetworkShape {
  NetworkShape(std::vector<int64_t> widths, Function f)
      : hidden(std::move(widths)), activation(f) {}

  /// Reads `network_options`.
  explicit NetworkShape(Options& options);

  std::vector<int64_t> hidden;
  Function activation;
};

/// A feed-forward network: a_l = f(a_{l-1} W_l + b_l), with no f on the last layer.
class Network {
 public:
  /// With no outputs, it has only its hidden layers. Those before `first` are someone else's.
  Network(Parameters& parameters, const NetworkShape& shape, int64_t inputs, int64_t outputs,
          const std::string& prefix = "", size_t first = 0);

  /// `dropout` applies to the hidden layers' outputs.
  Tensor forward(Tensor x, double dropout) const;

  /// The rest of `forward`, given the first layer's output.
  Tensor after_first_layer(Tensor activations, double dropout) const;

  const Layer& first_layer() const { return layers_.front(); }
  const Layer& layer(size_t index) const { return layers_[index]; }

 private:
  std::vector<Layer> layers_;
};

}  // namespace deepnlp::core
