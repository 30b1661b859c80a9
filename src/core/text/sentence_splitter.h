#pragma once

#include "deepnlp/view.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// A sentence ends at final punctuation with its closing quotes, brackets and notes, at the end of
/// a headline, a list's item or a paragraph, and at the end of the text. It takes linear time.
void mark_sentence_ends(std::string_view text, View<TokenSpan> tokens);

}  // namespace deepnlp::core
