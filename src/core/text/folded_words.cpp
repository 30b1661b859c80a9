#include "text/folded_words.h"

#include <algorithm>

#include "text/unicode.h"

namespace deepnlp::core {

void find_words(Tokenizer tokenizer, std::string_view text, std::vector<TokenSpan>& tokens) {
  if (text.empty() || text[0] != token_mark) return find_tokens(tokenizer, text, tokens);
  tokens.clear();
  for (size_t mark = 0; mark < text.size(); mark = tokens.back().end) {
    tokens.push_back({mark + 1, std::min(text.size(), text.find(token_mark, mark + 1))});
  }
}

/// The whole text is lowered at once, which vectorises. A token beyond ASCII is folded after it.
void FoldedWords::assign(Tokenizer tokenizer, std::string_view text) {
  find_words(tokenizer, text, positions_);
  places_ = positions_;
  folded_.resize(text.size());
  std::transform(text.begin(), text.end(), folded_.begin(), lower_ascii);
  if (is_ascii(text)) return;

  for (TokenSpan& place : places_) {
    const std::string_view token = text.substr(place.begin, place.end - place.begin);
    if (is_ascii(token)) continue;
    fold(token, word_);
    place = {folded_.size(), folded_.size() + word_.size()};
    folded_ += word_;
  }
}

}  // namespace deepnlp::core
