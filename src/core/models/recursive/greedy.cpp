#include "models/recursive/greedy.h"

namespace deepnlp::core {
namespace {

constexpr int32_t none = -1;

/// A node that has no parent yet, in a list of its text's from left to right.
struct Phrase {
  int32_t row, words;
  int32_t previous, next;
  bool merged = false;
};

struct Candidate {
  float error;
  Merge merge;
  int32_t row;  ///< Of the parent's vector.

  bool operator<(const Candidate& other) const {
    return error != other.error ? error > other.error : row > other.row;
  }
};

/// One text's search. Its heap keeps candidates that a merge has spoiled, and skips them later.
struct Search {
  Phrase* phrases;
  Candidate* heap;
  Merge* merges;
  int32_t leaves;
  int32_t heap_size = 0, merged = 0;

  bool done() const { return merged + 1 == leaves; }

  /// Returns the new node.
  int32_t merge_best() {
    Candidate best;
    do {
      std::pop_heap(heap, heap + heap_size);
      best = heap[--heap_size];
    } while (phrases[best.merge.left].merged || phrases[best.merge.right].merged);

    Phrase &left = phrases[best.merge.left], &right = phrases[best.merge.right];
    left.merged = right.merged = true;
    const int32_t node = leaves + merged;
    merges[merged++] = best.merge;
    phrases[node] = {best.row, left.words + right.words, left.previous, right.next};
    if (left.previous != none) phrases[left.previous].next = node;
    if (right.next != none) phrases[right.next].previous = node;
    return node;
  }
};

/// All texts advance together: a round makes one merge in each, and scores their new pairs at once.
class GreedySearch {
 public:
  GreedySearch(Tape& tape, const RecursiveAutoencoder& model, Tensor leaves)
      : tape_(tape),
        model_(model),
        vectors_(buffer(tape, 4 * leaves.rows(), leaves.cols())),
        rows_used_(static_cast<int32_t>(leaves.rows())),
        proposals_(tape.host_array<Proposal>(leaves.rows())) {
    write_rows(tape, vectors_, 0, leaves);
  }

  void run(View<Skeleton> trees) {
    const View<Search> all = tape_.host_array<Search>(trees.size());
    const View<Search*> active = tape_.host_array<Search*>(trees.size());
    Search** end = active.begin();
    for (size_t i = 0, first_row = 0; i < trees.size(); first_row += trees[i++].leaves) {
      if (trees[i].merges) continue;
      start(all[i], trees[i].leaves, static_cast<int32_t>(first_row));
      trees[i].merges = all[i].merges;
      if (!all[i].done()) *end++ = &all[i];
    }
    while (proposed_ > 0) {
      score_proposals();
      std::for_each(active.begin(), end, [&](Search* search) { advance(*search); });
      end = std::remove_if(active.begin(), end, [](Search* search) { return search->done(); });
    }
  }

 private:
  struct Proposal {
    Search* search;
    Merge merge;
  };

  void start(Search& search, int32_t leaves, int32_t first_row) {
    search = {tape_.host_array<Phrase>(2 * leaves).data(),
              tape_.host_array<Candidate>(3 * leaves).data(),
              tape_.host_array<Merge>(leaves).data(), leaves};
    for (int32_t leaf = 0; leaf < leaves; ++leaf) {
      search.phrases[leaf] = {first_row + leaf, 1, leaf - 1, leaf + 1 < leaves ? leaf + 1 : none};
      if (leaf > 0) proposals_[proposed_++] = {&search, {leaf - 1, leaf}};
    }
  }

  void advance(Search& search) {
    const int32_t node = search.merge_best();
    const Phrase& phrase = search.phrases[node];
    if (phrase.previous != none) proposals_[proposed_++] = {&search, {phrase.previous, node}};
    if (phrase.next != none) proposals_[proposed_++] = {&search, {node, phrase.next}};
  }

  void score_proposals() {
    const View<int32_t> rows = tape_.host_array<int32_t>(2 * proposed_);
    const View<int32_t> words = tape_.host_array<int32_t>(2 * proposed_);
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto& [search, merge] = proposals_[i / 2];
      const Phrase& phrase = search->phrases[i % 2 == 0 ? merge.left : merge.right];
      rows[i] = phrase.row;
      words[i] = phrase.words;
    }
    const Tensor children = gather(tape_, vectors_, rows, 2);
    const Tensor parents = model_.compose(tape_, children);
    write_rows(tape_, vectors_, rows_used_, parents);
    const View<float> errors = tape_.host_array<float>(proposed_);
    tape_.backend().download(model_.merge_errors(tape_, children, parents, words).value(),
                             errors.data());

    for (size_t i = 0; i < errors.size(); ++i) {
      Search& search = *proposals_[i].search;
      search.heap[search.heap_size++] = {errors[i], proposals_[i].merge, rows_used_++};
      std::push_heap(search.heap, search.heap + search.heap_size);
    }
    proposed_ = 0;
  }

  Tape& tape_;
  const RecursiveAutoencoder& model_;
  Tensor vectors_;  ///< The words, then every candidate: fewer than three for each word.
  int32_t rows_used_;
  View<Proposal> proposals_;
  size_t proposed_ = 0;
};

}  // namespace

void find_greedy_trees(Tape& tape, const RecursiveAutoencoder& model, Tensor leaves,
                       View<Skeleton> trees) {
  const auto is_given = [](const Skeleton& tree) { return tree.merges != nullptr; };
  if (std::all_of(trees.begin(), trees.end(), is_given)) return;
  tape.without_recording([&] { GreedySearch(tape, model, leaves).run(trees); });
}

}  // namespace deepnlp::core
