#include "models/rows/column_sampler.h"

#include <utility>

#include "base/error.h"

namespace deepnlp::core {
namespace {

constexpr uint32_t uniform_every = 4;

uint32_t draws_for(int64_t nonzeros) {
  return static_cast<uint32_t>(round_up(std::max<int64_t>(nonzeros, 8), uniform_every));
}

}  // namespace

ColumnSampler::ColumnSampler(const Rows& x) : inverse_shares_(x.cols), is_present_(x.cols) {
  copy_nonzeros(x);
  if (columns_.empty()) reject("X holds only zeros");
  rows_ = {x.count, x.cols, values_, columns_, offsets_};

  std::vector<int32_t> counts(x.cols);
  for (const int32_t column : columns_) {
    ++counts[column];
  }
  for (int64_t k = 0; k < x.cols; ++k) {
    const double frequency = counts[k] / static_cast<double>(columns_.size());
    const double share = (uniform_every - 1) * frequency + 1 / static_cast<double>(x.cols);
    inverse_shares_[k] = static_cast<float>(uniform_every / share);
  }
}

void ColumnSampler::copy_nonzeros(const Rows& x) {
  std::vector<float> sums(x.cols);
  for (int64_t row = 0; row < x.count; ++row) {
    x.for_each_value(row, [&](int64_t column, float value) { sums[column] += value; });
    x.for_each_value(row, [&](int64_t column, float) {
      if (sums[column] == 0) return;
      columns_.push_back(static_cast<int32_t>(column));
      values_.push_back(std::exchange(sums[column], 0.f));
    });
    if (columns_.size() > INT32_MAX) reject("X has more than ", INT32_MAX, " non-zeros; split it");
    offsets_.push_back(static_cast<int32_t>(columns_.size()));
  }
}

ColumnSampler::Sample ColumnSampler::draw(Tape& tape, const HostBags& batch) {
  const size_t capacity = 2 * batch.ids.size() + draws_for(0) * batch.count();
  const View<int32_t> ids = tape.host_array<int32_t>(capacity);
  const View<float> values = tape.host_array<float>(capacity);
  const View<float> weights = tape.host_array<float>(capacity);
  const View<int32_t> offsets = tape.host_array<int32_t>(batch.count() + 1);
  const auto columns = static_cast<uint32_t>(rows_.cols);
  const auto nonzeros = static_cast<uint32_t>(columns_.size());
  const RandomKey key = tape.next_key();
  uint32_t position = 0;
  int32_t size = offsets[0] = 0;

  for (int64_t row = 0; row < batch.count(); ++row) {
    const int64_t first = batch.begin(row), present = batch.begin(row + 1) - first;
    for (int64_t entry = first; entry < first + present; ++entry, ++size) {
      is_present_[ids[size] = batch.ids[entry]] = true;
      values[size] = batch.weights[entry];
      weights[size] = 1;
    }

    // The column of a random non-zero of the data follows the frequencies. All are drawn before
    // any is used, so that the cache misses overlap.
    const uint32_t draws = draws_for(present);
    int32_t* drawn = &ids[size];
    for (uint32_t i = 0; i < draws; ++i, ++position) {
      drawn[i] = i % uniform_every == 0 ? static_cast<int32_t>(key.below(columns, position))
                                        : columns_[key.below(nonzeros, position)];
    }
    for (uint32_t i = 0; i < draws; ++i) {
      const int32_t column = ids[size] = drawn[i];
      values[size] = 0;
      weights[size] = inverse_shares_[column] / static_cast<float>(draws);
      size += !is_present_[column];
    }
    for (const int32_t column : batch.ids.slice(first, present)) {
      is_present_[column] = false;
    }
    offsets[row + 1] = size;
  }
  return {{ids.slice(0, size), 0, offsets},
          tape.input(values.data(), 1, size),
          tape.input(weights.data(), 1, size)};
}

}  // namespace deepnlp::core
