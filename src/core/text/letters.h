// Words as code points, for changing their spelling and their case.
#pragma once

#include <string>
#include <string_view>

namespace deepnlp::core {

/// Replaces `out` with the word's code points. Accents are joined to their letters, and invisible
/// format characters are left out, so that all the ways of storing a word give the same.
void to_letters(std::string_view word, std::u32string& out);

void append_utf8(std::u32string_view letters, std::string& out);

/// Unlike folding, these keep one character one, and keep its accents on it.
char32_t to_lower(char32_t code);
char32_t to_upper(char32_t code);

}  // namespace deepnlp::core
