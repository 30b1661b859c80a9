// The searches for trees, against enumerating every tree.
#include <algorithm>
#include <functional>
#include <numeric>

#include "harness.h"
#include "models/recursive/search.h"

namespace deepnlp::testing {
namespace {

using namespace core;

/// A node's state is a hash of its whole subtree, so no two trees share their scores.
struct Node {
  uint64_t state;
  float total;
};

float noise(uint64_t state) {
  return static_cast<float>(RandomKey{state}.uniform(0)) - 0.3f;
}

/// How a merge over the words from `begin` up to `end` is scored.
using Rule = std::function<float(uint64_t state, int32_t begin, int32_t end)>;

float by_subtree(uint64_t state, int32_t, int32_t) {
  return noise(state);
}

float by_span(uint64_t, int32_t begin, int32_t end) {
  return std::max(0.0f, noise(100 * begin + end));
}

uint64_t merged(uint64_t left, uint64_t right) {
  return (left * 1000003 + right) * 998244353 + 7;
}

class RuleScorer final : public MergeScorer {
 public:
  RuleScorer(Rule rule, View<const BinaryTree> trees) : rule_(std::move(rule)) {
    for (const BinaryTree& tree : trees) {
      for (int32_t at = 0; at <= tree.leaves; ++at) {
        if (at < tree.leaves) states_.push_back(at);
        places_.push_back(at);
      }
    }
  }

  void score(View<Proposal> proposals) override {
    for (Proposal& merge : proposals) {
      merge.score = rule_(state_of(merge), places_[merge.begin], places_[merge.end]);
    }
  }

  void keep(View<Proposal> chosen) override {
    for (Proposal& merge : chosen) {
      merge.row = static_cast<int32_t>(states_.size());
      states_.push_back(state_of(merge));
    }
  }

 private:
  uint64_t state_of(const Proposal& merge) const {
    return merged(states_[merge.rows.left], states_[merge.rows.right]);
  }

