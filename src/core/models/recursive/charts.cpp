// The two searches that fill a table of spans, in cubic time.
#include <limits>

#include "models/recursive/search.h"

namespace deepnlp::core {
namespace {

/// Few enough that their vectors stay in cache.
size_t proposals_together(const Tape& tape) {
  return 192 * tape.backend().block_scale();
}

/// Where one text's chart lies among those of a batch. A chart has a cell for each span.
struct Chart {
  BinaryTree* tree;
  int32_t words, first_row, first_boundary;
  int64_t first_cell;  ///< Among the spans of all the texts.

  /// By length and then by start, for the words from `begin` up to `end`.
  int64_t cell(int64_t begin, int64_t end) const {
    const int64_t shorter = end - begin - 1;
    return first_cell + shorter * words - shorter * (shorter - 1) / 2 + begin;
  }
};

struct Charts {
  Charts(Tape& tape, View<BinaryTree> trees, int32_t most_words)
      : texts(tape.host_array<Chart>(trees.size())) {
    size_t count = 0;
    for (int32_t i = 0, row = 0; i < static_cast<int32_t>(trees.size()); row += trees[i++].leaves) {
      const int32_t words = trees[i].leaves;
      if (trees[i].merges || words > most_words) continue;
      texts[count++] = {&trees[i], words, row, row + i, cells};
      cells += int64_t{words} * (words + 1) / 2;
      longest = std::max(longest, words);
      all_words += words;
    }
    texts = texts.slice(0, count);
  }

  View<Chart> texts;
  int64_t cells = 0;
  int32_t longest = 0, all_words = 0;
};

/// One of a span's trees.
struct Subtree {
  int32_t begin, end, rank;
};

/// Follows `split(subtree)`, which gives the two children, down from the best tree of all.
template <class Split>
void write_merges(Tape& tape, const Chart& text, Split split) {
  const View<Merge> merges = tape.host_array<Merge>(text.words);
  const View<Subtree> made = tape.host_array<Subtree>(text.words);
  int32_t lowest = text.words - 1;
  const auto node_of = [&](const Subtree& subtree) {
    if (subtree.end - subtree.begin == 1) return subtree.begin;
    made[--lowest] = subtree;
    return text.words + lowest;
  };
  node_of({0, text.words, 0});
  for (int32_t k = text.words - 2; k >= 0; --k) {
    const auto [left, right] = split(made[k]);
    merges[k] = {node_of(left), node_of(right)};
  }
  text.tree->merges = merges.data();
}

class BeamSearch {
 public:
  BeamSearch(Tape& tape, MergeScorer& scorer, const Charts& charts, int32_t beam)
      : tape_(tape),
        scorer_(scorer),
        charts_(charts),
        beam_(beam),
        entries_(tape.host_array<Entry>(charts.cells * beam)),
        sizes_(tape.host_array<int32_t>(charts.cells)),
        proposals_(tape.host_array<Proposal>(proposals_together(tape))),
        waiting_(tape.host_array<Waiting>(proposals_.size())),
        chosen_(tape.host_array<Proposal>(size_t{1} * charts.all_words * beam)) {
    std::fill(sizes_.begin(), sizes_.end(), 0);
  }

  void run() {
    for_each_span(1, [&](const Chart& text, int32_t begin, int32_t end) {
      insert(text.cell(begin, end), {0, text.first_row + begin, 0, 0, 0});
    });
    for (int32_t length = 2; length <= charts_.longest; ++length) {
      for_each_span(length, [&](const Chart& text, int32_t begin, int32_t end) {
        for (int32_t middle = begin + 1; middle < end; ++middle) {
          propose(text, begin, middle, end);
        }
      });
      score_waiting();
      keep_survivors(length);
    }
    for (const Chart& text : charts_.texts) {
      write_merges(tape_, text, [&](const Subtree& at) {
        const Entry& entry = trees_of(text.cell(at.begin, at.end))[at.rank];
        return std::pair(Subtree{at.begin, entry.middle, entry.left_rank},
                         Subtree{entry.middle, at.end, entry.right_rank});
      });
    }
  }

 private:
  struct Entry {
    float total;
    int32_t row;
    int32_t middle;
    uint16_t left_rank, right_rank;
  };

  struct Waiting {
    int64_t cell;
    Entry entry;  ///< With its children's total.
  };

  /// From the best down.
  View<Entry> trees_of(int64_t cell) const { return entries_.slice(cell * beam_, sizes_[cell]); }

  template <class Visit>
  void for_each_span(int32_t length, Visit visit) const {
    for (const Chart& text : charts_.texts) {
      for (int32_t begin = 0; begin + length <= text.words; ++begin) {
        visit(text, begin, begin + length);
      }
    }
  }

  static Proposal proposal(const Chart& text, Merge rows, int32_t begin, int32_t middle,
                           int32_t end) {
    const int32_t first = text.first_boundary;
    return {rows, first + begin, first + middle, first + end};
  }

