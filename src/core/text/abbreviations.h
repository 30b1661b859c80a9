#pragma once

#include "deepnlp/view.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// Whether the full stop after a word is part of it, as in "Dr.", "É." and "no. 9". `earlier` has
/// the text's tokens up to the word.
bool keeps_full_stop(std::string_view text, TokenSpan word, View<const TokenSpan> earlier);

}  // namespace deepnlp::core
