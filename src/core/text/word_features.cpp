#include "text/word_features.h"

#include "text/invisible.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

char32_t shape_symbol(const Character& character) {
  switch (character.kind) {
    case CharClass::upper:
      return U'X';
    case CharClass::lower:
      return U'x';
    case CharClass::digit:
      return U'd';
    case CharClass::letter:
      return U'l';
    case CharClass::unspaced:
      return U'u';
    default:
      return character.code;
  }
}

}  // namespace

/// "McCain-2008" has the pattern "XxXxx-dd": a class for each character, at most two in a row.
void FeatureExtractor::extend_pattern(char32_t symbol) {
  repeats_ = symbol == last_symbol_ ? repeats_ + 1 : 0;
  last_symbol_ = symbol;
  if (repeats_ >= 2) return;
  if (symbol < 0x80) {  // Folding would turn X into x.
    pattern_.push_back(static_cast<char>(symbol));
  } else {
    append_folded(symbol, pattern_);
  }
}

void FeatureExtractor::scan(std::string_view word) {
  folded_.clear();
  starts_.clear();
  pattern_.clear();
  last_symbol_ = repeats_ = 0;
  for (size_t at = 0; at < word.size();) {
    const Character character = decode(word, at);
    if (character.kind != CharClass::mark || at == 0) {
      starts_.push_back(folded_.size());
      extend_pattern(shape_symbol(character));
    }
    append_folded(character.kind == CharClass::digit ? U'0' : character.code, folded_);
    at += character.size;
  }
}

/// Collobert's four classes.
std::string_view FeatureExtractor::capitalization() const {
  if (pattern_.find('X') == std::string::npos) return "lower";
  if (pattern_.find('x') == std::string::npos) return "upper";
  return pattern_.front() == 'X' ? "initial" : "mixed";
}

void FeatureExtractor::add_keys(const FeatureTemplate& features, std::string_view token) {
  scan(visible_word(features.extra_columns > 0 ? take_column(token) : token));
  const std::string_view word = folded_;
  const auto length = static_cast<int64_t>(starts_.size());

  char slot = 0;
  const auto add_key = [&](std::string_view text) { keys_.push_back(slot++, text); };
  add_key(word);
  if (features.shape == WordShape::pattern) add_key(pattern_);
  if (features.shape == WordShape::capitalization) add_key(capitalization());
  for (int64_t n = 1; n <= features.suffixes; ++n) {
    add_key(n < length ? word.substr(starts_[length - n]) : word);
  }
  for (int64_t n = 1; n <= features.prefixes; ++n) {
    add_key(n < length ? word.substr(0, starts_[n]) : word);
  }
  for (int64_t column = 0; column < features.extra_columns; ++column) {
    add_key(take_column(token));
  }
}

void FeatureExtractor::reserve(const FeatureTemplate& features, int64_t tokens) {
  constexpr size_t usual_key_bytes = 8, longest_address = 1024;
  keys_.reserve(tokens * features.slots(), tokens * features.slots() * usual_key_bytes);
  folded_.reserve(longest_address);
  starts_.reserve(longest_address);
  pattern_.reserve(longest_address);
}

const StringList& FeatureExtractor::extract(const FeatureTemplate& features,
                                            const StringList& tokens, int32_t first,
                                            int32_t count) {
  keys_.clear();
  for (int32_t i = first; i < first + count; ++i) {
    add_keys(features, tokens[i]);
  }
  return keys_;
}

}  // namespace deepnlp::core
