// What Brown's and the exchange algorithm share. With n(a, b) bigrams from class a to class b, N in
// all, and f(n) = n ln n, the mutual information of adjacent classes is
//   (sum f(n(a, b)) - sum f(n(a, .)) - sum f(n(., b))) / N + ln N.
#pragma once

#include <cmath>

#include "models/distributional/neighbor_counts.h"

namespace deepnlp::core {

/// f, from a table for the usual counts.
class NLogN {
 public:
  NLogN() : table_(1 << 16) {
    for (size_t n = 1; n < table_.size(); ++n) {
      table_[n] = compute(n);
    }
  }

  double operator()(uint64_t n) const { return n < table_.size() ? table_[n] : compute(n); }

 private:
  static double compute(double n) { return n * std::log(n); }

  std::vector<double> table_;
};

/// One word's bigrams by the class of the other word.
struct WordLinks {
  std::vector<int64_t> to, from;
  int64_t self = 0;                   ///< These are in neither list.
  int64_t as_first = 0, as_last = 0;  ///< All its bigrams, whether or not the other has a class.
};

class WordBigrams {
 public:
  WordBigrams(const Corpus& corpus, const WordCounts& words, Monitor& monitor)
      : next_(count_neighbors(corpus, words, std::vector{1}, words.size(), false, monitor)),
        previous_(count_neighbors(corpus, words, std::vector{-1}, words.size(), false, monitor)) {}

  /// A negative class is none.
  void find_links(int32_t word, View<const int32_t> classes, size_t count, WordLinks& out) const {
    out.self = 0;
    const auto add_up = [&](const NeighborCounts& side, std::vector<int64_t>& sums) {
      int64_t total = 0;
      sums.assign(count, 0);
      for (const auto [other, bigrams] : side.row(word)) {
        total += bigrams;
        if (other == word) out.self = bigrams;
        if (other != word && classes[other] >= 0) sums[classes[other]] += bigrams;
      }
      return total;
    };
    out.as_first = add_up(next_, out.to);
    out.as_last = add_up(previous_, out.from);
  }

 private:
  NeighborCounts next_, previous_;
};

/// n(a, b), which can be read by row or by column.
class ClassBigrams {
 public:
  explicit ClassBigrams(size_t classes) : size_(classes), rows_(size_ * size_), columns_(rows_) {}

  const int64_t* row(size_t a) const { return &rows_[a * size_]; }
  const int64_t* column(size_t b) const { return &columns_[b * size_]; }

  void add(size_t a, size_t b, int64_t count) {
    rows_[a * size_ + b] += count;
    columns_[b * size_ + a] += count;
  }

 private:
  size_t size_;
  std::vector<int64_t> rows_, columns_;
};

}  // namespace deepnlp::core
