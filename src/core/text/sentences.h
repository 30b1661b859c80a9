#pragma once

#include "base/hash.h"
#include "base/parallel.h"
#include "text/string_list.h"

namespace deepnlp::core {

/// Sequences of tokens, or of tags. A token with extra columns is one string: the word and its
/// columns, joined by a byte that UTF-8 never uses.
class Sentences {
 public:
  static constexpr char column_separator = '\xff';

  int32_t size() const { return static_cast<int32_t>(offsets_.size() - 1); }
  int32_t token_count() const { return tokens_.size(); }
  std::string_view token(int64_t index) const { return tokens_[static_cast<int32_t>(index)]; }
  const StringList& tokens() const { return tokens_; }

  /// Where each sentence starts among the tokens, and where the last one ends.
  const std::vector<int32_t>& offsets() const { return offsets_; }
  Range tokens_of(int64_t sentence) const { return {offsets_[sentence], offsets_[sentence + 1]}; }

  void add_token(std::string_view word) { tokens_.push_back(word); }

  void add_column(std::string_view value) {
    tokens_.extend_last({&column_separator, 1});
    tokens_.extend_last(value);
  }

  void end_sentence() { offsets_.push_back(tokens_.size()); }

  /// Adds some of another's tokens, as one sentence.
  void add_sentence(const Sentences& from, Range which) {
    for (int64_t t = which.begin; t < which.end; ++t) {
      add_token(from.token(t));
    }
    end_sentence();
  }

  /// Keeps the memory.
  void clear() {
    tokens_.clear();
    offsets_.resize(1);
    extra_columns = 0;
  }

  uint64_t fingerprint(uint64_t seed) const {
    seed = checksum(as_bytes(tokens_.bytes()), seed);
    return checksum(as_bytes(offsets_), checksum(as_bytes(tokens_.offsets()), seed));
  }

  /// How many every token has.
  int64_t extra_columns = 0;

 private:
  StringList tokens_;
  std::vector<int32_t> offsets_ = {0};
};

/// Removes a token's first column, and returns it.
inline std::string_view take_column(std::string_view& token) {
  const std::string_view column = token.substr(0, token.find(Sentences::column_separator));
  token.remove_prefix(std::min(token.size(), column.size() + 1));
  return column;
}

}  // namespace deepnlp::core
