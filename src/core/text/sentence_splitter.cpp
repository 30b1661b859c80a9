#include "text/sentence_splitter.h"

#include <algorithm>

#include "text/english.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

/// How strongly a token suggests that its sentence is over.
enum class Ending { none, before_opener, before_capital, certain };

bool starts_with_one_of(std::string_view token, std::u32string_view set) {
  return set.find(decode(token, 0).code) != set.npos;
}

bool is_emoticon(std::string_view token) {
  return token.size() > 1 && starts_with_one_of(token, U":;");
}

Ending ending_of(std::string_view token) {
  if (token == "…" || token.substr(0, 2) == ".." || is_emoticon(token)) {
    return Ending::before_capital;
  }
  if (starts_with_one_of(token, U".!?。！？｡؟۔।॥։።")) {
    return decode(token, 1).kind == CharClass::digit ? Ending::none : Ending::certain;
  }
  return token.back() == '.' && !english::is_title(token) ? Ending::before_opener : Ending::none;
}

bool ends_before(Ending ending, std::string_view next) {
  if (starts_with_one_of(next, U",;:.!?。！？，、")) return false;
  const CharClass kind = decode(next, 0).kind;
  if (ending == Ending::before_opener) {
    return kind == CharClass::upper && english::opens_sentences(next);
  }
  if (ending == Ending::before_capital) return kind != CharClass::lower;
  return ending == Ending::certain;
}

bool separates_paragraphs(std::string_view gap) {
  return gap.size() > 1 &&
         (std::count(gap.begin(), gap.end(), '\n') > 1 || gap.find("\u2029") != gap.npos);
}

}  // namespace

void mark_sentence_ends(std::string_view text, View<TokenSpan> tokens) {
  const auto text_of = [&](const TokenSpan& token) {
    return text.substr(token.begin, token.end - token.begin);
  };
  Ending ending = Ending::none;
  bool is_closer = false;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    // After a closing quote, a lower-case word carries the sentence on: "Why?" she asked.
    ending = is_closer ? std::min(ending, Ending::before_capital) : ending_of(text_of(tokens[i]));
    const std::string_view gap = text.substr(tokens[i].end, tokens[i + 1].begin - tokens[i].end);
    const std::string_view next = text_of(tokens[i + 1]);
    is_closer = ending != Ending::none &&
                starts_with_one_of(next, gap.empty() ? U"\"')]}”’»」』）" : U")]}");
    tokens[i].ends_sentence = separates_paragraphs(gap) ||
                              (ending != Ending::none && !is_closer && ends_before(ending, next));
  }
  if (!tokens.empty()) tokens[tokens.size() - 1].ends_sentence = true;
}

}  // namespace deepnlp::core
