#pragma once

#include "models/paraphrase/distances.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace deepnlp::core {

bool has_digit(std::string_view word);

/// What two sentences have in common. Nothing here depends on which comes first.
class Overlap {
 public:
  static constexpr int64_t feature_count = 34;

  /// Of the sentences `first` and `first + 1`.
  Overlap(const Sentences& sentences, int32_t first);

  /// Appends `feature_count` numbers, each with a spread of about 1.
  void describe(const NodeDistances& distances, std::vector<float>& out) const;

  /// Each distinct folded word, after '=' if both sentences have it and otherwise after '-'.
  StringList word_keys() const;

 private:
  using Hashes = std::vector<uint64_t>;

  struct Side {
    std::vector<std::string> words;  ///< Folded.
    Hashes hashes, bytes;
    Hashes vocabulary, numbers, names;  ///< Sorted and distinct. A name has a capital.
  };

  void describe_numbers(std::vector<float>& out) const;
  void describe_sequences(std::vector<float>& out) const;

  Side sides_[2];
};

}  // namespace deepnlp::core
