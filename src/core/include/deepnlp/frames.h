// Semantic roles. Positions count the tokens of a sentence, and a confidence is the model's
// probability, which training ignores.
#pragma once

#include <string>
#include <vector>

namespace deepnlp {

struct Argument {
  size_t start, end;
  std::string label;
  float confidence = 1;
};

/// A predicate, and its arguments in the order of the sentence.
struct Frame {
  size_t predicate;
  std::vector<Argument> arguments = {};
  float confidence = 1;
};

using Frames = std::vector<Frame>;

}  // namespace deepnlp
