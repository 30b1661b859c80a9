#pragma once

#include <vector>

#include "graph/parameters.h"

namespace deepnlp::core {

/// One vector with a place for every weight of a model: a snapshot, an average or a gradient.
class FlatWeights {
 public:
  FlatWeights(Backend& backend, const Parameters& parameters);

  /// The whole vector, folded into rows so that threads can share it, and padded with zeros.
  const Matrix& all() const { return storage_.matrix; }

  /// A parameter's part of `vector`, which is laid out like `all()`.
  Matrix part(const Matrix& vector, const Parameter& parameter) const;

  /// Moves the vector towards the model's weights by `share`; all the way by default.
  void take_from_model(double share = 1) const;

  void give_to_model() const { give_to_model(all()); }
  void give_to_model(const Matrix& vector) const;

 private:
  Backend& backend_;
  const Parameters& parameters_;
  std::vector<int64_t> offsets_;
  Storage storage_;
};

}  // namespace deepnlp::core
