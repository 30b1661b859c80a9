#include "models/words/word_lists.h"

namespace deepnlp::core {

WordLists WordLists::from(const Archive& file) {
  WordLists lists;
  if (file.has_tensor("gazetteers.ends")) {
    lists.gazetteers = std::make_shared<Gazetteers>(file, "gazetteers");
  }
  if (file.has_tensor("clusters.set_of")) {
    lists.clusters = std::make_shared<WordClasses>(file, "clusters");
  }
  return lists;
}

void WordLists::write(ArchiveWriter& file) const {
  if (gazetteers) gazetteers->write(file, "gazetteers");
  if (clusters) clusters->write(file, "clusters");
}

void WordLists::mark(const Sentences& sentences, Range which, Scratch& scratch,
                     Sentences& out) const {
  const int64_t lists = gazetteers ? gazetteers->size() : 0;
  for (int64_t sentence = which.begin; sentence < which.end; ++sentence) {
    const Range tokens = sentences.tokens_of(sentence);
    if (gazetteers) gazetteers->match(sentences, tokens, scratch.places, scratch.word);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      std::string_view token = sentences.token(t);
      out.add_token(token);
      for (int64_t list = 0; list < lists; ++list) {
        out.add_column({&scratch.places[(t - tokens.begin) * lists + list], 1});
      }
      if (clusters) out.add_column(clusters->of(take_column(token), scratch.word));
    }
    out.end_sentence();
  }
}

std::shared_ptr<const WordClasses> classes_from_clusters(const StringList& words,
                                                         const StringList& clusters) {
  if (words.size() != clusters.size()) {
    reject("there are ", words.size(), " words but ", clusters.size(), " clusters");
  }
  if (words.size() == 0) reject("clusters is empty");
  const bool are_paths = as_bytes(clusters.bytes()).find_first_not_of("01") == std::string::npos;
  const std::vector<size_t> lengths =
      are_paths ? std::vector<size_t>{4, 6, 10, 20} : std::vector{std::string::npos};
  Sentences entries;
  entries.extra_columns = static_cast<int64_t>(lengths.size());
  for (int32_t word = 0; word < words.size(); ++word) {
    entries.add_token(words[word]);
    for (const size_t length : lengths) {
      entries.add_column(clusters[word].substr(0, length));
    }
  }
  return std::make_shared<WordClasses>(entries);
}

}  // namespace deepnlp::core
