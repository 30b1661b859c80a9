#include "text/word_counts.h"

#include <numeric>

#include "text/invisible.h"
#include "text/unicode.h"

namespace deepnlp::core {

const OptionTable word_count_options = {{
    Option::integer(
        "min_count", varies, 1, INT32_MAX,
        "Leave out the words that come less often. Default 5, or less on a small corpus."),
    Option::integer("max_words", 1'000'000, 2, Corpus::most_words,
                    "Keep only this many words, the commonest."),
    Option::flag("lowercase", true, "Fold the words' case."),
}};

WordCounts::WordCounts(const Corpus& corpus, bool folds, Options& options,
                       const WordCounts* earlier)
    : folds_(folds) {
  const int64_t tokens = corpus.token_count();
  if (tokens == 0) reject("there are no examples to train on: the text has no words");
  const int64_t usual = tokens < 100'000 ? 1 : tokens < 2'000'000 ? 2 : 5;
  const int64_t least = options.integer("min_count", usual);
  const int64_t most = options.integer("max_words");

  Vocabulary seen;
  std::vector<int64_t> totals;
  std::string scratch;
  for (int32_t word = 1; word < corpus.words().size(); ++word) {
    const int32_t id = seen.add(spelling(corpus.words()[word], scratch));
    totals.resize(seen.size());
    totals[id] += corpus.counts()[word];
  }
  std::vector<int32_t> order(seen.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return totals[a] > totals[b]; });

  if (earlier) *this = *earlier;
  // UTF-8 cannot spell these.
  words_.add("\xff");
  words_.add("\xfe");
  for (const int32_t id : order) {
    const bool is_wanted = totals[id] >= least && size() - first_word < most;
    const int32_t word = is_wanted ? words_.add(seen[id]) : words_.find(seen[id]);
    counts_.resize(size());
    if (word != Vocabulary::absent) counts_[word] += static_cast<double>(totals[id]);
  }
  if (size() < first_word + 2) {
    reject("the text needs two different words that come min_count times, which is ", least);
  }
}

WordCounts::WordCounts(const Archive& file, bool folds) : folds_(folds), words_(file, "words") {
  const auto counts = file.share<double>("counts", {size()});
  counts_.assign(counts.get(), counts.get() + size());
  bool is_sound = size() >= first_word + 2;
  for (int32_t word = 0; word < size(); ++word) {
    is_sound = is_sound && (word < first_word ? count(word) == 0 : count(word) >= 1);
  }
  if (!is_sound || !(total() < 1e18)) file.damaged("its counts do not fit its words");
}

void WordCounts::write(ArchiveWriter& file) const {
  words_.write(file, "words");
  file.add<double>("counts", counts_);
}

double WordCounts::total() const {
  return std::accumulate(counts_.begin(), counts_.end(), 0.0);
}

std::string_view WordCounts::spelling(std::string_view word, std::string& scratch) const {
  // A file's vocabulary may hold a word with its invisible characters.
  const std::string_view visible = visible_word(word);
  if (visible.size() < word.size() && words_.find(word) != Vocabulary::absent) return word;
  if (!folds_) return visible.size() < word.size() ? scratch.assign(visible) : word;
  fold(word, scratch);
  return scratch;
}

int32_t WordCounts::find(std::string_view word, std::string& scratch) const {
  return std::max(rare, words_.find(spelling(word, scratch)));
}

std::vector<int32_t> WordCounts::numbers(const Corpus& corpus) const {
  std::vector<int32_t> found(corpus.words().size());
  std::string scratch;
  for (int32_t word = 0; word < corpus.words().size(); ++word) {
    found[word] = find(corpus.words()[word], scratch);
  }
  return found;
}

}  // namespace deepnlp::core
