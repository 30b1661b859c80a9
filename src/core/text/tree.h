#pragma once

#include <memory>

#include "text/string_list.h"

namespace deepnlp::core {

/// A node of a constituency tree, and through it the subtree below. Nodes lie in flat arrays in the
/// order of their opening brackets, which handles share. Nothing recurses on a tree's depth.
class Tree {
 public:
  /// Nodes in this subtree, words included. They are numbered from 0, which is this one.
  int32_t size() const { return end(0); }

  bool is_word(int32_t node) const { return nodes_->ends[root_ + node] == word; }

  /// A word, or a constituent's label, which is empty if it has none.
  std::string_view text(int32_t node) const { return nodes_->texts[root_ + node]; }

  /// The node after the last one below `node`. So a first child is node + 1, and the next is at
  /// its end.
  int32_t end(int32_t node) const {
    return is_word(node) ? node + 1 : nodes_->ends[root_ + node] - root_;
  }

  int32_t child_count(int32_t node) const;
  Tree subtree(int32_t node) const { return {nodes_, root_ + node}; }

  /// Calls open(node), word(node) and close(node) in the order of the brackets.
  template <class Open, class Word, class Close>
  void walk(Open open, Word on_word, Close close) const {
    std::vector<int32_t> path;
    for (int32_t node = 0; node < size(); ++node) {
      if (is_word(node)) {
        on_word(node);
      } else {
        open(node);
        path.push_back(node);
      }
      for (; !path.empty() && end(path.back()) == node + 1; path.pop_back()) {
        close(path.back());
      }
    }
  }

  bool operator==(const Tree& other) const;

 private:
  friend class TreeBuilder;

  static constexpr int32_t word = -1;

  struct Nodes {
    StringList texts;
    std::vector<int32_t> ends;
  };

  Tree(std::shared_ptr<const Nodes> nodes, int32_t root) : nodes_(std::move(nodes)), root_(root) {}

  std::shared_ptr<const Nodes> nodes_;
  int32_t root_;
};

class TreeBuilder {
 public:
  void open(std::string_view label);
  void add_word(std::string_view word);
  void add_tree(const Tree& tree);
  void close();

  /// How many constituents are open.
  size_t depth() const { return path_.size(); }

  /// Once the root is closed. The builder can then start another.
  Tree finish();

 private:
  Tree::Nodes nodes_;
  std::vector<int32_t> path_;
};

}  // namespace deepnlp::core
