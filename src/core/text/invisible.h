// Format characters that cannot be seen and leave a word the same word.
//
// Soft hyphens, word joiners, byte order marks and marks of direction never change a word. Joiners,
// variation selectors and tags do in emoji and in scripts such as Arabic or Devanagari, where they
// stay. After any other character they are as idle as the rest.
#pragma once

#include <string>
#include <string_view>

#include "deepnlp/view.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// The word without them, valid until this thread's next call. One with nothing else stays whole.
std::string_view visible_word(std::string_view word);

/// The same for running text, which may end up in `scratch`. A zero-width space stays, because it
/// separates words.
std::string_view visible_text(std::string_view text, std::string& scratch);

/// Moves tokens that were found in `visible_text(text)` to their places in `text`.
void restore_offsets(std::string_view text, View<TokenSpan> tokens);

}  // namespace deepnlp::core