  Rule rule_;
  std::vector<uint64_t> states_;
  std::vector<int32_t> places_;  ///< Of each boundary, in its text.
};

std::vector<Node> every_tree(const Rule& rule, int32_t begin, int32_t end) {
  if (end - begin == 1) return {{static_cast<uint64_t>(begin), 0}};
  std::vector<Node> trees;
  for (int32_t middle = begin + 1; middle < end; ++middle) {
    for (const Node& left : every_tree(rule, begin, middle)) {
      for (const Node& right : every_tree(rule, middle, end)) {
        const uint64_t state = merged(left.state, right.state);
        trees.push_back({state, left.total + right.total + rule(state, begin, end)});
      }
    }
  }
  return trees;
}

float best_total(const Rule& rule, int32_t words) {
  float best = -1e9;
  for (const Node& tree : every_tree(rule, 0, words)) {
    best = std::max(best, tree.total);
  }
  return best;
}

float total_of(const Rule& rule, const BinaryTree& tree) {
  std::vector<Range> spans(tree.nodes());
  find_word_ranges(tree, spans.data());
  std::vector<uint64_t> states;
  float total = 0;
  for (int32_t node = 0; node < tree.nodes(); ++node) {
    if (node < tree.leaves) {
      states.push_back(node);
      continue;
    }
    const auto [left, right] = tree.merges[node - tree.leaves];
    CHECK(spans[left].end == spans[right].begin, "the children of node ", node, " are apart");
    states.push_back(merged(states[left], states[right]));
    total += rule(states.back(), spans[node].begin, spans[node].end);
  }
  CHECK(spans.back().begin == 0 && spans.back().end == tree.leaves, "the root misses words");
  return total;
}

/// How far the trees that a search finds for one batch fall short of the best ones, in all.
template <class Search>
double shortfall(const Rule& rule, Search search) {
  const auto backend = make_backend(Device::cpu, 1);
  Tape tape(*backend);
  std::vector<BinaryTree> trees;
  for (const int32_t words : {5, 1, 7, 2, 6, 3, 4}) {
    trees.push_back({words, nullptr});
  }
  RuleScorer scorer(rule, trees);
  search(tape, scorer, View<BinaryTree>(trees));
  double sum = 0;
  for (const BinaryTree& tree : trees) {
    sum += best_total(rule, tree.leaves) - total_of(rule, tree);
  }
  return sum;
}

auto with_beam(int32_t beam) {
  return [=](Tape& tape, MergeScorer& scorer, View<BinaryTree> trees) {
    search_with_beam(tape, scorer, beam, 7, trees);
  };
}

TEST(a_beam_that_holds_every_subtree_finds_the_best_tree) {
  // Six words have 42 trees.
  CHECK_NEAR(shortfall(by_subtree, with_beam(42)), 0, 1e-5);
  const double lost = shortfall(by_subtree, with_beam(1));
  CHECK(lost > 1e-3, "a narrow beam should not be exact here, but it lost ", lost);
}

TEST(cky_and_the_narrowest_beam_are_exact_for_scores_of_spans) {
  const auto cky = [](Tape& tape, MergeScorer& scorer, View<BinaryTree> trees) {
    search_spans(tape, scorer, 7, trees);
  };
  CHECK_NEAR(shortfall(by_span, cky), 0, 1e-5);
  CHECK_NEAR(shortfall(by_span, with_beam(1)), 0, 1e-5);
}

TEST(the_greedy_search_takes_over_what_is_too_long_for_the_chart) {
  const auto mixed = [](Tape& tape, MergeScorer& scorer, View<BinaryTree> trees) {
    search_with_beam(tape, scorer, 42, 4, trees);
    for (const BinaryTree& tree : trees) {
      CHECK((tree.merges != nullptr) == (tree.leaves <= 4), tree.leaves, " words");
    }
    search_greedily(tape, scorer, trees);
  };
  const double lost = shortfall(by_subtree, mixed);
  CHECK(lost > 0.1 && lost <= shortfall(by_subtree, search_greedily) + 1e-5, lost);
}

/// Scores a merge by its whole subtree, and so needs no boundaries.
class SubtreeScorer final : public MergeScorer {
 public:
  explicit SubtreeScorer(int32_t leaves) : states_(leaves) {
    std::iota(states_.begin(), states_.end(), 0);
  }

  void score(View<Proposal> proposals) override {
    for (Proposal& merge : proposals) {
      merge.score = noise(state_of(merge));
    }
  }

  void keep(View<Proposal> chosen) override {
    for (Proposal& merge : chosen) {
      merge.row = static_cast<int32_t>(states_.size());
      states_.push_back(state_of(merge));
    }
  }

 private:
  uint64_t state_of(const Proposal& merge) const {
    return merged(states_[merge.rows.left], states_[merge.rows.right]);
  }

  std::vector<uint64_t> states_;
};

TEST(a_chain_graph_is_merged_as_a_sentence_is) {
  const auto backend = make_backend(Device::cpu, 1);
  Tape tape(*backend);
  std::vector<Merge> chain;
  for (int32_t leaf = 1; leaf < 30; ++leaf) {
    chain.push_back({leaf - 1, leaf});
  }
  std::vector<BinaryTree> sentences = {{30, nullptr}, {1, nullptr}, {7, nullptr}},
                          graphs = sentences;
  const std::vector<View<const Merge>> edges = {chain, {}, {chain.data(), 6}};
  SubtreeScorer first(38), second(38);
  search_greedily(tape, first, sentences);
  search_graphs(tape, second, edges, graphs);
  for (size_t i = 0; i < graphs.size(); ++i) {
    for (int32_t k = 0; k + 1 < graphs[i].leaves; ++k) {
      const Merge &found = graphs[i].merges[k], &wanted = sentences[i].merges[k];
      CHECK(found.left == wanted.left && found.right == wanted.right, "merge ", k, " of ", i);
    }
  }
}

}  // namespace
}  // namespace deepnlp::testing
