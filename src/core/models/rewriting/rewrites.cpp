#include "models/rewriting/rewrites.h"

#include <numeric>

#include "text/letters.h"
#include "text/sentences.h"

namespace deepnlp::core {
namespace {

/// Each costs a column of scores for every word. Rarer ones are left to the dictionary.
constexpr int32_t most_scripts = 2048;

/// The network remembers the script of a word that it has seen this often.
constexpr int32_t memorable_count = 8;

std::string_view ending_key(std::u32string_view ending) {
  return as_bytes(View<const char32_t>(ending.data(), ending.size()));
}

void write_entry_key(const Spelling& word, std::string_view context, std::string& key) {
  key.clear();
  append_utf8(word.letters, key);
  key.append(1, Sentences::column_separator).append(context);
}

}  // namespace

int32_t RewriteExamples::add(std::string_view word, std::string_view context,
                             std::string_view target, bool is_repeat) {
  key_.assign(word).append(1, Sentences::column_separator);
  key_.append(context).append(1, Sentences::column_separator).append(target);
  const int32_t type = types_.add(key_);
  counts_.resize(types_.size());
  counts_[type] += !is_repeat;
  return type;
}

Rewrites::Rewrites(Purpose purpose, const Archive& file, const std::string& name)
    : purpose_(purpose) {
  if (!file.has_tensor(name + ".scripts.slots")) return;
  const Vocabulary saved(file, name + ".scripts");
  for (int32_t script = 0; script < saved.size(); ++script) {
    add_script(std::string(saved[script]));
  }
  if (scripts_.empty() || !scripts_[0].fits({})) file.damaged("its first edit script cuts");
  dictionary_ = SealedDictionary(file, name + ".dictionary");
}

void Rewrites::write(ArchiveWriter& file, const std::string& name) const {
  if (script_count() == 0) return;
  keys_.write(file, name + ".scripts");
  dictionary_.write(file, name + ".dictionary");
}

void Rewrites::add_script(const std::string& key) {
  if (keys_.find(key) != Vocabulary::absent) return;
  const std::optional<EditScript> script = EditScript::from_key(key);
  if (!script) reject("an edit script is malformed");
  const int32_t ending = endings_.add(ending_key(script->cut_back));
  scripts_by_ending_.resize(endings_.size());
  scripts_by_ending_[ending].push_back(keys_.add(key));
  longest_ending_ = std::max(longest_ending_, script->cut_back.size());
  scripts_.push_back(*script);
}

void Rewrites::learn(RewriteExamples& examples) {
  const int32_t types = examples.types_.size();
  std::vector<Spelling> words(types);
  std::vector<std::string> keys;
  Spelling target;
  for (int32_t type = 0; type < types; ++type) {
    std::string_view columns = examples.types_[type];
    words[type].assign(take_column(columns));
    take_column(columns);
    target.assign(columns);
    keys.push_back(EditScript::between(words[type], target, purpose_ != Purpose::lemmas).key());
  }
  if (types > 0) choose_scripts(keys, examples.counts_);
  fill_dictionary(examples, keys);
  for (int32_t type = 0; type < types; ++type) {
    examples.scripts.push_back(keys_.find(keys[type]));
    list_candidates(words[type], examples.candidates.rows);
    examples.candidates.end_bag();
  }
}

/// A script may spell out its word, so one that was seen once goes only into the dictionary.
void Rewrites::choose_scripts(const std::vector<std::string>& keys,
                              const std::vector<int32_t>& counts) {
  using Casing = EditScript::Casing;
  add_script(EditScript{purpose_ == Purpose::lemmas ? Casing::keep : Casing::mirror}.key());
  std::map<std::string, int64_t> totals;
  for (size_t type = 0; type < keys.size(); ++type) {
    totals[keys[type]] += counts[type];
  }
  std::vector<std::pair<std::string, int64_t>> ranked(totals.begin(), totals.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  const int32_t room = script_count() + most_scripts;
  for (const auto& [key, count] : ranked) {
    if (count > 1 && script_count() < room) add_script(key);
  }
}

/// A word gets an entry if the network cannot give its usual script, or has seen too little of a
/// word that has only one. Otherwise the sentence decides.
void Rewrites::fill_dictionary(const RewriteExamples& examples,
                               const std::vector<std::string>& keys) {
  std::map<std::string, std::map<std::string_view, int32_t>> scripts_of;
  Spelling word;
  std::string entry_key;
  for (int32_t type = 0; type < examples.types_.size(); ++type) {
    std::string_view columns = examples.types_[type];
    word.assign(take_column(columns));
    write_entry_key(word, take_column(columns), entry_key);
    scripts_of[entry_key][keys[type]] += examples.counts_[type];
  }

  SealedDictionary::Changes changes;
  for (const auto& [key, counts] : scripts_of) {
    const auto [usual, count] = *std::max_element(
        counts.begin(), counts.end(), [](auto a, auto b) { return a.second < b.second; });
    const int32_t script = keys_.find(usual);
    const bool is_rare = counts.size() == 1 && count < memorable_count;
    const bool goes_without_saying = purpose_ == Purpose::multiwords && script == 0;
    const bool needs_entry = script == Vocabulary::absent || (is_rare && !goes_without_saying);
    changes[key] = needs_entry ? usual : "";
  }
  dictionary_.update(changes);
}

void Rewrites::list_candidates(const Spelling& word, std::vector<int32_t>& out) const {
  const std::u32string_view lower = word.lower;
  for (size_t size = 0; size <= std::min(longest_ending_, lower.size()); ++size) {
    const int32_t ending = endings_.find(ending_key(lower.substr(lower.size() - size)));
    if (ending == Vocabulary::absent) continue;
    for (const int32_t script : scripts_by_ending_[ending]) {
      if (scripts_[script].fits(word)) out.push_back(script);
    }
  }
}

std::string_view Rewrites::apply(std::string_view word, std::string_view context,
                                 const float* scores, Scratch& scratch) const {
  scratch.word.assign(word);
  write_entry_key(scratch.word, context, scratch.key);
  const bool is_listed = dictionary_.find(scratch.key, scratch.entry);
  const auto listed = is_listed ? EditScript::from_key(scratch.entry) : std::nullopt;
  if (listed && listed->fits(scratch.word)) {
    listed->apply(scratch.word, scratch.letters);
  } else {
    scratch.candidates.clear();
    list_candidates(scratch.word, scratch.candidates);
    const int32_t best =
        *std::max_element(scratch.candidates.begin(), scratch.candidates.end(),
                          [&](int32_t a, int32_t b) { return scores[a] < scores[b]; });
    scripts_[best].apply(scratch.word, scratch.letters);
  }
  if (scratch.letters == scratch.word.letters && purpose_ == Purpose::multiwords) return word;
  scratch.result.clear();
  append_utf8(scratch.letters, scratch.result);
  return scratch.result;
}

}  // namespace deepnlp::core
