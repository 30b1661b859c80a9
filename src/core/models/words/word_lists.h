#pragma once

#include "text/gazetteers.h"
#include "text/word_classes.h"

namespace deepnlp::core {

/// What a user knows about words besides their vectors. It becomes further columns of the tokens.
struct WordLists {
  static WordLists from(const Archive& file);
  void write(ArchiveWriter& file) const;

  int64_t columns() const {
    return (gazetteers ? gazetteers->size() : 0) + (clusters ? clusters->columns() : 0);
  }

  struct Scratch {
    std::string places, word;
  };

  /// Appends some sentences to `out`, with those columns added.
  void mark(const Sentences& sentences, Range which, Scratch& scratch, Sentences& out) const;

  std::shared_ptr<const Gazetteers> gazetteers;
  std::shared_ptr<const WordClasses> clusters;
};

/// Gives each word its cluster. If all the names are paths down a binary tree, it gets their first
/// 4, 6, 10 and 20 turns, as in Ratinov and Roth (2009).
std::shared_ptr<const WordClasses> classes_from_clusters(const StringList& words,
                                                         const StringList& clusters);

}  // namespace deepnlp::core
