// What annotating a text gives. Offsets count bytes, and a confidence is the model's probability.
#pragma once

#include <string_view>

#include "deepnlp/view.h"

namespace deepnlp {

struct Token {
  std::string_view text;
  size_t start, end;
  std::string_view tag;
  float confidence;
};

struct Span {
  std::string_view text;
  size_t start, end;
  std::string_view label;
  float confidence;
};

struct Sentence {
  std::string_view text;
  size_t start, end;
  View<const Token> tokens;
  View<const Span> spans;
};

struct Document {
  std::string_view text;
  View<const Sentence> sentences;
  View<const Token> tokens;  ///< Of all the sentences, as are the spans.
  View<const Span> spans;
};

}  // namespace deepnlp
