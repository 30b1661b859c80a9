#pragma once

#include "models/tagging/tagger.h"

namespace deepnlp::core {

/// The first layer is linear in the window, [e_1; ...; e_w] W = sum_p e_p W_p, and e depends only
/// on the token. So the products e W_p are computed once for each distinct token and kept, and a
/// window then costs w additions of rows. When the cache is full it keeps its busiest part.
class WindowCache {
 public:
  WindowCache(const Tagger& tagger, Tape& tape, int64_t tokens_per_call);

  /// Writes each token's entry number. It and `products()` are valid until the next call.
  void look_up(const Sentences& sentences, Range tokens, View<int32_t> entries);

  static constexpr int32_t padding_entry = 0;

  /// Row entry * window + p holds that token's e W_p.
  Matrix products() const;

  /// With several trunks, this and the products have each one's columns in turn.
  const Matrix& bias() const { return bias_.matrix; }
  Matrix part_of(const Matrix& joined, size_t trunk) const {
    return joined.slice_cols(starts_[trunk], starts_[trunk + 1] - starts_[trunk]);
  }

 private:
  void join_layers();
  void evict();
  void compute_from(int32_t first_token);
  void fill_entries(int32_t first_entry, View<const int32_t> ids, View<const float> vectors);

  const Tagger& tagger_;
  Tape& tape_;
  std::vector<int64_t> starts_;
  Storage weights_;  ///< Each W_p, side by side.
  Storage bias_;
  Buffer packed_weights_;
  Storage products_;
  Vocabulary tokens_;  ///< Token i has entry i + 1.
  Vocabulary survivors_;
  std::vector<uint8_t> uses_;  ///< By token; halved at each eviction.
  int64_t tokens_per_call_;
  FeatureExtractor extractor_;
  std::string scratch_;
};

}  // namespace deepnlp::core
