#include "models/recursive/forest.h"

#include <algorithm>

namespace deepnlp::core {

View<const int32_t> Forest::add(const Tree& tree) {
  node_of_.assign(tree.size(), -1);
  int32_t next = 0;
  for (int32_t node = 0; node < tree.size(); ++node) {
    if (!tree.is_word(node)) continue;
    words_.add_token(tree.text(node));
    node_of_[node] = next++;
  }
  if (next == 0) node_of_[0] = 0;

  // Children come after their parents, so backwards is bottom-up.
  for (int32_t node = tree.size() - 1; node >= 0; --node) {
    children_.clear();
    for (int32_t child = node + 1; child < tree.end(node); child = tree.end(child)) {
      if (node_of_[child] >= 0) children_.push_back(node_of_[child]);
    }
    for (; children_.size() > 1; children_.back() = next++) {
      merges_.push_back({children_.end()[-2], children_.back()});
      children_.pop_back();
    }
    if (!children_.empty()) node_of_[node] = children_[0];
  }
  end_text(true);
  return node_of_;
}

void Forest::add(const Sentences& sentences, int32_t sentence) {
  if (sentences.extra_columns > 0) reject("this model takes words without feature columns");
  const Range tokens = sentences.tokens_of(sentence);
  for (int64_t t = tokens.begin; t < tokens.end; ++t) {
    words_.add_token(sentences.token(t));
  }
  end_text(false);
}

void Forest::add(Tokenizer tokenizer, std::string_view text) {
  tokenize(tokenizer, text, tokens_);
  for (const TokenSpan& token : tokens_) {
    words_.add_token(text.substr(token.begin, token.end - token.begin));
  }
  end_text(false);
}

void Forest::set_tree(int32_t index, const Tree& tree) {
  Forest alone;
  alone.add(tree);
  std::copy(alone.merges_.begin(), alone.merges_.end(), merges_.begin() + first_merge(index));
  has_tree_[index] = true;
}

void Forest::end_text(bool has_tree) {
  if (words_.token_count() == words_.offsets().back()) words_.add_token("");
  words_.end_sentence();
  merges_.resize(first_merge(size()));
  has_tree_.push_back(has_tree);
}

void Forest::clear() {
  words_.clear();
  merges_.clear();
  has_tree_.clear();
}

BinaryTree Forest::binary_tree(int32_t index) const {
  static constexpr Merge none = {};
  const Range tokens = words_.tokens_of(index);
  const auto leaves = static_cast<int32_t>(tokens.end - tokens.begin);
  if (!has_tree_[index]) return {leaves, nullptr};
  return {leaves, leaves > 1 ? &merges_[first_merge(index)] : &none};
}

uint64_t Forest::fingerprint(uint64_t seed) const {
  return words_.fingerprint(checksum(as_bytes(merges_), seed));
}

void find_word_ranges(const BinaryTree& tree, Range* ranges) {
  for (int32_t leaf = 0; leaf < tree.leaves; ++leaf) {
    ranges[leaf] = {leaf, leaf + 1};
  }
  for (int32_t k = 0; k + 1 < tree.leaves; ++k) {
    ranges[tree.leaves + k] = {ranges[tree.merges[k].left].begin, ranges[tree.merges[k].right].end};
  }
}

Tree to_tree(const Forest& forest, int32_t index, const Merge* merges,
             std::vector<int32_t>& node_of) {
  constexpr int32_t closing = -1;
  const Range words = forest.words().tokens_of(index);
  const auto leaves = static_cast<int32_t>(words.end - words.begin);
  TreeBuilder builder;
  node_of.clear();
  for (std::vector<int32_t> pending = {2 * leaves - 2}; !pending.empty();) {
    const int32_t node = pending.back();
    pending.pop_back();
    if (node == closing) {
      builder.close();
      continue;
    }
    builder.open("");
    node_of.push_back(node);
    pending.push_back(closing);
    if (node >= leaves) {
      pending.insert(pending.end(), {merges[node - leaves].right, merges[node - leaves].left});
    } else if (const std::string_view word = forest.words().token(words.begin + node);
               !word.empty()) {
      builder.add_word(word);
      node_of.push_back(node);
    }
  }
  return builder.finish();
}

}  // namespace deepnlp::core
