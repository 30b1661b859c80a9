#pragma once

#include "text/sentences.h"
#include "text/tokenizer.h"
#include "text/tree.h"

namespace deepnlp::core {

/// In a binary tree over n words, nodes 0 to n - 1 are the words, and merge k makes node n + k from
/// two earlier ones. The last node is the root.
struct Merge {
  int32_t left, right;
};

/// The shape of a tree, without words or labels. It does not own its merges.
struct BinaryTree {
  int32_t leaves;
  const Merge* merges;  ///< Null while the tree is yet to be found.

  int32_t nodes() const { return 2 * leaves - 1; }
};

/// What recursive models read: texts, each with its binary tree or without one.
class Forest {
 public:
  /// Binarises the tree: a unary chain becomes one node, and more than two children merge from the
  /// right. Returns, for each node of `tree`, the node that stands for it, or -1 if it has no
  /// words. The result lasts until the next call.
  View<const int32_t> add(const Tree& tree);

  /// A text without words is given one empty word, so that it too has a result.
  void add(const Sentences& sentences, int32_t sentence);
  void add(Tokenizer tokenizer, std::string_view text);

  /// Gives a text the shape of a tree that has as many words.
  void set_tree(int32_t index, const Tree& tree);

  /// Keeps the memory.
  void clear();

  int32_t size() const { return words_.size(); }
  const Sentences& words() const { return words_; }
  BinaryTree binary_tree(int32_t index) const;

  /// Where a text's nodes start among those of all the texts. Its merges start likewise.
  int64_t first_node(int64_t index) const { return 2 * int64_t{words_.offsets()[index]} - index; }
  int64_t first_merge(int64_t index) const { return words_.offsets()[index] - index; }

  uint64_t fingerprint(uint64_t seed) const;

 private:
  void end_text(bool has_tree);

  Sentences words_;
  std::vector<Merge> merges_;
  std::vector<uint8_t> has_tree_;
  std::vector<int32_t> node_of_, children_;
  std::vector<TokenSpan> tokens_;
};

/// Writes each node's words, counted from the start of its text.
void find_word_ranges(const BinaryTree& tree, Range* ranges);

/// A text's binary tree as a `Tree` with no labels.
Tree to_tree(const Forest& forest, int32_t index, const Merge* merges,
             std::vector<int32_t>& node_of);

}  // namespace deepnlp::core
