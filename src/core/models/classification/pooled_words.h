#pragma once

#include "models/classification/text_features.h"
#include "models/layer.h"
#include "text/fixed_vectors.h"

namespace deepnlp::core {

/// Reads a text's words in order. With x_t a word's fixed vector v_t beside any that it learns,
///   h = rectifier(max_t [x_{t-1} x_t x_{t+1}] W + b),  result = [h, c sum_t v_t / sqrt(n)] P
class PooledWords {
 public:
  struct Shape {
    int64_t window, filters, learned_dim, outputs;
  };

  /// `keys` are those of the words that learn vectors.
  PooledWords(Parameters& parameters, const Shape& shape, std::vector<uint32_t> keys,
              std::shared_ptr<const FixedVectors> vectors);

  const std::shared_ptr<const FixedVectors>& vectors() const { return vectors_; }

  /// A row for each text.
  Tensor encode(Tape& tape, const EncodedTexts& texts, double dropout) const;

  /// The same for texts of random words, which start at these offsets.
  Tensor encode_made_up(Tape& tape, View<const int32_t> offsets, RandomKey key) const;

  /// For one text, a row for each word. They add up to the text's.
  Tensor encode_by_word(Tape& tape, const EncodedTexts& text) const;

 private:
  /// Both have a row for each word, and then one of padding.
  struct Words {
    Tensor fixed, filtered;
  };

  Words convolve(Tape& tape, const EncodedTexts& texts) const;

  /// `spelling(t)` is word t, and `row(t)` its learned row.
  template <class Spelling, class Row>
  Words convolve(Tape& tape, View<const int32_t> offsets, Spelling spelling, Row row) const;

  Tensor pool(const Words& words, View<const int32_t> offsets, double dropout) const;
  Tensor project(Tensor maxima, Tensor sums) const;

  int64_t window_;
  KeyTable word_rows_;  ///< Row 0 is for unknown words, and 1 for padding.
  std::shared_ptr<const FixedVectors> vectors_;
  Parameter* learned_;
  Layer filters_;
  Parameter& projection_;
};

}  // namespace deepnlp::core
