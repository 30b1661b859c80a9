#include "models/parsing/bracket_scores.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "models/parsing/treebank.h"

namespace deepnlp::core {
namespace {

struct Bracket {
  int32_t begin, end;
  std::string_view label;

  bool operator<(const Bracket& other) const {
    return std::tie(begin, end, label) < std::tie(other.begin, other.end, other.label);
  }
};

/// A tree as lists, which borrow its text.
struct Bracketing {
  explicit Bracketing(const Tree& given) : tree(plain_tree(given)) {
    const bool is_wrapped = is_wrapper(tree.text(0));
    const auto is_counted = [&](int32_t node) { return node > 0 || !is_wrapped; };
    std::vector<int32_t> begins;
    tree.walk([&](int32_t) { begins.push_back(static_cast<int32_t>(words.size())); },
              [&](int32_t node) {
                const bool has_tag =
                    !tree.is_word(node - 1) && is_tag(tree, node - 1) && is_counted(node - 1);
                words.push_back(tree.text(node));
                tags.push_back(has_tag ? tree.text(node - 1) : "");
              },
              [&](int32_t node) {
                const Bracket whole = {begins.back(), static_cast<int32_t>(words.size()),
                                       tree.text(node)};
                begins.pop_back();
                if (is_counted(node) && !is_tag(tree, node)) brackets.push_back(whole);
              });
  }

  /// Sorted, and over only the words that count. `counted` has how many precede each boundary.
  std::vector<Bracket> comparable(const std::vector<int32_t>& counted, bool labeled) const {
    std::vector<Bracket> kept;
    for (const auto& [begin, end, label] : brackets) {
      const std::string_view name = label == "PRT" ? "ADVP" : label.empty() ? "_" : label;
      if (counted[begin] == counted[end]) continue;
      kept.push_back({counted[begin], counted[end], labeled ? name : "_"});
    }
    std::sort(kept.begin(), kept.end());
    return kept;
  }

  Tree tree;
  std::vector<std::string_view> words, tags;
  std::vector<Bracket> brackets;
};

bool is_ignored_punctuation(std::string_view tag) {
  return tag == "," || tag == ":" || tag == "." || tag == "``" || tag == "''";
}

void require_same_words(const Bracketing& gold, const Bracketing& found, size_t index) {
  const auto [a, b] =
      std::mismatch(gold.words.begin(), gold.words.end(), found.words.begin(), found.words.end());
  if (a == gold.words.end() && b == found.words.end()) return;
  if (a == gold.words.end() || b == found.words.end()) {
    reject("gold tree ", index, " has ", gold.words.size(), " words, but the predicted one has ",
           found.words.size());
  }
  reject("gold tree ", index, " has the word '", *a, "' where the predicted one has '", *b, "'");
}

}  // namespace

TagScores score_brackets(View<const Tree> gold, View<const Tree> predicted, bool labeled) {
  if (gold.size() != predicted.size()) {
    reject("there are ", gold.size(), " gold trees but ", predicted.size(), " predictions");
  }
  if (gold.empty()) reject("there are no examples to score");
  TagScores scores = {/*by_spans=*/true};
  const auto tally = [&](const std::vector<Bracket>& brackets, int64_t Counts::* count) {
    for (const Bracket& bracket : brackets) {
      ++(scores.labels[std::string(bracket.label)].*count);
    }
  };
  for (size_t index = 0; index < gold.size(); ++index) {
    const Bracketing wanted(gold[index]), found(predicted[index]);
    require_same_words(wanted, found, index);
    std::vector<int32_t> counted = {0};
    for (size_t word = 0; word < wanted.words.size(); ++word) {
      const bool counts = !is_ignored_punctuation(wanted.tags[word]);
      counted.push_back(counted.back() + counts);
      scores.correct_tokens += counts && wanted.tags[word] == found.tags[word];
    }
    scores.tokens += counted.back();

    const std::vector<Bracket> a = wanted.comparable(counted, labeled);
    const std::vector<Bracket> b = found.comparable(counted, labeled);
    std::vector<Bracket> both;
    std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
    tally(a, &Counts::gold);
    tally(b, &Counts::predicted);
    tally(both, &Counts::correct);
  }
  return scores;
}

}  // namespace deepnlp::core
