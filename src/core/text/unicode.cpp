#include "text/unicode.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "text/invisible.h"

namespace deepnlp::core {
namespace {

struct Folding {
  char32_t from;
  char32_t to[4];
};

#include "text/unicode_tables.inc"

constexpr char32_t block_codes = 32, indexed_codes = 0x10000;

/// For each block of code points, how many runs start before it. This narrows a search to a few.
constexpr auto runs_before = [] {
  std::array<uint16_t, indexed_codes / block_codes + 1> counts = {};
  uint16_t count = 0;
  for (size_t block = 0; block < counts.size(); ++block) {
    while (class_runs[count] >> 4 < block * block_codes) {
      ++count;
    }
    counts[block] = count;
  }
  return counts;
}();

constexpr Character invalid = {0xfffd, CharClass::other, 1};

/// The Unicode Standard, section 3.12.
bool append_hangul_letters(char32_t code, std::string& out) {
  constexpr char32_t initials = 19, vowels = 21, finals = 28;
  const char32_t syllable = code - 0xac00;
  if (syllable >= initials * vowels * finals) return false;
  append_utf8(0x1100 + syllable / (vowels * finals), out);
  append_utf8(0x1161 + syllable / finals % vowels, out);
  if (syllable % finals != 0) append_utf8(0x11a7 + syllable % finals, out);
  return true;
}

}  // namespace

CharClass classify(char32_t code) {
  const size_t block = std::min(code, indexed_codes) / block_codes;
  const uint32_t* end =
      code < indexed_codes ? class_runs + runs_before[block + 1] : std::end(class_runs);
  const uint32_t* next_run =
      std::upper_bound(class_runs + runs_before[block], end, code << 4 | 0xf);
  return static_cast<CharClass>(next_run[-1] & 0xf);
}

Character decode_multibyte(std::string_view text, size_t at) {
  const auto lead = static_cast<uint8_t>(text[at]);
  const uint8_t size = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
  if (lead < 0xc2 || lead > 0xf4 || size > text.size() - at) return invalid;

  char32_t code = lead & (0x7f >> size);
  for (size_t i = 1; i < size; ++i) {
    if (!is_continuation(text[at + i])) return invalid;
    code = code << 6 | (text[at + i] & 0x3f);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  if (overlong || (code >= 0xd800 && code < 0xe000) || code > 0x10ffff) return invalid;
  return {code, classify(code), size};
}

bool is_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    if (static_cast<uint8_t>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    const Character character = decode_multibyte(text, at);
    if (character.code == invalid.code && character.size == invalid.size) return false;
    at += character.size;
  }
  return true;
}

void append_utf8(char32_t code, std::string& out) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  const int trailing = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  out.push_back(static_cast<char>(0xff80 >> trailing | code >> 6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) {
    out.push_back(static_cast<char>(0x80 | (code >> 6 * i & 0x3f)));
  }
}

void append_folded_multibyte(char32_t code, std::string& out) {
  if (append_hangul_letters(code, out)) return;

  const Folding* found =
      std::partition_point(std::begin(foldings), std::end(foldings),
                           [&](const Folding& entry) { return entry.from < code; });
  if (found == std::end(foldings) || found->from != code) return append_utf8(code, out);
  for (const char32_t target : found->to) {
    if (target != 0) append_utf8(target, out);
  }
}

void fold(std::string_view text, std::string& out) {
  text = visible_word(text);
  out.clear();
  for (size_t at = 0; at < text.size();) {
    const Character character = decode(text, at);
    append_folded(character.code, out);
    at += character.size;
  }
}

}  // namespace deepnlp::core
