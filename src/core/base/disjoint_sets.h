#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace deepnlp::core {

/// Union-find. Each number starts in a set of its own.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The member that stands for the set.
  int32_t find(int32_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }

  /// What stood for `host`'s set then stands for both.
  void add_to(int32_t host, int32_t guest) { parents_[find(guest)] = find(host); }

 private:
  std::vector<int32_t> parents_;
};

}  // namespace deepnlp::core