  void propose(const Chart& text, int32_t begin, int32_t middle, int32_t end) {
    const View<Entry> left = trees_of(text.cell(begin, middle));
    const View<Entry> right = trees_of(text.cell(middle, end));
    for (uint16_t a = 0; a < left.size(); ++a) {
      for (uint16_t b = 0; b < right.size() && (a + 1) * (b + 1) <= beam_; ++b) {
        proposals_[proposed_] = proposal(text, {left[a].row, right[b].row}, begin, middle, end);
        waiting_[proposed_] = {text.cell(begin, end),
                               {left[a].total + right[b].total, 0, middle, a, b}};
        if (++proposed_ == proposals_.size()) score_waiting();
      }
    }
  }

  void score_waiting() {
    if (proposed_ > 0) scorer_.score(proposals_.slice(0, proposed_));
    for (size_t i = 0; i < proposed_; ++i) {
      waiting_[i].entry.total += proposals_[i].score;
      insert(waiting_[i].cell, waiting_[i].entry);
    }
    proposed_ = 0;
  }

  void insert(int64_t cell, const Entry& entry) {
    Entry* own = &entries_[cell * beam_];
    int32_t place = sizes_[cell];
    for (; place > 0 && entry.total > own[place - 1].total; --place) {
      if (place < beam_) own[place] = own[place - 1];
    }
    if (place < beam_) own[place] = entry;
    sizes_[cell] = std::min(sizes_[cell] + 1, beam_);
  }

  void keep_survivors(int32_t length) {
    size_t count = 0;
    for_each_span(length, [&](const Chart& text, int32_t begin, int32_t end) {
      for (const Entry& entry : trees_of(text.cell(begin, end))) {
        const Merge rows = {trees_of(text.cell(begin, entry.middle))[entry.left_rank].row,
                            trees_of(text.cell(entry.middle, end))[entry.right_rank].row};
        chosen_[count++] = proposal(text, rows, begin, entry.middle, end);
      }
    });
    scorer_.keep(chosen_.slice(0, count));
    const Proposal* kept = chosen_.data();
    for_each_span(length, [&](const Chart& text, int32_t begin, int32_t end) {
      for (Entry& entry : trees_of(text.cell(begin, end))) {
        entry.row = kept++->row;
      }
    });
  }

  Tape& tape_;
  MergeScorer& scorer_;
  const Charts& charts_;
  int32_t beam_;
  View<Entry> entries_;
  View<int32_t> sizes_;
  View<Proposal> proposals_;
  View<Waiting> waiting_;
  View<Proposal> chosen_;
  size_t proposed_ = 0;
};

/// By cell. Those of single words, which every tree has, are 0.
View<float> score_spans(Tape& tape, MergeScorer& scorer, const Charts& charts) {
  const View<float> scores = tape.host_array<float>(charts.cells);
  const View<Proposal> proposals = tape.host_array<Proposal>(proposals_together(tape));
  const View<int64_t> cells = tape.host_array<int64_t>(proposals.size());
  size_t count = 0;
  const auto flush = [&] {
    scorer.score(proposals.slice(0, count));
    for (size_t i = 0; i < count; ++i) {
      scores[cells[i]] = std::max(0.0f, proposals[i].score);
    }
    count = 0;
  };
  for (const Chart& text : charts.texts) {
    std::fill_n(&scores[text.first_cell], text.words, 0.0f);
    for (int32_t begin = 0; begin < text.words; ++begin) {
      for (int32_t end = begin + 2; end <= text.words; ++end) {
        proposals[count] = {{}, text.first_boundary + begin, 0, text.first_boundary + end};
        cells[count] = text.cell(begin, end);
        if (++count == proposals.size()) flush();
      }
    }
  }
  if (count > 0) flush();
  return scores;
}

}  // namespace

void search_with_beam(Tape& tape, MergeScorer& scorer, int32_t beam, int32_t longest,
                      View<BinaryTree> trees) {
  const Charts charts(tape, trees, longest);
  BeamSearch(tape, scorer, charts, beam).run();
}

void search_spans(Tape& tape, MergeScorer& scorer, int32_t longest, View<BinaryTree> trees) {
  const Charts charts(tape, trees, longest);
  const View<float> scores = score_spans(tape, scorer, charts);

  // best[i][j] and best[j][i] both hold the span's, so that both parts are read along a row.
  const int64_t width = charts.longest + 1;
  const View<float> best = tape.host_array<float>(width * width);
  const auto best_split = [&](int32_t begin, int32_t end) {
    const float *left = &best[begin * width], *right = &best[end * width];
    int32_t middle = begin + 1;
    float top = -std::numeric_limits<float>::infinity();
    for (int32_t at = middle; at < end; ++at) {
      const float total = left[at] + right[at];
      middle = total > top ? at : middle;
      top = std::max(top, total);
    }
    return middle;
  };
  for (const Chart& text : charts.texts) {
    for (int32_t length = 1; length <= text.words; ++length) {
      for (int32_t begin = 0, end = length; end <= text.words; ++begin, ++end) {
        float total = scores[text.cell(begin, end)];
        if (length > 1) {
          const int32_t middle = best_split(begin, end);
          total += best[begin * width + middle] + best[end * width + middle];
        }
        best[begin * width + end] = best[end * width + begin] = total;
      }
    }
    write_merges(tape, text, [&](const Subtree& at) {
      const int32_t middle = best_split(at.begin, at.end);
      return std::pair(Subtree{at.begin, middle, 0}, Subtree{middle, at.end, 0});
    });
  }
}

}  // namespace deepnlp::core
