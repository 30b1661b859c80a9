#pragma once

#include "base/disjoint_sets.h"
#include "models/recursive/forest.h"

namespace deepnlp::core {

/// Judges merges. A region is a connected set of segments with one label. A merge is right if it
/// stays within a region, or joins two nodes that are made of whole regions.
class Regions {
 public:
  /// The leaves are numbered through a batch, and each later node gets the next row.
  Regions(View<const BinaryTree> trees, View<const View<const Merge>> edges,
          View<const int32_t> labels) {
    DisjointSets sets(labels.size());
    for (int32_t tree = 0, first = 0; tree < static_cast<int32_t>(trees.size()); ++tree) {
      for (const Merge& edge : edges[tree]) {
        const int32_t a = first + edge.left, b = first + edge.right;
        if (labels[a] == labels[b]) sets.add_to(a, b);
      }
      first += trees[tree].leaves;
    }
    region_sizes_.resize(labels.size());
    for (int32_t leaf = 0; leaf < static_cast<int32_t>(labels.size()); ++leaf) {
      nodes_.push_back({sets.find(leaf), 1});
      ++region_sizes_[nodes_.back().region];
    }
  }

  bool is_right(Merge rows) const { return parent_of(rows).region != wrong; }

  /// Of a merge's score: 1 within a region, -1 across regions, and 0 above a wrong merge.
  float wanted_sign(Merge rows) const {
    if (nodes_[rows.left].region == wrong || nodes_[rows.right].region == wrong) return 0;
    return parent_of(rows).region >= 0 ? 1 : -1;
  }

  void add(Merge rows) { nodes_.push_back(parent_of(rows)); }

 private:
  static constexpr int32_t several = -1, wrong = -2;

  struct Node {
    int32_t region, size;
  };

  bool is_whole(Node node) const {
    return node.region == several || (node.region >= 0 && node.size == region_sizes_[node.region]);
  }

  Node parent_of(Merge rows) const {
    const Node a = nodes_[rows.left], b = nodes_[rows.right];
    if (a.region == b.region) return {a.region, a.size + b.size};
    return {is_whole(a) && is_whole(b) ? several : wrong, a.size + b.size};
  }

  std::vector<Node> nodes_;
  std::vector<int32_t> region_sizes_;
};

}  // namespace deepnlp::core
