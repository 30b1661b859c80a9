#pragma once

#include "models/tagging/scores.h"
#include "text/tree.h"

namespace deepnlp::core {

/// By the rules of evalb's COLLINS.prm, except that the gold tags alone say what is punctuation.
/// The tokens are the words that count, and are correct if their tags are. Without `labeled`, all
/// brackets are counted under one name.
TagScores score_brackets(View<const Tree> gold, View<const Tree> predicted, bool labeled);

}  // namespace deepnlp::core
