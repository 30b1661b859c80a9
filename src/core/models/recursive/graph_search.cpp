#include <queue>

#include "base/disjoint_sets.h"
#include "models/recursive/search.h"

namespace deepnlp::core {
namespace {

/// One graph's search. Its heap keeps candidates that a merge has spoiled, and skips them later.
class GraphMerger {
 public:
  GraphMerger(int32_t leaves, int32_t first_row, View<const Merge> edges, Merge* merges)
      : roots_(2 * leaves - 1), merges_(merges), remaining_(leaves - 1) {
    for (int32_t leaf = 0; leaf < leaves; ++leaf) {
      nodes_.push_back({first_row + leaf, leaf, {}});
    }
    for (const Merge& edge : edges) {
      nodes_[edge.left].neighbors.push_back(edge.right);
      nodes_[edge.right].neighbors.push_back(edge.left);
      unscored_.push_back(ordered(edge.left, edge.right));
    }
  }

  bool done() const { return remaining_ == 0; }

  /// Appends the pairs that have no score yet.
  void propose(std::vector<Proposal>& out) const {
    for (const Merge& pair : unscored_) {
      out.push_back(proposal_of(pair));
    }
  }

  /// Takes its own proposals back from `scored` on, and returns where they end.
  const Proposal* receive(const Proposal* scored) {
    for (const Merge& pair : unscored_) {
      heap_.push({*scored++, pair, age_++});
    }
    unscored_.clear();
    return scored;
  }

  Proposal merge_best() {
    while (!is_root(heap_.top().merge.left) || !is_root(heap_.top().merge.right)) {
      heap_.pop();
    }
    const Candidate& best = heap_.top();
    const auto parent = static_cast<int32_t>(nodes_.size());
    roots_.add_to(parent, best.merge.left);
    roots_.add_to(parent, best.merge.right);
    nodes_.push_back({0, nodes_[best.merge.left].first_leaf, neighbors_of(best.merge, parent)});
    for (const int32_t neighbor : nodes_.back().neighbors) {
      unscored_.push_back(ordered(parent, neighbor));
    }
    *merges_++ = best.merge;
    --remaining_;
    return best.proposal;
  }

  void set_latest_row(int32_t row) { nodes_.back().row = row; }

 private:
  struct Node {
    int32_t row, first_leaf;
    std::vector<int32_t> neighbors;  ///< Some may since have become parts of others.
  };

  bool is_root(int32_t node) { return roots_.find(node) == node; }

  Merge ordered(int32_t a, int32_t b) const {
    return nodes_[a].first_leaf < nodes_[b].first_leaf ? Merge{a, b} : Merge{b, a};
  }

  Proposal proposal_of(Merge pair) const {
    return {{nodes_[pair.left].row, nodes_[pair.right].row}, 0, 0, 0};
  }

  std::vector<int32_t> neighbors_of(Merge children, int32_t parent) {
    std::vector<int32_t> found;
    for (const int32_t child : {children.left, children.right}) {
      for (const int32_t neighbor : std::exchange(nodes_[child].neighbors, {})) {
        if (const int32_t root = roots_.find(neighbor); root != parent) found.push_back(root);
      }
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  std::vector<Node> nodes_;
  DisjointSets roots_;
  std::vector<Merge> unscored_;
  std::priority_queue<Candidate> heap_;
  Merge* merges_;
  int32_t remaining_, age_ = 0;
};

}  // namespace

void search_graphs(Tape& tape, MergeScorer& scorer, View<const View<const Merge>> edges,
                   View<BinaryTree> trees) {
  std::vector<GraphMerger> active;
  for (int32_t i = 0, first_row = 0; i < static_cast<int32_t>(trees.size()); ++i) {
    Merge* merges = tape.host_array<Merge>(trees[i].leaves).data();
    if (trees[i].leaves > 1) active.emplace_back(trees[i].leaves, first_row, edges[i], merges);
    trees[i].merges = merges;
    first_row += trees[i].leaves;
  }

  // A round makes one merge in each graph.
  std::vector<Proposal> proposals, chosen;
  while (!active.empty()) {
    proposals.clear();
    for (const GraphMerger& graph : active) {
      graph.propose(proposals);
    }
    scorer.score(proposals);

    chosen.clear();
    const Proposal* scored = proposals.data();
    for (GraphMerger& graph : active) {
      scored = graph.receive(scored);
      chosen.push_back(graph.merge_best());
    }
    scorer.keep(chosen);
    for (size_t i = 0; i < active.size(); ++i) {
      active[i].set_latest_row(chosen[i].row);
    }
    active.erase(std::remove_if(active.begin(), active.end(), std::mem_fn(&GraphMerger::done)),
                 active.end());
  }
}

}  // namespace deepnlp::core
