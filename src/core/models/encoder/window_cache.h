#pragma once

#include "models/encoder/sequence_encoder.h"

namespace deepnlp::core {

/// Some sentences, laid end to end.
struct TokenBatch {
  int32_t token_count() const { return offsets.end()[-1]; }

  View<const int32_t> offsets;         ///< Where each starts, from 0, and where the last ends.
  View<const int32_t> positions = {};  ///< See `PositionEmbeddings`.

  /// In prediction, the text is these tokens from `first` on.
  const StringList* tokens = nullptr;
  int32_t first = 0;
};

/// A layer over the window is linear in it, [e_1; ...; e_w] W = sum_p e_p W_p, and e depends only
/// on the token. So the products e W_p are computed once for each distinct token and kept, and a
/// window then costs w additions of rows. When the cache is full it keeps the most used tokens.
class WindowCache {
 public:
  /// It serves all of the encoder's cached floors, and looks up `block_tokens` at a time.
  WindowCache(const SequenceEncoder& encoder, Backend& backend, int64_t block_tokens);

  /// Writes one floor's rows. Floors of the same batch share the work of looking up its tokens.
  void compute(const TokenBatch& batch, Floor floor, const Matrix& out);
  void end_batch() { block_ = {}; }

 private:
  /// The entries are the padding, zeros, any position embeddings, and then the tokens.
  static constexpr int32_t padding_entry = 0, zero_entry = 1, first_position_entry = 2;

  void join_layers();
  void fill_fixed_entries();
  void fill_entries(int32_t first_entry, Tensor embeddings);
  void list_products(const TokenBatch& batch, Range block);
  void look_up(const StringList& tokens, int32_t first, View<int32_t> entries);
  void evict();

  const SequenceEncoder& encoder_;
  Tape tape_;  ///< Lasts for a block of tokens.
  int64_t block_tokens_;

  std::vector<int64_t> first_columns_;  ///< Where each floor starts in W_p, and where all end.
  Storage weights_;                     ///< [W_1 ... W_w], each with all the floors side by side.
  Buffer packed_weights_;
  Storage products_;  ///< For each entry, e times those weights.

  int32_t first_token_entry_;
  Vocabulary tokens_, survivors_;
  std::vector<uint8_t> uses_;  ///< By token; halved at each eviction.
  WordEncoder::Scratch scratch_;

  Range block_ = {};  ///< The tokens that `windows_` is for.
  Bags windows_;      ///< For each of them, the products to add up.
};

}  // namespace deepnlp::core
