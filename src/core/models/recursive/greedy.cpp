#include "models/recursive/search.h"

namespace deepnlp::core {
namespace {

constexpr int32_t none = -1;

/// A node that has no parent yet, in a list of its text's from left to right.
struct Phrase {
  int32_t row;
  int32_t begin, end;
  int32_t previous, next;
  bool merged = false;
};

/// One text's search. Its heap keeps candidates that a merge has spoiled, and skips them later.
struct Search {
  Phrase* phrases;
  Candidate* heap;
  Merge* merges;
  int32_t leaves;
  int32_t heap_size = 0, merged = 0;

  bool done() const { return merged + 1 == leaves; }
  int32_t latest() const { return leaves + merged - 1; }

  Proposal merge_best() {
    Candidate best;
    do {
      std::pop_heap(heap, heap + heap_size);
      best = heap[--heap_size];
    } while (phrases[best.merge.left].merged || phrases[best.merge.right].merged);

    Phrase &left = phrases[best.merge.left], &right = phrases[best.merge.right];
    left.merged = right.merged = true;
    merges[merged++] = best.merge;
    phrases[latest()] = {none, left.begin, right.end, left.previous, right.next};
    if (left.previous != none) phrases[left.previous].next = latest();
    if (right.next != none) phrases[right.next].previous = latest();
    return best.proposal;
  }
};

/// A round makes one merge in each text, and scores their new pairs at once.
class GreedySearch {
 public:
  GreedySearch(Tape& tape, MergeScorer& scorer, size_t words)
      : tape_(tape),
        scorer_(scorer),
        proposals_(tape.host_array<Proposal>(words)),
        origins_(tape.host_array<Origin>(words)) {}

  void run(View<BinaryTree> trees) {
    const View<Search> all = tape_.host_array<Search>(trees.size());
    const View<Search*> active = tape_.host_array<Search*>(trees.size());
    Search** end = active.begin();
    for (size_t i = 0, first_row = 0; i < trees.size(); first_row += trees[i++].leaves) {
      if (trees[i].merges) continue;
      start(all[i], trees[i].leaves, static_cast<int32_t>(first_row), static_cast<int32_t>(i));
      trees[i].merges = all[i].merges;
      if (!all[i].done()) *end++ = &all[i];
    }
    const View<Proposal> chosen = tape_.host_array<Proposal>(trees.size());
    while (proposed_ > 0) {
      score_proposals();
      advance({active.begin(), static_cast<size_t>(end - active.begin())}, chosen);
      end = std::remove_if(active.begin(), end, [](Search* search) { return search->done(); });
    }
  }

 private:
  struct Origin {
    Search* search;
    Merge merge;
  };

  void start(Search& search, int32_t leaves, int32_t first_row, int32_t text) {
    search = {tape_.host_array<Phrase>(2 * leaves).data(),
              tape_.host_array<Candidate>(3 * leaves).data(),
              tape_.host_array<Merge>(leaves).data(), leaves};
    for (int32_t leaf = 0; leaf < leaves; ++leaf) {
      const int32_t row = first_row + leaf, next = leaf + 1 < leaves ? leaf + 1 : none;
      search.phrases[leaf] = {row, row + text, row + text + 1, leaf - 1, next};
      if (leaf > 0) propose(search, {leaf - 1, leaf});
    }
  }

  void propose(Search& search, Merge merge) {
    const Phrase &left = search.phrases[merge.left], &right = search.phrases[merge.right];
    proposals_[proposed_] = {{left.row, right.row}, left.begin, left.end, right.end};
    origins_[proposed_++] = {&search, merge};
  }

  void advance(View<Search*> searches, View<Proposal> chosen) {
    for (size_t i = 0; i < searches.size(); ++i) {
      chosen[i] = searches[i]->merge_best();
    }
    scorer_.keep(chosen.slice(0, searches.size()));
    for (size_t i = 0; i < searches.size(); ++i) {
      Search& search = *searches[i];
      Phrase& phrase = search.phrases[search.latest()];
      phrase.row = chosen[i].row;
      if (phrase.previous != none) propose(search, {phrase.previous, search.latest()});
      if (phrase.next != none) propose(search, {search.latest(), phrase.next});
    }
  }

  void score_proposals() {
    scorer_.score(proposals_.slice(0, proposed_));
    for (size_t i = 0; i < proposed_; ++i) {
      Search& search = *origins_[i].search;
      search.heap[search.heap_size++] = {proposals_[i], origins_[i].merge, age_++};
      std::push_heap(search.heap, search.heap + search.heap_size);
    }
    proposed_ = 0;
  }

  Tape& tape_;
  MergeScorer& scorer_;
  View<Proposal> proposals_;
  View<Origin> origins_;
  size_t proposed_ = 0;
  int32_t age_ = 0;
};

}  // namespace

void search_greedily(Tape& tape, MergeScorer& scorer, View<BinaryTree> trees) {
  size_t words = 0;
  for (const BinaryTree& tree : trees) {
    words += tree.merges ? 0 : tree.leaves;
  }
  if (words > 0) GreedySearch(tape, scorer, words).run(trees);
}

}  // namespace deepnlp::core
