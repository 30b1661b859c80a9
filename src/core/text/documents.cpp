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
