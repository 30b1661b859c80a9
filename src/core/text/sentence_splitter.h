#pragma once

#include "deepnlp/view.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// A sentence ends at final punctuation with its closing quotes and brackets, at a blank line, and
/// at the end of the text.
void mark_sentence_ends(std::string_view text, View<TokenSpan> tokens);

}  // namespace deepnlp::core
