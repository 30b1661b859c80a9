#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace deepnlp::core {

enum class CharClass : uint8_t {
  space,
  upper,
  lower,
  letter,    ///< Of a script without case.
  unspaced,  ///< A letter of a script that puts no spaces between words.
  digit,
  mark,  ///< Belongs to the character before it: accents, joiners, skin tones.
  other,
};

struct Character {
  char32_t code;
  CharClass kind;
  uint8_t size;  ///< In bytes.
};

Character decode_multibyte(std::string_view text, size_t at);
CharClass classify(char32_t code);

inline CharClass classify_ascii(char32_t code) {
  if (code - U'a' < 26) return CharClass::lower;
  if (code - U'A' < 26) return CharClass::upper;
  if (code - U'0' < 10) return CharClass::digit;
  return code <= U' ' || code == 0x7f ? CharClass::space : CharClass::other;
}

/// The character at a byte position. Past the end there is an empty space, and a byte that is not
/// UTF-8 is U+FFFD.
inline Character decode(std::string_view text, size_t at) {
  if (at >= text.size()) return {0, CharClass::space, 0};
  const auto byte = static_cast<uint8_t>(text[at]);
  return byte < 0x80 ? Character{byte, classify_ascii(byte), 1} : decode_multibyte(text, at);
}

inline bool is_continuation(char byte) {
  return (static_cast<uint8_t>(byte) & 0xc0) == 0x80;
}

inline bool is_ascii(std::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) {
    bits |= static_cast<uint8_t>(byte);
  }
  return bits < 0x80;
}

bool is_utf8(std::string_view text);
void append_utf8(char32_t code, std::string& out);

inline char lower_ascii(char byte) {
  return static_cast<uint8_t>(byte - 'A') < 26 ? static_cast<char>(byte + 32) : byte;
}

void append_folded_multibyte(char32_t code, std::string& out);

/// Appends the character case-folded and canonically decomposed, with curly quotes made straight.
inline void append_folded(char32_t code, std::string& out) {
  if (code >= 0x80) return append_folded_multibyte(code, out);
  out.push_back(lower_ascii(static_cast<char>(code)));
}

/// Replaces `out` with the whole word folded so, less its invisible format characters.
void fold(std::string_view text, std::string& out);

}  // namespace deepnlp::core
