#include "text/word_classes.h"

#include "text/invisible.h"
#include "text/unicode.h"

namespace deepnlp::core {

WordClasses::WordClasses(const Sentences& entries) {
  if (entries.extra_columns < 1) reject("no word has a class");
  sets_.add(std::string(entries.extra_columns - 1, Sentences::column_separator));
  std::string folded;
  for (const bool folds : {false, true}) {
    for (int32_t t = 0; t < entries.token_count(); ++t) {
      std::string_view entry = entries.token(t);
      const std::string_view word = take_column(entry);
      if (folds) fold(word, folded);
      const bool is_new = words_.add(folds ? folded : word) == static_cast<int32_t>(set_of_.size());
      if (is_new) set_of_.push_back(sets_.add(entry));
    }
  }
}

WordClasses::WordClasses(const Archive& file, const std::string& name)
    : words_(file, name + ".words"), sets_(file, name + ".sets") {
  const View<const int32_t> saved = file.array<int32_t>(name + ".set_of");
  set_of_.assign(saved.begin(), saved.end());
  const auto is_known = [&](int32_t set) { return set >= 0 && set < sets_.size(); };
  if (sets_.size() == 0 || saved.size() != static_cast<size_t>(words_.size()) ||
      !std::all_of(saved.begin(), saved.end(), is_known)) {
    file.damaged("the tensors of ", name, " disagree");
  }
}

void WordClasses::write(ArchiveWriter& file, const std::string& name) const {
  words_.write(file, name + ".words");
  sets_.write(file, name + ".sets");
  file.add<int32_t>(name + ".set_of", set_of_);
}

std::string_view WordClasses::of(std::string_view word, std::string& scratch) const {
  int32_t found = words_.find(visible_word(word));
  if (found == Vocabulary::absent) {
    fold(word, scratch);
    found = words_.find(scratch);
  }
  return sets_[found == Vocabulary::absent ? 0 : set_of_[found]];
}

}  // namespace deepnlp::core
