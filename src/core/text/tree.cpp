#include "text/tree.h"

#include <utility>

namespace deepnlp::core {

int32_t Tree::child_count(int32_t node) const {
  int32_t count = 0;
  for (int32_t child = node + 1; child < end(node); child = end(child)) {
    ++count;
  }
  return count;
}

bool Tree::operator==(const Tree& other) const {
  if (size() != other.size()) return false;
  for (int32_t node = 0; node < size(); ++node) {
    const bool alike = is_word(node) == other.is_word(node) && end(node) == other.end(node) &&
                       text(node) == other.text(node);
    if (!alike) return false;
  }
  return true;
}

void TreeBuilder::open(std::string_view label) {
  path_.push_back(nodes_.texts.size());
  add_word(label);
}

void TreeBuilder::add_word(std::string_view word) {
  nodes_.texts.push_back(word);
  nodes_.ends.push_back(Tree::word);
}

void TreeBuilder::add_tree(const Tree& tree) {
  tree.walk([&](int32_t node) { open(tree.text(node)); },
            [&](int32_t node) { add_word(tree.text(node)); }, [&](int32_t) { close(); });
}

void TreeBuilder::close() {
  nodes_.ends[path_.back()] = nodes_.texts.size();
  path_.pop_back();
}

Tree TreeBuilder::finish() {
  return {std::make_shared<const Tree::Nodes>(std::exchange(nodes_, {})), 0};
}

}  // namespace deepnlp::core
