#pragma once

#include "store/archive.h"
#include "text/corpus.h"

namespace deepnlp::core {

extern const OptionTable word_count_options;

/// The words that a model of plain text knows, the commonest first, and how often they came.
class WordCounts {
 public:
  /// Two numbers stand for no word, and have the count 0.
  static constexpr int32_t rare = 0, padding = 1, first_word = 2;

  /// Reads min_count and max_words. The words of `earlier` keep their numbers, and their counts
  /// grow.
  WordCounts(const Corpus& corpus, bool folds, Options& options, const WordCounts* earlier);
  WordCounts(const Archive& file, bool folds);
  void write(ArchiveWriter& file) const;

  int32_t size() const { return words_.size(); }
  const Vocabulary& words() const { return words_; }
  double count(int32_t word) const { return counts_[word]; }
  double total() const;

  /// The form in which it keeps a word. It may be in `scratch`.
  std::string_view spelling(std::string_view word, std::string& scratch) const;

  /// `rare` if it is unknown.
  int32_t find(std::string_view word, std::string& scratch) const;

  /// For each of a corpus's words.
  std::vector<int32_t> numbers(const Corpus& corpus) const;

  /// Calls `visit(segment)` on all of a corpus, in order, and `poll()` now and then.
  template <class Poll, class Visit>
  void scan(const Corpus& corpus, Poll poll, Visit visit) const {
    const std::vector<int32_t> own = numbers(corpus);
    Corpus::Part part;
    for (int32_t index = 0; index < corpus.part_count(); ++index) {
      corpus.read(index, std::nullopt, own, part);
      for (const Segment& segment : part.segments) {
        visit(segment);
        poll();
      }
    }
  }

 private:
  bool folds_;
  Vocabulary words_;
  std::vector<double> counts_;
};

}  // namespace deepnlp::core
