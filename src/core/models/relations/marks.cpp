#include "models/relations/marks.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "text/tokenizer.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

/// The tokenizers pass over invisible characters too, such as a soft hyphen.
bool is_blank(std::string_view text) {
  std::vector<TokenSpan> tokens;
  find_tokens(Tokenizer::unicode, text, tokens);
  return tokens.empty();
}

}  // namespace

Mentions read_marks(std::string_view marked) {
  Mentions out = {};
  using Mark = std::pair<std::string_view, size_t*>;
  std::array<Mark, 4> marks = {{{"<e1>", &out.first.start},
                                {"</e1>", &out.first.end},
                                {"<e2>", &out.second.start},
                                {"</e2>", &out.second.end}}};
  for (const auto& [mark, place] : marks) {
    *place = marked.find(mark);
    if (*place != marked.npos && *place == marked.rfind(mark)) continue;
    reject("the text has ", *place == marked.npos ? "no " : "more than one ", mark,
           "; mark two mentions, as in <e1>Rain</e1> causes <e2>floods</e2>");
  }
  std::sort(marks.begin(), marks.end(),
            [](const Mark& a, const Mark& b) { return *a.second < *b.second; });
  size_t copied = 0;
  for (const auto& [mark, place] : marks) {
    out.text.append(marked.substr(copied, *place - copied));
    copied = *place + mark.size();
    *place = out.text.size();
  }
  out.text.append(marked.substr(copied));
  check_mentions(out);
  return out;
}

void check_mentions(const Mentions& mentions) {
  const std::string_view text = mentions.text;
  const auto is_boundary = [&](size_t at) {
    return at == text.size() || (at < text.size() && !is_continuation(text[at]));
  };
  for (const auto& [name, extent] :
       {std::pair("first", mentions.first), std::pair("second", mentions.second)}) {
    if (extent.start > extent.end) reject("the ", name, " mention ends before it starts");
    if (!is_boundary(extent.start) || !is_boundary(extent.end)) {
      reject("the ", name, " mention lies beyond the text, or cuts a character");
    }
    if (is_blank(text.substr(extent.start, extent.end - extent.start))) {
      reject("the ", name, " mention is empty");
    }
  }
}

}  // namespace deepnlp::core
