// WordNet as a model keeps it. A lemma is a base form with a part of speech, a synset is a meaning,
// and a sense joins the two.
#pragma once

#include "text/sentences.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// The first four are WordNet's. The others only help to find the head of a phrase.
enum class WordKind : char {
  noun = 'n',
  verb = 'v',
  adjective = 'a',
  adverb = 'r',
  name = 'N',
  pronoun = 'P',
  modifier = 'M',
  other = '-',
};

/// A sentence for each list, whose records are tokens with columns.
struct WordNetLists {
  enum List {
    synsets,     ///< A name, its parent's name, and a topic.
    senses,      ///< A key and its synset. A lemma's are together, the commonest first.
    exceptions,  ///< An irregular form, a part of speech, and the base form.
    pointers,    ///< A synset, a relation and a synset.
    examples,    ///< A key, and a phrase that uses its sense.
    list_count,
  };

  template <class Visit>
  void for_each(List list, Visit visit) const {
    for (auto [at, end] = records.tokens_of(list); at < end; ++at) {
      std::string_view rest = records.token(at);
      const std::string_view first = take_column(rest), second = take_column(rest);
      visit(first, second, rest);
    }
  }

  const Sentences& records;
};

class SenseInventory {
 public:
  static constexpr int32_t absent = Vocabulary::absent;

  explicit SenseInventory(const WordNetLists& lists);
  explicit SenseInventory(const Archive& file);
  void write(ArchiveWriter& file) const;

  const Vocabulary& synsets() const { return synsets_; }
  int32_t parent_of(int32_t synset) const { return parents_[synset]; }
  int32_t topic_of(int32_t synset) const { return topics_[synset]; }
  int32_t topic_count() const { return topic_names_.size(); }

  const Vocabulary& keys() const { return keys_; }
  int32_t synset_of(int32_t sense) const { return sense_synsets_[sense]; }
  int32_t lemma_of(int32_t sense) const;

  int32_t lemma_count() const { return lemmas_.size(); }
  Range senses_of(int32_t lemma) const {
    return {sense_offsets_[lemma], sense_offsets_[lemma + 1]};
  }
  WordKind kind_of(int32_t lemma) const { return static_cast<WordKind>(lemmas_[lemma][0]); }
  std::string_view base_form(int32_t lemma) const { return lemmas_[lemma].substr(1); }

  /// How often training has met each sense.
  const std::vector<int32_t>& counts() const { return counts_; }
  void count(int32_t sense) { ++counts_[sense]; }

  int32_t find_lemma(std::string_view base_form, WordKind kind) const;

  /// By WordNet's rules for endings. Of several lemmas, it is the one that training met most.
  int32_t lemmatize(std::string_view word, WordKind kind) const;

 private:
  int64_t uses_of(int32_t lemma) const;

  Vocabulary synsets_, topic_names_, keys_;
  Vocabulary lemmas_, irregular_forms_;  ///< Each after the letter of its kind.
  std::vector<int32_t> parents_, topics_, sense_synsets_, counts_, sense_offsets_;
  std::vector<int32_t> irregular_lemmas_;
};

}  // namespace deepnlp::core
