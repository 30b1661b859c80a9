#include "models/classification/pooled_words.h"

#include <cmath>
#include <numeric>

#include "base/zipf.h"

namespace deepnlp::core {
namespace {

constexpr int32_t unknown_word = 0, padding_word = 1;

float sum_factor(int32_t words) {
  return static_cast<float>(0.1 / std::sqrt(words));
}

}  // namespace

PooledWords::PooledWords(Parameters& parameters, const Shape& shape, std::vector<uint32_t> keys,
                         std::shared_ptr<const FixedVectors> vectors)
    : window_(shape.window),
      vectors_(std::move(vectors)),
      learned_(shape.learned_dim == 0
                   ? nullptr
                   : &parameters.add_table("embeddings", 2 + static_cast<int64_t>(keys.size()),
                                           shape.learned_dim, 0.05)),
      filters_(parameters, "filters",
               window_ * (shape.learned_dim + (vectors_ ? vectors_->dim() : 0)), shape.filters),
      projection_(parameters.add_weights("pooled", shape.filters + (vectors_ ? vectors_->dim() : 0),
                                         shape.outputs, Function::identity)) {
  // The model's rate suits its n-grams, each of which few texts have.
  filters_.weights.rate_scale = filters_.bias.rate_scale = projection_.rate_scale = 0.1;
  if (learned_) learned_->rate_scale = vectors_ ? 0.03 : 0.1;
  word_rows_.reset(keys.size());
  for (uint32_t word = 0; word < keys.size(); ++word) {
    word_rows_[keys[word]] = 2 + word;
  }
}

template <class Spelling, class Row>
PooledWords::Words PooledWords::convolve(Tape& tape, View<const int32_t> offsets, Spelling spelling,
                                         Row row) const {
  const int32_t count = offsets.end()[-1];
  Tensor fixed, x;
  if (vectors_) {
    const int64_t dim = vectors_->dim();
    const View<float> values = tape.host_array<float>((count + 1) * dim);
    for (int32_t t = 0; t < count; ++t) {
      vectors_->look_up_folded(spelling(t), &values[t * dim]);
    }
    std::fill_n(&values[count * dim], dim, 0.0f);
    x = fixed = tape.input(values.data(), count + 1, dim);
  }
  if (learned_) {
    const View<int32_t> rows = tape.host_array<int32_t>(count + 1);
    for (int32_t t = 0; t < count; ++t) {
      rows[t] = row(t);
    }
    rows[count] = padding_word;
    const Tensor learned = gather(tape.parameter(*learned_), rows);
    x = fixed ? concatenate(fixed, learned) : learned;
  }
  if (window_ == 1) return {fixed, filters_(x)};

  const View<int32_t> windows = tape.host_array<int32_t>((count + 1) * window_, count);
  for (size_t text = 0; text + 1 < offsets.size(); ++text) {
    const int32_t begin = offsets[text], end = offsets[text + 1];
    for (int32_t t = begin; t < end; ++t) {
      const auto first = static_cast<int32_t>(t - window_ / 2);
      for (int32_t u = std::max(first, begin); u < std::min<int64_t>(first + window_, end); ++u) {
        windows[t * window_ + u - first] = u;
      }
    }
  }
  return {fixed, filters_(gather(x, windows, window_))};
}

PooledWords::Words PooledWords::convolve(Tape& tape, const EncodedTexts& texts) const {
  static_assert(unknown_word == 0, "which is what the table gives for an absent key");
  const auto spelling = [&](int32_t t) { return texts.words[t]; };
  const auto row = [&](int32_t t) {
    return static_cast<int32_t>(word_rows_.find(word_key(texts.words[t])));
  };
  return convolve(tape, texts.word_offsets, spelling, row);
}

Tensor PooledWords::project(Tensor maxima, Tensor sums) const {
  return matmul(sums ? concatenate(maxima, sums) : maxima, projection_);
}

Tensor PooledWords::encode(Tape& tape, const EncodedTexts& texts, double rate) const {
  return pool(convolve(tape, texts), texts.word_offsets, rate);
}

/// Both the vectors and the learned rows list the commonest words first.
Tensor PooledWords::encode_made_up(Tape& tape, View<const int32_t> offsets, RandomKey key) const {
  const auto spelling = [&](int32_t t) {
    const Vocabulary& words = vectors_->words();
    return words[static_cast<int32_t>(zipf_rank(words.size(), key.uniform(t)))];
  };
  const auto row = [&](int32_t t) {
    if (vectors_) return static_cast<int32_t>(word_rows_.find(word_key(spelling(t))));
    return static_cast<int32_t>(padding_word + zipf_rank(learned_->rows - 1, key.uniform(t)));
  };
  return pool(convolve(tape, offsets, spelling, row), offsets, 0);
}

Tensor PooledWords::pool(const Words& words, View<const int32_t> offsets, double rate) const {
  const Tensor h = dropout(relu(max_pool(words.filtered, offsets)), rate);
  if (!vectors_) return project(h, {});

  Tape& tape = h.tape();
  const View<int32_t> rows = tape.host_array<int32_t>(offsets.end()[-1]);
  const View<float> factors = tape.host_array<float>(rows.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (size_t text = 0; text + 1 < offsets.size(); ++text) {
    const int32_t begin = offsets[text], count = offsets[text + 1] - begin;
    std::fill_n(factors.begin() + begin, count, sum_factor(count));
  }
  const Tensor sums = bag_sum(words.fixed, {rows, 0, offsets, factors});
  return project(h, sums);
}

/// Each filter's maximum is credited to the word at the centre of its window.
Tensor PooledWords::encode_by_word(Tape& tape, const EncodedTexts& text) const {
  const int32_t count = text.words.size();
  const Words words = convolve(tape, text);
  const int64_t filters = words.filtered.cols();
  const View<float> values = tape.host_array<float>(count * filters);
  tape.backend().download(words.filtered.value().slice_rows(0, count), values.data());

  std::vector<float> maxima(filters, 0);
  std::vector<int64_t> winners(filters, 0);
  for (int64_t i = 0; i < count * filters; ++i) {
    const float value = std::exchange(values[i], 0.0f);
    if (value <= maxima[i % filters]) continue;
    maxima[i % filters] = value;
    winners[i % filters] = i / filters;
  }
  for (int64_t filter = 0; filter < filters; ++filter) {
    values[winners[filter] * filters + filter] = maxima[filter];
  }
  Tensor sums;
  if (vectors_) sums = sum_factor(count) * slice_rows(words.fixed, 0, count);
  return project(tape.input(values.data(), count, filters), sums);
}

}  // namespace deepnlp::core
