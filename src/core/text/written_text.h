#pragma once

#include <optional>

#include "text/documents.h"

namespace deepnlp::core {

/// A sentence as it was written, and the words that a corpus has for it.
struct WrittenSentence {
  /// A token such as "do" that stands for the words from `first` up to `stop`: "de" and "o".
  struct Multiword {
    size_t first, stop;
    std::string_view form;
  };

  std::string_view text;
  std::vector<std::string_view> words = {};
  std::vector<Multiword> multiwords = {};  ///< In order.
  bool starts_paragraph = false, has_space_after = true;
};

/// Sentences with the place of each token in their text: what a segmenter learns from.
class WrittenText {
 public:
  struct Token {
    size_t begin, end;
  };

  /// Finds the tokens in the text, whose white space does not count. If the two disagree, the
  /// result is the first word that does not fit, or the number of words if text is left over.
  static std::optional<size_t> locate(const WrittenSentence& sentence, std::vector<Token>& out);

  /// Leaves out a sentence whose text and tokens disagree.
  void add(const WrittenSentence& sentence);

  int32_t size() const { return texts_.size(); }
  std::string_view text(int32_t sentence) const { return texts_[sentence]; }
  bool starts_paragraph(int32_t sentence) const { return layouts_[sentence].starts_paragraph; }
  bool has_space_after(int32_t sentence) const { return layouts_[sentence].has_space_after; }
  Range tokens_of(int32_t sentence) const { return {offsets_[sentence], offsets_[sentence + 1]}; }
  const Token& token(int64_t index) const { return tokens_[index]; }

  /// A token's words, as `Documents::add_token` takes them.
  std::string_view words(int64_t token) const { return words_[static_cast<int32_t>(token)]; }

  /// Whether there is anything to learn. A text that is just its words with spaces between has
  /// been split already, and most sentences must have had a text that fitted.
  bool shows_segmentation(int32_t corpus_sentences) const {
    return has_subtle_tokens_ && 2 * size() > corpus_sentences;
  }

  /// Each sentence as a document.
  Documents documents() const;

 private:
  struct Layout {
    bool starts_paragraph, has_space_after;
  };

  StringList texts_, words_;
  std::vector<Layout> layouts_;
  std::vector<Token> tokens_, scratch_;
  std::vector<int32_t> offsets_ = {0};
  bool has_subtle_tokens_ = false;
};

}  // namespace deepnlp::core
