#pragma once

#include "store/archive.h"
#include "text/sentences.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// Gives some words a fixed number of classes each. A word that is not listed as it is written gets
/// those of the first that folds alike.
class WordClasses {
 public:
  /// Each token's columns are its classes.
  explicit WordClasses(const Sentences& entries);
  WordClasses(const Archive& file, const std::string& name);
  void write(ArchiveWriter& file, const std::string& name) const;

  int64_t columns() const {
    return 1 + std::count(sets_[0].begin(), sets_[0].end(), Sentences::column_separator);
  }

  /// The word's classes, joined as columns are. Those of an unlisted word are empty.
  std::string_view of(std::string_view word, std::string& scratch) const;

 private:
  Vocabulary words_, sets_;
  std::vector<int32_t> set_of_;
};

}  // namespace deepnlp::core
