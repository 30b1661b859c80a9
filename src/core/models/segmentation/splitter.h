#pragma once

#include "text/documents.h"

namespace deepnlp::core {

class Segmenter;

/// A model's way to split raw text: by its segmenter, or by rules if it has none.
struct Splitter {
  /// Adds one text to `out`.
  void add(std::string_view text, Documents& out) const;

  Documents split(const StringList& texts, int threads) const;

  Tokenizer rules;
  const Segmenter* segmenter = nullptr;
};

}  // namespace deepnlp::core
