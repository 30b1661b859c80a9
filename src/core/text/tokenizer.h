#pragma once

#include <string_view>
#include <vector>

#include "base/options.h"

namespace deepnlp::core {

/// Saved in each model. Raise it when the same text would give other tokens or features. A model
/// of an earlier version takes these rules too.
constexpr int tokenizer_version = 2;

enum class Tokenizer {
  unicode,     ///< Words and punctuation, English clitics, and unspaced scripts by character.
  whitespace,  ///< Split at ASCII white space, with a sentence to each line.
  characters,
};

/// The second is for models that can learn a segmenter instead.
extern const OptionTable tokenizer_options, learned_tokenizer_options;

/// For "learned", it gives the rules that a segmenter starts from.
Tokenizer read_tokenizer(Options& options, const char* usual = "unicode");

/// The options, as JSON, from which it would be read.
std::string tokenizer_option(Tokenizer tokenizer);

struct TokenSpan {
  size_t begin, end;  ///< In bytes.
  bool ends_sentence = false;
  bool joins_next = false;  ///< Whether it and the next are words of one multi-word token.
};

/// Replaces `tokens` with those of `text`, in linear time. Only white space is left out, and
/// invisible format characters between tokens.
void tokenize(Tokenizer tokenizer, std::string_view text, std::vector<TokenSpan>& tokens);

/// The same for a caller who needs no `ends_sentence`.
void find_tokens(Tokenizer tokenizer, std::string_view text, std::vector<TokenSpan>& tokens);

}  // namespace deepnlp::core
