// Trees as the Penn Treebank writes them: (S (NP Time) (VP flies)). A bracket inside a word or
// label is -LRB- or -RRB-, white space is -SP-, and _ is the label of a node that has none.
#pragma once

#include <string>

#include "text/tree.h"

namespace deepnlp::core {

/// Reads trees from text that may come in pieces, each ending at the end of a line.
class BracketReader {
 public:
  /// `origin` names the text in messages.
  explicit BracketReader(std::string origin) : origin_(std::move(origin)) {}

  struct Found {
    Tree tree;
    int64_t line;  ///< Where it began.
  };

  /// The trees that this piece completes.
  std::vector<Found> read(std::string_view text);

  /// Refuses a tree that is still open.
  void finish() const;

 private:
  void settle_label(std::string_view label);
  void read_token(std::string_view token);
  void close(std::vector<Found>& found);

  std::string origin_;
  TreeBuilder builder_;
  bool awaits_label_ = false;
  int64_t line_ = 1, first_line_ = 0;
};

/// Text that holds exactly one tree.
Tree parse_tree(std::string_view text);

/// On one line.
std::string print_tree(const Tree& tree);

}  // namespace deepnlp::core
