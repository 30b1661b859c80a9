#include "models/parsing/treebank.h"

#include <algorithm>
#include <utility>

#include "text/tree_transforms.h"

namespace deepnlp::core {
namespace {

/// Makes one node of each chain, and moves the tags to a list.
Tree collapse_chains(const Tree& tree, bool is_wrapped, StringList& tags) {
  const auto has_tag = [&](int32_t node) {
    return is_tag(tree, node) && !(node == 0 && is_wrapped);
  };
  const auto ends_chain = [&](int32_t node) {
    return tree.end(node) == node + 1 || tree.is_word(node + 1) ||
           tree.end(node + 1) != tree.end(node);
  };
  TreeBuilder builder;
  std::string chain;
  tree.walk(
      [&](int32_t node) {
        const bool is_constituent = !has_tag(node) && !(node == 0 && is_wrapped);
        if (is_constituent && !tree.text(node).empty()) {
          chain.append(1, chain_mark).append(tree.text(node));
        }
        if (ends_chain(node)) builder.open(std::exchange(chain, {}));
      },
      [&](int32_t node) {
        const bool is_tagged = !tree.is_word(node - 1) && has_tag(node - 1);
        tags.push_back(is_tagged ? tree.text(node - 1) : "");
        builder.add_word(tree.text(node));
      },
      [&](int32_t node) {
        if (ends_chain(node)) builder.close();
      });
  if (tree.size() == 1) tags.push_back("");  // For the empty word that a `Forest` adds.
  return builder.finish();
}

/// Returns how many there are.
template <class Visit>
int32_t for_each_label(std::string_view chain, Visit visit) {
  int32_t count = 0;
  for (; !chain.empty(); ++count) {
    const size_t end = std::min(chain.find(chain_mark, 1), chain.size());
    visit(chain.substr(1, end - 1));
    chain.remove_prefix(end);
  }
  return count;
}

}  // namespace

Tree plain_tree(const Tree& tree) {
  return normalize(unbinarize(tree));
}

bool is_wrapper(std::string_view label) {
  return label.empty() || label == "TOP" || label == "ROOT" || label == "VROOT" || label == "S1";
}

Vocabulary labels_in(const Vocabulary& chains) {
  Vocabulary labels;
  for (int32_t chain = 0; chain < chains.size(); ++chain) {
    for_each_label(chains[chain], [&](std::string_view label) { labels.add(label); });
  }
  return labels;
}

Treebank::Treebank(View<const Tree> trees) {
  for (const Tree& given : trees) {
    const Tree tree = plain_tree(given);
    const bool is_wrapped = is_wrapper(tree.text(0));
    if (is_wrapped && wrapper.empty()) wrapper = tree.text(0);
    phrases.add(collapse_chains(tree, is_wrapped, tags), /*with_labels=*/true);
  }
}

Tree restore_tree(const LabeledBinaryTree& tree, const TreeNames& names, const Sentences& words,
                  int32_t text) {
  constexpr int32_t closing = -1;
  const int32_t leaves = tree.shape.leaves, root = tree.shape.nodes() - 1;
  const int64_t first_word = words.tokens_of(text).begin;
  const bool is_empty = leaves == 1 && words.token(first_word).empty();
  const bool is_one_tag = leaves == 1 && !names.tags[tree.tags[0]].empty();
  const bool has_root = tree.chains[root] != 0 || is_one_tag;

  TreeBuilder builder;
  std::vector<int32_t> pending;
  if (is_empty || !has_root || !names.wrapper.empty()) {
    builder.open(names.wrapper);
    pending.push_back(closing);
  }
  if (!is_empty) pending.push_back(root);
  while (!pending.empty()) {
    const int32_t node = pending.back();
    pending.pop_back();
    if (node == closing) {
      builder.close();
      continue;
    }
    const int32_t opened = for_each_label(names.chains[tree.chains[node]],
                                          [&](std::string_view label) { builder.open(label); });
    pending.insert(pending.end(), opened, closing);
    if (node >= leaves) {
      const Merge& merge = tree.shape.merges[node - leaves];
      pending.insert(pending.end(), {merge.right, merge.left});
      continue;
    }
    if (const std::string_view tag = names.tags[tree.tags[node]]; !tag.empty()) {
      builder.open(tag);
      pending.push_back(closing);
    }
    builder.add_word(words.token(first_word + node));
  }
  return builder.finish();
}

}  // namespace deepnlp::core
