#pragma once

#include "models/words/lexicon.h"

namespace deepnlp::core {

/// Tokens drawn from a lexicon, for a model to rehearse on. They are put together from its
/// features, so no training text has to be kept.
struct MadeUpWords {
  MadeUpWords(const Lexicon& lexicon, int32_t count);

  std::vector<int32_t> ids;  ///< `slots()` for each token.
  StringList spellings;      ///< For finding pre-trained vectors. Empty if the word is not known.
};

}  // namespace deepnlp::core
