#include "models/rows/made_up_rows.h"

#include <cmath>

namespace deepnlp::core {
namespace {

float root_mean_square(const Rows& x) {
  std::vector<float> zeros(x.cols);
  double squares = 0;
  for (int64_t row = 0; row < x.count; ++row) {
    x.for_each_value(row, zeros, [&](int64_t, double value) { squares += value * value; });
  }
  return static_cast<float>(std::sqrt(squares / static_cast<double>(x.count * x.cols)));
}

}  // namespace

MadeUpRows::MadeUpRows(const LabelMeans& old, const Rows& like) {
  for (int64_t label = 0; old.cols() == like.cols && label < old.labels(); ++label) {
    if (!(old.counts_[label] > 0)) continue;
    std::vector<float>& mean = labels_.emplace_back().mean;
    for (int64_t col = 0; col < like.cols; ++col) {
      mean.push_back(old.mean(label, col));
    }
  }
  if (labels_.empty()) {
    deviations_.assign(like.cols, root_mean_square(like));
    labels_.emplace_back().mean.resize(like.cols);
  } else {
    // Real columns vary together, and so reach farther than independent noise of their size.
    for (const float variance : old.variances_) {
      deviations_.push_back(1.5f * std::sqrt(variance));
    }
  }
  if (!like.sparse()) return;

  nonzeros_ = std::max<int64_t>(1, static_cast<int64_t>(like.values.size()) / like.count);
  for (Label& label : labels_) {
    std::vector<AliasTable::Choice> choices;
    for (int32_t col = 0; col < like.cols; ++col) {
      const double size = std::abs(label.mean[col]);
      if (!(size > 0 && std::isfinite(size))) continue;
      choices.push_back({col, size});
      label.mass += size;
    }
    if (!choices.empty()) label.columns.emplace(std::move(choices));
  }
}

Batch MadeUpRows::draw(Tape& tape, int64_t count, RandomKey key) const {
  return nonzeros_ > 0 ? draw_sparse(tape, count, key) : draw_dense(tape, count, key);
}

/// The noise is uniform, which a layer's sums cannot tell from normal noise.
Batch MadeUpRows::draw_dense(Tape& tape, int64_t count, RandomKey key) const {
  const auto cols = static_cast<uint32_t>(deviations_.size());
  const View<float> values = tape.host_array<float>(count * cols);
  for (int64_t row = 0; row < count; ++row) {
    const RandomKey own = key.split(row);
    const Label& label = labels_[own.below(static_cast<uint32_t>(labels_.size()), cols)];
    for (uint32_t col = 0; col < cols; ++col) {
      const float noise = std::sqrt(12.0f) * (own.uniform(col) - 0.5f);
      values[row * cols + col] = label.mean[col] + deviations_[col] * noise;
    }
  }
  return tape.input(values.data(), count, cols);
}

/// As words are drawn into a bag: the label's mass is dealt out to columns. The parts vary in
/// size, or a few columns would make only a few different rows.
Batch MadeUpRows::draw_sparse(Tape& tape, int64_t count, RandomKey key) const {
  const View<int32_t> columns = tape.host_array<int32_t>(count * nonzeros_);
  const View<float> values = tape.host_array<float>(columns.size());
  for (int64_t row = 0; row < count; ++row) {
    const RandomKey own = key.split(row);
    const Label& label = labels_[own.below(static_cast<uint32_t>(labels_.size()), 0)];
    const auto part = static_cast<float>(label.mass / static_cast<double>(nonzeros_));
    for (uint32_t i = 0; i < nonzeros_; ++i) {
      const int32_t col = label.columns ? label.columns->draw(own, 1 + 2 * i) : 0;
      columns[row * nonzeros_ + i] = col;
      values[row * nonzeros_ + i] =
          std::copysign(part * 2 * own.split(0).uniform(i), label.mean[col]);
    }
  }
  return {tape, {columns, nonzeros_, {}, values}, static_cast<int64_t>(deviations_.size())};
}

}  // namespace deepnlp::core
