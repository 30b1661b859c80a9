#pragma once

#include <memory>

#include "store/archive.h"
#include "text/fixed_vectors.h"
#include "text/word_features.h"
#include "train/monitor.h"

namespace deepnlp::core {

/// Gives a token one row number for each of its features. Every slot also has a row for values that
/// were never seen, and one for the padding beyond a sentence's edge.
class Lexicon {
 public:
  /// With `separate_words`, words are numbered apart from the other features.
  Lexicon(const FeatureTemplate& features, bool separate_words,
          std::shared_ptr<const FixedVectors> vectors);
  Lexicon(const FeatureTemplate& features, bool separate_words, const Archive& file);
  void write(ArchiveWriter& file) const;

  const FeatureTemplate& features() const { return features_; }
  int64_t slots() const { return features_.slots(); }
  const FixedVectors* vectors() const { return vectors_.get(); }
  int64_t vector_dim() const { return vectors_ ? vectors_->dim() : 0; }

  /// 0 or 1: the table that a slot's numbers refer to.
  int table_of(int64_t slot) const { return separate_words_ && slot > 0; }
  int32_t rows(int table) const { return tables_[table].size(); }

  const std::vector<int32_t>& unknown() const { return unknown_; }
  const std::vector<int32_t>& padding() const { return padding_; }

  /// Writes `slots()` numbers for each of the tokens from `tokens[first]` on.
  void look_up(const StringList& tokens, int32_t first, FeatureExtractor& extractor,
               View<int32_t> ids) const;

  /// Gives a row to each new feature that occurs at least `min_count` times, in a text that has
  /// these tokens so many times each.
  void learn(const StringList& tokens, View<const int32_t> counts, int64_t min_count,
             Monitor& monitor);

  /// Writes the token's pre-trained vector.
  void look_up_vector(std::string_view token, float* out, std::string& scratch) const;

  /// Refuses tokens with another number of columns, once `added` more are given to them.
  void check(const Sentences& sentences, int64_t added = 0) const;

 private:
  void reserve_rows();

  FeatureTemplate features_;
  bool separate_words_;
  std::shared_ptr<const FixedVectors> vectors_;
  Vocabulary tables_[2];
  std::vector<int32_t> unknown_, padding_;
};

}  // namespace deepnlp::core
