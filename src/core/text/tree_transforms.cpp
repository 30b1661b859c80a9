#include "text/tree_transforms.h"

#include <string>

namespace deepnlp::core {
namespace {

/// -NONE- and -LRB- are whole labels.
std::string_view without_function_tags(std::string_view label) {
  return label.substr(0, 1) == "-" ? label : label.substr(0, label.find_first_of("-=", 1));
}

/// A copy without the nodes that fail `keep`, whose children take their place.
template <class Keep, class Label>
Tree splice(const Tree& tree, Keep keep, Label label) {
  TreeBuilder builder;
  tree.walk([&](int32_t node) { keep(node) ? builder.open(label(node)) : void(); },
            [&](int32_t node) { keep(node) ? builder.add_word(tree.text(node)) : void(); },
            [&](int32_t node) { keep(node) ? builder.close() : void(); });
  return builder.finish();
}

class Binarizer {
 public:
  Binarizer(const Tree& tree, bool to_the_left) : tree_(tree), to_the_left_(to_the_left) {}

  Tree run() {
    tree_.walk([&](int32_t node) { open(node); },
               [&](int32_t node) {
                 start_child();
                 builder_.add_word(tree_.text(node));
               },
               [&](int32_t) { close(); });
    return builder_.finish();
  }

 private:
  struct Parent {
    std::string added_label;
    int32_t children, started = 0;

    int32_t added() const { return std::max(children - 2, 0); }
  };

  void open(int32_t node) {
    if (node > 0) start_child();
    builder_.open(tree_.text(node));
    path_.push_back({added_node_mark + std::string(tree_.text(node)), tree_.child_count(node)});
    for (int32_t i = 0; to_the_left_ && i < path_.back().added(); ++i) {
      builder_.open(path_.back().added_label);
    }
  }

  void start_child() {
    Parent& parent = path_.back();
    const int32_t position = parent.started++;
    if (to_the_left_ && position >= 2) builder_.close();
    if (!to_the_left_ && position >= 1 && position <= parent.added()) {
      builder_.open(parent.added_label);
    }
  }

  void close() {
    for (int32_t i = 0; !to_the_left_ && i < path_.back().added(); ++i) {
      builder_.close();
    }
    builder_.close();
    path_.pop_back();
  }

  const Tree& tree_;
  bool to_the_left_;
  TreeBuilder builder_;
  std::vector<Parent> path_;
};

}  // namespace

Tree binarize(const Tree& tree, bool to_the_left) {
  return Binarizer(tree, to_the_left).run();
}

Tree unbinarize(const Tree& tree) {
  const auto is_original = [&](int32_t node) {
    const std::string_view text = tree.text(node);
    return node == 0 || tree.is_word(node) || text.empty() || text[0] != added_node_mark;
  };
  return splice(tree, is_original, [&](int32_t node) { return tree.text(node); });
}

Tree normalize(const Tree& tree) {
  // A node stays if a real word lies below it.
  std::vector<int32_t> words_before(tree.size() + 1);
  for (int32_t node = 0, hidden_until = 0; node < tree.size(); ++node) {
    if (!tree.is_word(node) && tree.text(node) == "-NONE-") {
      hidden_until = std::max(hidden_until, tree.end(node));
    }
    words_before[node + 1] = words_before[node] + (tree.is_word(node) && node >= hidden_until);
  }
  const auto stays = [&](int32_t node) {
    return node == 0 || words_before[tree.end(node)] > words_before[node];
  };
  const Tree result =
      splice(tree, stays, [&](int32_t node) { return without_function_tags(tree.text(node)); });
  const bool is_wrapped =
      result.text(0).empty() && result.child_count(0) == 1 && !result.is_word(1);
  return is_wrapped ? result.subtree(1) : result;
}

}  // namespace deepnlp::core
