#pragma once

#include "text/sentences.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// Texts, their sentences, and where each word lies in its text. The words of a multi-word token
/// all have the token's place, unless it is just those words run together.
class Documents {
 public:
  /// Tokenises a text by rules and adds it.
  void add(Tokenizer tokenizer, std::string_view text);

  /// Adds a text whose tokens the caller knows, and will give one by one. The last ends a sentence.
  void begin_text(std::string_view text);

  /// `words` is the token's word, or else its words with these between them.
  void add_token(TokenSpan token, std::string_view words);
  static constexpr char word_separator = '\t';
  static constexpr char token_separator = '\n';  ///< For words that are tokens in their own right.

  void append(const Documents& others);

  /// Starts again with each sentence as a document, whose text is its words with spaces between.
  void assign(const Sentences& sentences);

  /// Keeps the memory.
  void clear();

  int32_t size() const { return texts_.size(); }
  std::string_view text(int32_t document) const { return texts_[document]; }
  Range sentences_of(int32_t document) const {
    return {offsets_[document], offsets_[document + 1]};
  }
  Range tokens_of(int32_t document) const {
    return {sentences_.offsets()[offsets_[document]], sentences_.offsets()[offsets_[document + 1]]};
  }
  const Sentences& sentences() const { return sentences_; }
  const std::vector<TokenSpan>& positions() const { return positions_; }
  const TokenSpan& position(int64_t token) const { return positions_[token]; }

  /// The word itself, without any columns.
  std::string_view word(int64_t token) const {
    std::string_view all = sentences_.token(token);
    return take_column(all);
  }

  /// Calls `visit(its words)` for each multi-word token among a sentence's words.
  template <class Visit>
  void for_each_multiword(Range words, Visit visit) const {
    for (int64_t first = words.begin, stop = first; first < words.end; first = stop) {
      while (positions_[stop++].joins_next) {
      }
      if (stop - first > 1) visit(Range{first, stop});
    }
  }

 private:
  void add_word(TokenSpan place, std::string_view word);

  StringList texts_;
  Sentences sentences_;
  std::vector<int32_t> offsets_ = {0};
  std::vector<TokenSpan> positions_, scratch_;
};

/// Converts byte positions in UTF-8 text to code points, in time linear in the distance moved.
class CodePointCounter {
 public:
  explicit CodePointCounter(std::string_view text);

  size_t at(size_t byte) { return is_ascii_ ? byte : walk_to(byte); }

 private:
  size_t walk_to(size_t byte);

  std::string_view text_;
  bool is_ascii_;
  size_t byte_ = 0, code_points_ = 0;
};

}  // namespace deepnlp::core
