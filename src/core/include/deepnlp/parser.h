#pragma once

#include "deepnlp/model.h"
#include "deepnlp/tree.h"

namespace deepnlp {

/// A bracket of a tree. A word's tag is one too.
struct Constituent {
  size_t start, end;  ///< Among the words.
  int32_t parent;     ///< Among the constituents, or -1 for the root.
  std::string_view label;
};

struct Parse {
  Tree tree;  ///< Unlike the two lists, it outlasts the workspace's next use.
  View<const std::string_view> words;
  View<const Constituent> constituents;  ///< In the order of their opening brackets.
  bool fell_back;  ///< The sentence was longer than `max_length`, so the search was greedy.
};

/// Gives a sentence its constituency tree and its words' tags.
class DEEPNLP_API Parser : public Model {
 public:
  /// A treebank, whose function tags and empty elements are ignored.
  using Data = std::vector<Tree>;

  explicit Parser(const Model& model);
  static Parser fit(const Data& data, const Options& options = {},
                    const Data* validation = nullptr);
  [[nodiscard]] Parser partial_fit(const Data& data, const Options& options = {},
                                   const Data* validation = nullptr) const;

  /// Labelled bracket F1, on parsing these trees' words.
  double score(const Data& data, int threads = 1) const;

  /// Of the phrases, and not the words' tags.
  std::vector<std::string_view> labels() const;

  /// The whole text counts as one sentence.
  Parse parse(std::string_view text, Workspace& workspace) const;
  Parse parse_tokens(Tokens tokens, Workspace& workspace) const;
};

}  // namespace deepnlp
