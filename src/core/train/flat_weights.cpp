#include "train/flat_weights.h"

namespace deepnlp::core {

FlatWeights::FlatWeights(Backend& backend, const Parameters& parameters)
    : backend_(backend), parameters_(parameters) {
  constexpr int64_t row_length = 256;
  int64_t total = 0;
  for (const Parameter& parameter : parameters) {
    offsets_.push_back(total);
    total += static_cast<int64_t>(round_up(parameter.value().size(), row_length));
  }
  storage_ = backend.zeros(total / row_length, row_length);
}

Matrix FlatWeights::part(const Matrix& vector, const Parameter& parameter) const {
  return vector.reshape(1, vector.size())
      .slice_cols(offsets_[parameter.index], parameter.value().size())
      .reshape(parameter.rows, parameter.cols);
}

void FlatWeights::take_from_model(double share) const {
  for (const Parameter& parameter : parameters_) {
    const Matrix mine = part(all(), parameter);
    backend_.run(Combine{mine, parameter.value(), share, mine, 1 - share});
  }
}

void FlatWeights::give_to_model(const Matrix& vector) const {
  for (const Parameter& parameter : parameters_) {
    backend_.copy(part(vector, parameter), parameter.value());
  }
}

}  // namespace deepnlp::core
