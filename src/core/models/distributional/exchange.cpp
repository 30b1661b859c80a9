#include "models/distributional/class_bigrams.h"
#include "models/distributional/clusters.h"

namespace deepnlp::core {
namespace {

class Exchange {
 public:
  explicit Exchange(int32_t count)
      : count_(count), bigrams_(count), firsts_(count), lasts_(count), gains_(count) {}

  /// Adds a word's bigrams to a class, or with the sign -1 takes them out.
  void move(const WordLinks& word, int32_t k, int64_t sign) {
    for (int32_t c = 0; c < count_; ++c) {
      if (word.to[c] > 0) bigrams_.add(k, c, sign * word.to[c]);
      if (word.from[c] > 0) bigrams_.add(c, k, sign * word.from[c]);
    }
    bigrams_.add(k, k, sign * word.self);
    firsts_[k] += sign * word.as_first;
    lasts_[k] += sign * word.as_last;
  }

  /// For a word that has been taken out. It leaves `home` only for a real gain.
  int32_t best_class(const WordLinks& word, int32_t home) {
    for (int32_t k = 0; k < count_; ++k) {
      // The loop below treats n(k, k) as two cells, so this puts the one cell in their place.
      const int64_t own = bigrams_.row(k)[k], to = word.to[k], from = word.from[k];
      gains_[k] = rise(own, to + from + word.self) - rise(own, to) - rise(own, from) -
                  rise(firsts_[k], word.as_first) - rise(lasts_[k], word.as_last);
    }
    for (int32_t c = 0; c < count_; ++c) {
      add_rises(bigrams_.column(c), word.to[c]);
      add_rises(bigrams_.row(c), word.from[c]);
    }
    const auto best = std::max_element(gains_.begin(), gains_.end());
    return *best > gains_[home] + 1e-5 ? static_cast<int32_t>(best - gains_.begin()) : home;
  }

 private:
  double rise(int64_t n, int64_t more) const { return f_(n + more) - f_(n); }

  void add_rises(const int64_t* cells, int64_t more) {
    for (int32_t k = 0; k < count_ && more > 0; ++k) {
      gains_[k] += rise(cells[k], more);
    }
  }

  int32_t count_;
  NLogN f_;
  ClassBigrams bigrams_;
  std::vector<int64_t> firsts_, lasts_;
  std::vector<double> gains_;
};

}  // namespace

std::vector<int32_t> exchange_clusters(const ClusterTask& task, int64_t epochs) {
  const WordBigrams bigrams(task.corpus, task.words, task.monitor);
  std::vector<int32_t> classes(task.words.size(), -1);
  Exchange exchange(task.count);
  WordLinks links;
  for (int32_t word = WordCounts::first_word; word < task.words.size(); ++word) {
    bigrams.find_links(word, classes, task.count, links);
    classes[word] = (word - WordCounts::first_word) % task.count;
    exchange.move(links, classes[word], 1);
  }
  for (int64_t epoch = 0, moved = 1; epoch < epochs && moved > 0; ++epoch) {
    moved = 0;
    for (int32_t word = WordCounts::first_word; word < task.words.size(); ++word) {
      const int32_t home = classes[word];
      bigrams.find_links(word, classes, task.count, links);
      exchange.move(links, home, -1);
      classes[word] = exchange.best_class(links, home);
      exchange.move(links, classes[word], 1);
      moved += classes[word] != home;
      task.monitor.advance(epoch + static_cast<double>(word) / task.words.size(), epochs);
    }
  }
  return classes;
}

}  // namespace deepnlp::core
