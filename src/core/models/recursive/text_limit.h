#pragma once

#include "base/error.h"
#include "models/recursive/forest.h"

namespace deepnlp::core {

/// An autoencoder holds all of a text's nodes at once, and for each it needs some kilobytes.
inline void check_searchable(const BinaryTree& text) {
  constexpr int32_t most_words = 250'000;
  if (text.merges || text.leaves <= most_words) return;
  reject("a text has ", text.leaves, " words, and the most for an autoencoder is ", most_words,
         "; split it");
}

}  // namespace deepnlp::core
