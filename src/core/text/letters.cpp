#include "text/letters.h"

#include <algorithm>

#include "text/invisible.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

struct CasePair {
  char32_t from, to;
};

struct Composition {
  char32_t base, mark, joined;
};

#include "text/letter_tables.inc"

template <size_t size>
char32_t change_case(const CasePair (&table)[size], char32_t code) {
  const CasePair* found =
      std::partition_point(table, table + size, [&](CasePair pair) { return pair.from < code; });
  return found != table + size && found->from == code ? found->to : code;
}

/// Returns 0 if the two do not make one character. Hangul is by the Unicode Standard, section 3.12.
char32_t compose(char32_t base, char32_t mark) {
  constexpr char32_t initials = 19, vowels = 21, finals = 28;
  const char32_t initial = base - 0x1100, vowel = mark - 0x1161, syllable = base - 0xac00;
  if (initial < initials && vowel < vowels) return 0xac00 + (initial * vowels + vowel) * finals;
  const bool is_open = syllable < initials * vowels * finals && syllable % finals == 0;
  if (is_open && mark - 0x11a8 < finals - 1) return base + (mark - 0x11a7);

  const Composition* found = std::partition_point(
      std::begin(compositions), std::end(compositions), [&](const Composition& entry) {
        return std::pair(entry.base, entry.mark) < std::pair(base, mark);
      });
  const bool matches =
      found != std::end(compositions) && found->base == base && found->mark == mark;
  return matches ? found->joined : 0;
}

}  // namespace

void to_letters(std::string_view word, std::u32string& out) {
  word = visible_word(word);
  out.clear();
  for (size_t at = 0; at < word.size();) {
    const Character character = decode(word, at);
    at += character.size;
    const bool may_join = character.kind == CharClass::mark && !out.empty();
    if (const char32_t joined = may_join ? compose(out.back(), character.code) : 0) {
      out.back() = joined;
    } else {
      out.push_back(character.code);
    }
  }
}

void append_utf8(std::u32string_view letters, std::string& out) {
  for (const char32_t code : letters) {
    append_utf8(code, out);
  }
}

char32_t to_lower(char32_t code) {
  if (code >= 0x80) return change_case(small_letters, code);
  return code - U'A' < 26 ? code + 32 : code;
}

char32_t to_upper(char32_t code) {
  if (code >= 0x80) return change_case(capital_letters, code);
  return code - U'a' < 26 ? code - 32 : code;
}

}  // namespace deepnlp::core
