#pragma once

#include "models/layer.h"

namespace deepnlp::core {

/// Layers of two LSTMs each, of which one reads the sequences forwards and one backwards.
class BiLstm {
 public:
  BiLstm(Parameters& parameters, int64_t inputs, int64_t hidden, int64_t layers);

  /// The last layer's [forward h; backward h] for each row. `dropout` applies to each layer's.
  Tensor operator()(Tape& tape, Tensor x, View<const int32_t> offsets, double dropout) const;

 private:
  struct Direction {
    Layer gates;
    const Parameter& recurrent;
  };

  std::vector<Direction> directions_;
};

}  // namespace deepnlp::core
