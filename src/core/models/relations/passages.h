#pragma once

#include "deepnlp/mentions.h"
#include "models/parsing/parser.h"
#include "models/tagging/tagger.h"
#include "text/word_classes.h"

namespace deepnlp::core {

/// What is kept of each sentence: its two mentions, the words between them, and a few on each side.
struct Passages {
  static constexpr int64_t words_outside = 3;

  /// Among a passage's words.
  struct Places {
    Range first, second;

    Range enclosed() const {
      return {std::min(first.begin, second.begin), std::max(first.end, second.end)};
    }

    Places shifted(int64_t by) const {
      return {{first.begin + by, first.end + by}, {second.begin + by, second.end + by}};
    }

    /// It is empty, or backwards, if they touch or overlap.
    Range between() const {
      return {std::min(first.end, second.end), std::max(first.begin, second.begin)};
    }
  };

  /// The sentence's tree, pruned to the enclosed words, if there was a parser.
  BinaryTree tree(int32_t passage) const {
    const Range words = places[passage].enclosed();
    return {static_cast<int32_t>(words.end - words.begin), &merges[merge_offsets[passage]]};
  }

  uint64_t fingerprint(uint64_t seed) const {
    return words.fingerprint(checksum(as_bytes(places), checksum(as_bytes(merges), seed)));
  }

  Sentences words;  ///< With a column for each tag and class.
  std::vector<Places> places;
  std::vector<Merge> merges;  ///< As many for each passage as it encloses words.
  std::vector<size_t> merge_offsets;
};

/// The models and lists with which sentences become passages. Any may be missing.
struct PassageReader {
  static constexpr size_t most_taggers = 16;

  static PassageReader from(const Archive& file);
  void write(ArchiveWriter& file) const;

  int64_t columns() const {
    return static_cast<int64_t>(taggers.size()) + (classes ? classes->columns() : 0);
  }

  /// Appends to `out`. The mentions must have been checked.
  void read(Tokenizer tokenizer, View<const Mentions> examples, int threads, Passages& out) const;

  std::shared_ptr<const Parser> parser;
  std::vector<std::shared_ptr<const Tagger>> taggers;
  std::shared_ptr<const WordClasses> classes;
};

}  // namespace deepnlp::core
