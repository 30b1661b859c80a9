#pragma once

#include "base/options.h"
#include "models/layer.h"

namespace deepnlp::core {

/// An optional BiLSTM's, from the options `recurrent` and `layers`.
struct RecurrentShape {
  RecurrentShape() = default;
  RecurrentShape(int64_t width, int64_t layers) : width(width), layers(layers) {}
  explicit RecurrentShape(Options& options)
      : width(options.integer("recurrent")), layers(width > 0 ? options.integer("layers") : 0) {}

  int64_t width = 0;  ///< Of each direction. With 0 there is none.
  int64_t layers = 0;
};

/// Layers of two LSTMs each, of which one reads the sequences forwards and one backwards.
class BiLstm {
 public:
  BiLstm(Parameters& parameters, int64_t inputs, const RecurrentShape& shape,
         const std::string& prefix);

  /// The last layer's [forward h; backward h] for each row. `dropout` applies to each layer's.
  Tensor operator()(Tensor x, View<const int32_t> offsets, double dropout) const;

 private:
  struct Direction {
    Layer gates;
    const Parameter& recurrent;
  };

  std::vector<Direction> directions_;
};

}  // namespace deepnlp::core
