// Tokens are whole characters, in order, and are the same with or without the sentences.
#include "text/tokenizer.h"

#include <cstdlib>

#include "text/unicode.h"

using namespace deepnlp::core;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (!is_utf8(text)) return -1;
  std::string folded;
  fold(text, folded);
  bool is_sound = is_utf8(folded);
  for (const Tokenizer kind : {Tokenizer::unicode, Tokenizer::whitespace, Tokenizer::characters}) {
    std::vector<TokenSpan> tokens, plain;
    tokenize(kind, text, tokens);
    find_tokens(kind, text, plain);
    is_sound &= tokens.size() == plain.size() && (tokens.empty() || tokens.back().ends_sentence);
    for (size_t t = 0, done = 0; is_sound && t < tokens.size(); done = tokens[t++].end) {
      const size_t begin = tokens[t].begin, end = tokens[t].end;
      is_sound = done <= begin && begin < end && end <= size && plain[t].begin == begin &&
                 plain[t].end == end && is_utf8(text.substr(begin, end - begin));
    }
  }
  if (!is_sound) std::abort();
  return 0;
}
