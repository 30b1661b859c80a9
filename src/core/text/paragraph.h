#pragma once

#include "deepnlp/view.h"
#include "text/characters.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// A paragraph's tokens, for rules that look around. Past the last token, all are empty.
class Paragraph {
 public:
  Paragraph(std::string_view text, View<const TokenSpan> tokens) : text_(text), tokens_(tokens) {}

  std::string_view text() const { return text_; }
  size_t size() const { return tokens_.size(); }
  size_t begin(size_t token) const { return token < size() ? tokens_[token].begin : text_.size(); }
  size_t end(size_t token) const { return token < size() ? tokens_[token].end : text_.size(); }

  std::string_view operator[](size_t token) const { return between(begin(token), end(token)); }
  Character first(size_t token) const { return decode(text_, begin(token)); }
  bool is_capitalized(size_t token) const { return first(token).kind == CharClass::upper; }

  bool starts_with(size_t token, std::u32string_view set) const {
    return set.find(first(token).code) != set.npos;
  }

  /// The white space between it and the token before.
  std::string_view gap(size_t token) const {
    return between(token == 0 ? 0 : end(token - 1), begin(token));
  }

  /// Whether it touches the token before.
  bool is_attached(size_t token) const { return token > 0 && token < size() && gap(token).empty(); }

  bool starts_line(size_t token) const {
    const std::string_view space = gap(token);
    if (token == 0 || space.empty()) return token == 0;
    return space.size() == 1 ? space[0] == '\n' : space.find('\n') != space.npos;
  }

  bool is_past_end(size_t token) const { return token >= size(); }

 private:
  std::string_view between(size_t from, size_t to) const {
    return {text_.data() + from, to - from};
  }

  std::string_view text_;
  View<const TokenSpan> tokens_;
};

}  // namespace deepnlp::core
