// The words come in by frequency, each as a class of its own, and then the cheapest two classes
// merge (Liang 2005). Every pair's cost is kept up to date, at O(classes) for each count changed.
#include "models/distributional/class_bigrams.h"
#include "models/distributional/clusters.h"

namespace deepnlp::core {
namespace {

class Merger {
 public:
  Merger(int32_t slots, int32_t words)
      : slots_(slots),
        bigrams_(slots),
        classes_(slots),
        joint_(slots * slots),
        logs_(slots * slots),
        slot_of_(words, -1) {}

  const std::vector<int32_t>& slot_of() const { return slot_of_; }

  void insert(int32_t word, const WordLinks& links, int32_t slot) {
    for (int32_t c = 0; c < slots_; ++c) {
      add(slot, c, links.to[c]);
      add(c, slot, links.from[c]);
    }
    add(slot, slot, links.self);
    slot_of_[word] = slot;
    classes_[slot].words = {word};
    set_totals(slot, links.as_first, links.as_last);
  }

  /// Returns the slot that holds the two, and the one that is now free.
  std::pair<int32_t, int32_t> merge_cheapest() {
    auto [kept, freed] = cheapest();
    if (classes_[kept].as_first < classes_[freed].as_first) std::swap(kept, freed);
    for (int32_t c = 0; c < slots_; ++c) {
      const int64_t to = bigrams_.row(freed)[c];
      add(freed, c, -to);
      add(kept, c == freed ? kept : c, to);
      const int64_t from = bigrams_.row(c)[freed];
      add(c, freed, -from);
      add(c, kept, from);
    }
    Class &both = classes_[kept], &gone = classes_[freed];
    for (const int32_t word : gone.words) {
      slot_of_[both.words.emplace_back(word)] = kept;
    }
    set_totals(kept, both.as_first + gone.as_first, both.as_last + gone.as_last);
    gone = {};
    return {kept, freed};
  }

 private:
  struct Logs {
    double first = 0, last = 0;
  };

  struct Class {
    std::vector<int32_t> words;
    int64_t as_first = 0, as_last = 0;  ///< In all the text.
    int64_t row = 0, column = 0;        ///< Among the words that have come in.
    Logs logs;
  };

  static Logs logs_of(int64_t as_first, int64_t as_last) {
    return {std::log(std::max<double>(as_first, 1)), std::log(std::max<double>(as_last, 1))};
  }

  void set_totals(int32_t s, int64_t as_first, int64_t as_last) {
    classes_[s].as_first = as_first;
    classes_[s].as_last = as_last;
    classes_[s].logs = logs_of(as_first, as_last);
    for (int32_t t = 0; t < slots_; ++t) {
      logs_[s * slots_ + t] = logs_[t * slots_ + s] =
          logs_of(as_first + classes_[t].as_first, as_last + classes_[t].as_last);
    }
  }

  /// Notes that a cell, which merging would add to `others` more, grows from `old` by `more`.
  void note(double& joint, int64_t old, int64_t more, int64_t others, double alone) const {
    if (others > 0) joint += f_(old + more + others) - f_(old + others) - alone;
  }

  void add(int32_t a, int32_t b, int64_t more) {
    if (more == 0) return;
    const int64_t *row = bigrams_.row(a), *column = bigrams_.column(b), old = row[b];
    const double alone = f_(old + more) - f_(old);
    for (int32_t t = 0; t < slots_; ++t) {
      if (t == a) continue;
      if (a == b || t == b) {  // The four cells among a and t would become one.
        const int64_t block = row[a] + row[t] + bigrams_.row(t)[a] + bigrams_.row(t)[t];
        note(joint_[a * slots_ + t], old, more, block - old, alone);
      } else {
        note(joint_[a * slots_ + t], old, more, column[t], alone);
        note(joint_[b * slots_ + t], old, more, row[t], alone);
      }
    }
    bigrams_.add(a, b, more);
    classes_[a].row += more;
    classes_[b].column += more;
  }

  std::pair<int32_t, int32_t> cheapest() const {
    const auto marginal_term = [](int64_t row, int64_t column, Logs logs) {
      return static_cast<double>(row) * logs.first + static_cast<double>(column) * logs.last;
    };
    std::pair<int32_t, int32_t> best;
    double least = INFINITY;
    for (int32_t s = 0; s < slots_; ++s) {
      const Class& a = classes_[s];
      for (int32_t t = 0; t < s && !a.words.empty(); ++t) {
        const Class& b = classes_[t];
        const double cost =
            marginal_term(a.row + b.row, a.column + b.column, logs_[s * slots_ + t]) -
            marginal_term(a.row, a.column, a.logs) - marginal_term(b.row, b.column, b.logs) -
            joint_[s * slots_ + t] - joint_[t * slots_ + s];
        if (cost >= least || b.words.empty()) continue;
        least = cost;
        best = {t, s};
      }
    }
    return best;
  }

  int32_t slots_;
  NLogN f_;
  ClassBigrams bigrams_;
  std::vector<Class> classes_;
  std::vector<double> joint_;  ///< (s, t) plus (t, s) is what merging them adds to sum f(n(a, b)).
  std::vector<Logs> logs_;     ///< Of each two classes' totals together.
  std::vector<int32_t> slot_of_;
};

}  // namespace

std::vector<std::string> brown_clusters(const ClusterTask& task) {
  const WordBigrams bigrams(task.corpus, task.words, task.monitor);
  const int32_t slots = task.count + 1;
  Merger merger(slots, task.words.size());
  WordLinks links;
  int32_t free_slot = 0;
  for (int32_t word = WordCounts::first_word; word < task.words.size(); ++word) {
    bigrams.find_links(word, merger.slot_of(), slots, links);
    merger.insert(word, links, free_slot);
    const bool is_full = word - WordCounts::first_word >= task.count;
    free_slot = is_full ? merger.merge_cheapest().second : free_slot + 1;
    task.monitor.advance(static_cast<double>(word) / task.words.size(), 1);
  }

  // The remaining merges make the tree, from its leaves up.
  const std::vector<int32_t> leaves = merger.slot_of();
  std::vector<std::string> paths(slots);
  std::vector<std::vector<int32_t>> below;
  for (int32_t slot = 0; slot < slots; ++slot) {
    below.push_back({slot});
  }
  for (int32_t left = task.count; left > 1; --left) {
    const auto [kept, freed] = merger.merge_cheapest();
    for (const int32_t leaf : below[kept]) {
      paths[leaf].insert(0, 1, '0');
    }
    for (const int32_t leaf : below[freed]) {
      paths[below[kept].emplace_back(leaf)].insert(0, 1, '1');
    }
    task.monitor.poll();
  }
  std::vector<std::string> by_word(leaves.size());
  for (size_t word = WordCounts::first_word; word < leaves.size(); ++word) {
    by_word[word] = paths[leaves[word]];
  }
  return by_word;
}

}  // namespace deepnlp::core
