#include "models/semantics/inventory.h"

#include <numeric>

#include "store/archive.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

struct Ending {
  WordKind kind;
  std::string_view inflected, base;
};

constexpr Ending endings[] = {
    {WordKind::noun, "s", ""},         {WordKind::noun, "ses", "s"},
    {WordKind::noun, "xes", "x"},      {WordKind::noun, "zes", "z"},
    {WordKind::noun, "ches", "ch"},    {WordKind::noun, "shes", "sh"},
    {WordKind::noun, "men", "man"},    {WordKind::noun, "ies", "y"},
    {WordKind::verb, "s", ""},         {WordKind::verb, "ies", "y"},
    {WordKind::verb, "es", ""},        {WordKind::verb, "ed", "e"},
    {WordKind::verb, "ed", ""},        {WordKind::verb, "ing", "e"},
    {WordKind::verb, "ing", ""},       {WordKind::adjective, "er", ""},
    {WordKind::adjective, "est", ""},  {WordKind::adjective, "er", "e"},
    {WordKind::adjective, "est", "e"},
};

std::string lemma_entry(std::string_view word, WordKind kind) {
  std::string entry;
  fold(word, entry);
  std::replace(entry.begin(), entry.end(), ' ', '_');
  return static_cast<char>(kind) + entry;
}

/// A key is like "bank%1:14:00::", where the first digit is the part of speech.
std::string lemma_entry_of_key(std::string_view key) {
  const size_t mark = key.rfind('%');
  const int digit = mark < key.size() - 1 ? key[mark + 1] - '1' : -1;
  if (digit < 0 || digit > 4) reject("WordNet has a malformed sense key: ", key);
  return lemma_entry(key.substr(0, mark), static_cast<WordKind>("nvara"[digit]));
}

std::vector<int32_t> read_numbers(const Archive& file, const char* name, int64_t size,
                                  int64_t bound) {
  const View<const int32_t> list = file.array<int32_t>(name);
  const auto is_outside = [&](int32_t number) { return number < 0 || number >= bound; };
  if (int64_t(list.size()) != size || std::any_of(list.begin(), list.end(), is_outside)) {
    file.damaged(name, " is inconsistent");
  }
  return {list.begin(), list.end()};
}

}  // namespace

SenseInventory::SenseInventory(const WordNetLists& lists) {
  const auto known_synset = [&](std::string_view name) {
    const int32_t synset = synsets_.find(name);
    if (synset == absent) reject("WordNet refers to a synset that it lacks: ", name);
    return synset;
  };
  lists.for_each(WordNetLists::synsets, [&](auto name, auto, auto topic) {
    if (synsets_.add(name) < int64_t(topics_.size())) reject("WordNet repeats the synset ", name);
    topics_.push_back(topic_names_.add(topic));
  });
  lists.for_each(WordNetLists::synsets,
                 [&](auto, auto parent, auto) { parents_.push_back(known_synset(parent)); });
  lists.for_each(WordNetLists::senses, [&](auto key, auto synset, auto) {
    const int32_t sense = keys_.add(key);
    if (sense < int64_t(sense_synsets_.size())) return;
    sense_synsets_.push_back(known_synset(synset));
    const int32_t lemma = lemmas_.add(lemma_entry_of_key(key));
    if (lemma == int64_t(sense_offsets_.size())) sense_offsets_.push_back(sense);
  });
  if (keys_.size() == 0) reject("this WordNet has no words");
  sense_offsets_.push_back(keys_.size());
  counts_.resize(keys_.size());
  lists.for_each(WordNetLists::exceptions, [&](auto form, auto letter, auto base) {
    const auto kind = static_cast<WordKind>(letter.at(0));
    const int32_t lemma = find_lemma(base, kind);
    if (lemma == absent) return;
    const int32_t number = irregular_forms_.add(lemma_entry(form, kind));
    if (number == int64_t(irregular_lemmas_.size())) irregular_lemmas_.push_back(lemma);
  });
}

SenseInventory::SenseInventory(const Archive& file)
    : synsets_(file, "synsets"),
      topic_names_(file, "topics"),
      keys_(file, "senses"),
      lemmas_(file, "lemmas"),
      irregular_forms_(file, "irregular_forms"),
      parents_(read_numbers(file, "synset_parents", synsets_.size(), synsets_.size())),
      topics_(read_numbers(file, "synset_topics", synsets_.size(), topic_names_.size())),
      sense_synsets_(read_numbers(file, "sense_synsets", keys_.size(), synsets_.size())),
      counts_(read_numbers(file, "sense_counts", keys_.size(), INT32_MAX)),
      sense_offsets_(read_numbers(file, "lemma_senses", lemmas_.size() + 1, keys_.size() + 1)),
      irregular_lemmas_(
          read_numbers(file, "irregular_lemmas", irregular_forms_.size(), lemmas_.size())) {
  const auto& offsets = sense_offsets_;
  const bool ascends =
      std::adjacent_find(offsets.begin(), offsets.end(), std::greater_equal<>()) == offsets.end();
  if (!ascends || offsets[0] != 0 || offsets.back() != keys_.size() || lemmas_.find("") != absent) {
    file.damaged("its lemmas are inconsistent");
  }
}

void SenseInventory::write(ArchiveWriter& file) const {
  synsets_.write(file, "synsets");
  topic_names_.write(file, "topics");
  keys_.write(file, "senses");
  lemmas_.write(file, "lemmas");
  irregular_forms_.write(file, "irregular_forms");
  file.add<int32_t>("synset_parents", parents_);
  file.add<int32_t>("synset_topics", topics_);
  file.add<int32_t>("sense_synsets", sense_synsets_);
  file.add<int32_t>("sense_counts", counts_);
  file.add<int32_t>("lemma_senses", sense_offsets_);
  file.add<int32_t>("irregular_lemmas", irregular_lemmas_);
}

int32_t SenseInventory::lemma_of(int32_t sense) const {
  const auto next = std::upper_bound(sense_offsets_.begin(), sense_offsets_.end(), sense);
  return static_cast<int32_t>(next - sense_offsets_.begin() - 1);
}

int32_t SenseInventory::find_lemma(std::string_view base_form, WordKind kind) const {
  return lemmas_.find(lemma_entry(base_form, kind));
}

int64_t SenseInventory::uses_of(int32_t lemma) const {
  if (lemma == absent) return -1;
  const auto [first, end] = senses_of(lemma);
  return std::accumulate(counts_.begin() + first, counts_.begin() + end, int64_t{0});
}

int32_t SenseInventory::lemmatize(std::string_view word, WordKind kind) const {
  const std::string entry = lemma_entry(word, kind);
  int32_t best = absent;
  const auto consider = [&](int32_t lemma) {
    if (uses_of(lemma) > uses_of(best)) best = lemma;
  };
  const int32_t irregular = irregular_forms_.find(entry);
  if (irregular != absent) consider(irregular_lemmas_[irregular]);
  consider(lemmas_.find(entry));
  for (const Ending& ending : endings) {
    if (ending.kind != kind || entry.size() < ending.inflected.size() + 3) continue;
    const size_t stem = entry.size() - ending.inflected.size();
    if (std::string_view(entry).substr(stem) != ending.inflected) continue;
    consider(lemmas_.find(entry.substr(0, stem).append(ending.base)));
  }
  return best;
}

}  // namespace deepnlp::core
