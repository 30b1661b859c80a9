#include "text/documents.h"

#include <algorithm>

#include "base/interruption.h"
#include "text/unicode.h"

namespace deepnlp::core {

void Documents::assign(const Sentences& sentences) {
  clear();
  sentences_ = sentences;
  for (int32_t sentence = 0; sentence < sentences_.size(); ++sentence) {
    const Range tokens = sentences_.tokens_of(sentence);
    texts_.push_back({});
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      std::string_view token = sentences_.token(t);
      if (t > tokens.begin) texts_.extend_last(" ");
      const size_t begin = text(sentence).size();
      texts_.extend_last(take_column(token));
      positions_.push_back({begin, text(sentence).size(), t + 1 == tokens.end});
    }
    offsets_.push_back(sentence + 1);
  }
}

void Documents::add(Tokenizer tokenizer, std::string_view text) {
  tokenize(tokenizer, text, scratch_);
  Interruption::poll();
  texts_.push_back(text);
  for (const TokenSpan& token : scratch_) {
    sentences_.add_token(text.substr(token.begin, token.end - token.begin));
    if (token.ends_sentence) sentences_.end_sentence();
  }
  positions_.insert(positions_.end(), scratch_.begin(), scratch_.end());
  offsets_.push_back(sentences_.size());
}

void Documents::begin_text(std::string_view text) {
  texts_.push_back(text);
  offsets_.push_back(sentences_.size());
}

void Documents::add_word(TokenSpan place, std::string_view word) {
  sentences_.add_token(word);
  positions_.push_back(place);
  if (!place.ends_sentence) return;
  sentences_.end_sentence();
  ++offsets_.back();
}

void Documents::add_token(TokenSpan token, std::string_view words) {
  const std::string_view form = text(size() - 1).substr(token.begin, token.end - token.begin);
  if (words == form) return add_word(token, words);

  const size_t first = positions_.size();
  size_t matched = 0;
  bool are_run_together = true;
  for (size_t at = 0, end = 0; end < words.size(); at = end + 1) {
    const char separators[] = {word_separator, token_separator, 0};
    end = std::min(words.find_first_of(separators, at), words.size());
    const std::string_view word = words.substr(at, end - at);
    const bool is_last = end == words.size();
    const size_t begin = token.begin + matched;
    are_run_together = are_run_together && form.substr(matched, word.size()) == word;
    matched += word.size();
    add_word({begin, begin + word.size(), is_last && token.ends_sentence,
              !is_last && words[end] == word_separator},
             word);
  }
  if (are_run_together && matched == form.size()) return;
  for (size_t t = first; t < positions_.size(); ++t) {
    positions_[t] = {token.begin, token.end, positions_[t].ends_sentence,
                     t + 1 < positions_.size()};
  }
}

void Documents::append(const Documents& others) {
  for (int32_t document = 0; document < others.size(); ++document) {
    begin_text(others.text(document));
    const Range tokens = others.tokens_of(document);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      add_word(others.position(t), others.sentences_.token(t));
    }
  }
}

void Documents::clear() {
  texts_.clear();
  sentences_.clear();
  offsets_.resize(1);
  positions_.clear();
}

CodePointCounter::CodePointCounter(std::string_view text)
    : text_(text), is_ascii_(std::none_of(text.begin(), text.end(), is_continuation)) {}

size_t CodePointCounter::walk_to(size_t byte) {
  while (byte_ < byte) {
    code_points_ += !is_continuation(text_[byte_++]);
  }
  while (byte_ > byte) {
    code_points_ -= !is_continuation(text_[--byte_]);
  }
  return code_points_;
}

}  // namespace deepnlp::core
