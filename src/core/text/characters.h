// Kinds of character that the rules for tokens and sentences share.
#pragma once

#include "base/inline.h"
#include "text/unicode.h"

namespace deepnlp::core {

DEEPNLP_INLINE bool is_one_of(char32_t code, std::u32string_view set) {
  bool found = false;
#pragma GCC unroll 16
  for (const char32_t member : set) {
    found |= member == code;
  }
  return found;
}

inline bool is_apostrophe(char32_t code) {
  return is_one_of(code, U"'’");
}

inline bool is_superscript(char32_t code) {
  return code >= 0x80 && is_one_of(code, U"⁰¹²³⁴⁵⁶⁷⁸⁹");
}

inline bool is_letter(const Character& c) {
  return c.kind == CharClass::upper || c.kind == CharClass::lower || c.kind == CharClass::letter;
}

inline bool is_alphanumeric(const Character& c) {
  return is_letter(c) || c.kind == CharClass::digit;
}

/// Where the character at `at` ends, with its accents.
inline size_t end_with_marks(std::string_view text, size_t at) {
  at += decode(text, at).size;
  for (Character c = decode(text, at); c.kind == CharClass::mark; c = decode(text, at)) {
    at += c.size;
  }
  return at;
}

/// Whether white space holds a blank line or a paragraph separator.
inline bool separates_paragraphs(std::string_view gap) {
  return gap.size() > 1 && (gap.find('\n') != gap.rfind('\n') || gap.find("\u2029") != gap.npos);
}

}  // namespace deepnlp::core
