#pragma once

#include "store/archive.h"
#include "text/ngrams.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// Numbers some runs of three to six characters within words, a word's two ends included.
class Subwords {
 public:
  /// After those of `earlier`, the pieces that most of these words share.
  Subwords(const Vocabulary& words, const Subwords* earlier);
  Subwords(const Archive& file, const std::string& name);
  void write(ArchiveWriter& file, const std::string& name) const;

  /// A table for them has at least one row.
  int64_t rows() const { return std::max<int64_t>(1, static_cast<int64_t>(keys_.size())); }

  /// Calls `visit(row)` for each of a word's pieces that has one.
  template <class Visit>
  void for_each_row(std::string_view word, Visit visit) const {
    for_each_key(word, [&](uint32_t key) {
      if (const uint32_t place = places_.find(key)) visit(static_cast<int32_t>(place - 1));
    });
  }

 private:
  template <class Visit>
  static void for_each_key(std::string_view word, Visit visit) {
    constexpr size_t longest_word = 126;
    char spaced[longest_word + 2] = {' '};
    if (word.size() > longest_word) return;
    spaced[1 + word.copy(spaced + 1, longest_word)] = ' ';
    for (int64_t length = 3; length <= 6; ++length) {
      for_each_character_ngram({spaced, word.size() + 2}, length, [&](uint64_t hash) {
        visit(ngram_key(NgramKind::characters, hash));
      });
    }
  }

  void index();

  std::vector<uint32_t> keys_;
  KeyTable places_;  ///< From 1.
};

}  // namespace deepnlp::core
