#pragma once

#include <string>

#include "text/tokenizer.h"

namespace deepnlp::core {

/// A text that comes as tokens has this before each of them. UTF-8 never uses it.
constexpr char token_mark = '\xff';

/// `find_tokens` for a text that may be marked tokens.
void find_words(Tokenizer tokenizer, std::string_view text, std::vector<TokenSpan>& tokens);

/// One text's tokens, case-folded. It keeps its memory from one text to the next.
class FoldedWords {
 public:
  void assign(Tokenizer tokenizer, std::string_view text);

  size_t size() const { return places_.size(); }

  std::string_view operator[](size_t index) const {
    return {folded_.data() + places_[index].begin, places_[index].end - places_[index].begin};
  }

  /// In the text as it was given.
  const std::vector<TokenSpan>& positions() const { return positions_; }

 private:
  std::vector<TokenSpan> positions_, places_;
  std::string folded_, word_;
};

}  // namespace deepnlp::core
