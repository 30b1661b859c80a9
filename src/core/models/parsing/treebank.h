// Between a treebank's trees and the form that parsers learn: a binary tree with a chain of labels
// on each node and a tag on each word.
#pragma once

#include "models/recursive/phrase_data.h"

namespace deepnlp::core {

/// A chain is the labels of nodes that have the same words, from the top down, each after this
/// mark. The empty chain, which is number 0, is that of a node that only binarisation made.
constexpr char chain_mark = '\x1f';

/// Without empty elements, function tags and the nodes of an earlier binarisation.
Tree plain_tree(const Tree& tree);

/// Whether a root is only a bracket around the sentence, such as TOP.
bool is_wrapper(std::string_view root_label);

/// Whether a node's only child is a word, which makes its label that word's tag.
inline bool is_tag(const Tree& tree, int32_t node) {
  return tree.end(node) == node + 2 && tree.is_word(node + 1);
}

/// The labels that occur in some chains.
Vocabulary labels_in(const Vocabulary& chains);

struct Treebank {
  explicit Treebank(View<const Tree> trees);

  PhraseData phrases;   ///< Labelled with chains.
  StringList tags;      ///< Of all the words. A word without one has the empty tag.
  std::string wrapper;  ///< The first tree's that has one.
};

/// A text's binary tree, with each node's chain and each word's tag.
struct LabeledBinaryTree {
  BinaryTree shape;
  const int32_t *chains, *tags;
};

/// The names that those numbers stand for.
struct TreeNames {
  const Vocabulary &chains, &tags;
  std::string_view wrapper;
};

Tree restore_tree(const LabeledBinaryTree& tree, const TreeNames& names, const Sentences& words,
                  int32_t text);

}  // namespace deepnlp::core
