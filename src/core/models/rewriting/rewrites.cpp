#include "models/rewriting/rewrites.h"

#include <set>

#include "text/letters.h"
#include "text/sentences.h"

namespace deepnlp::core {
namespace {

/// Each costs a column of scores for every word. Rarer ones are left to the dictionary.
constexpr int32_t most_scripts = 2048;

/// A script is a pattern once so many different words share it. One that fewer have, as "im" has
/// "in dem" and "Dr." has "doctor", is a fact about those words.
size_t fewest_for_pattern(Rewrites::Purpose purpose) {
  return purpose == Rewrites::Purpose::multiwords ? 3 : 2;
}

/// A dictionary's entry is a script's key. Or it is this mark, and then the numbers of the scripts
/// that the word has had, among which the network chooses.
constexpr char list_mark = '?';

template <class Visit>
void for_each_listed(std::string_view entry, Visit visit) {
  if (entry.empty() || entry[0] != list_mark) return;
  for (size_t at = 1; at + sizeof(int32_t) <= entry.size(); at += sizeof(int32_t)) {
    visit(load_unaligned<int32_t>(&entry[at]));
  }
}

std::string_view ending_key(std::u32string_view ending) {
  return as_bytes(View<const char32_t>(ending.data(), ending.size()));
}

void write_entry_key(std::u32string_view word, std::string_view context, std::string& key) {
  key.clear();
  append_utf8(word, key);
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
  if (scripts_.empty() || !scripts_[0].keeps_stem || !scripts_[0].fits({}))
    file.damaged("its first edit script cuts");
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
  const bool mirrors = purpose_ == Purpose::multiwords;
  std::vector<Spelling> words(types), targets(types);
  std::vector<std::string> keys;
  std::map<std::string, std::set<std::u32string_view>> users;
  for (int32_t type = 0; type < types; ++type) {
    std::string_view columns = examples.types_[type];
    words[type].assign(take_column(columns));
    take_column(columns);
    targets[type].assign(columns);
    keys.push_back(EditScript::between(words[type], targets[type], mirrors).key());
    if (words[type].lower != targets[type].lower) users[keys[type]].insert(words[type].lower);
  }
  for (int32_t type = 0; type < types; ++type) {
    const auto own = users.find(keys[type]);
    const bool is_known = keys_.find(keys[type]) != Vocabulary::absent;
    if (own == users.end() || own->second.size() >= fewest_for_pattern(purpose_) || is_known)
      continue;
    keys[type] = EditScript::replacing(words[type], targets[type], mirrors).key();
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

/// A word keeps the scripts that it had in earlier trainings, unless the network cannot give its
/// usual one.
void Rewrites::fill_dictionary(const RewriteExamples& examples,
                               const std::vector<std::string>& keys) {
  std::map<std::string, std::map<std::string_view, int32_t>> scripts_of;
  Spelling word;
  std::string entry_key;
  for (int32_t type = 0; type < examples.types_.size(); ++type) {
    std::string_view columns = examples.types_[type];
    word.assign(take_column(columns));
    write_entry_key(word.letters, take_column(columns), entry_key);
    scripts_of[entry_key][keys[type]] += examples.counts_[type];
  }

  SealedDictionary::Changes changes;
  std::string entry;
  for (const auto& [key, counts] : scripts_of) {
    const auto [usual, count] = *std::max_element(
        counts.begin(), counts.end(), [](auto a, auto b) { return a.second < b.second; });
    if (keys_.find(usual) == Vocabulary::absent) {
      changes[key] = usual;
      continue;
    }
    if (!dictionary_.find(key, entry)) entry.clear();
    std::vector<int32_t> scripts;
    for_each_listed(entry, [&](int32_t script) { scripts.push_back(script); });
    for (const auto& [own, times] : counts) {
      const int32_t script = keys_.find(own);
      const bool is_new = std::count(scripts.begin(), scripts.end(), script) == 0;
      if (script != Vocabulary::absent && is_new) scripts.push_back(script);
    }
    // Most tokens stay as they are, and only the common ones are worth the space to say so.
    constexpr int32_t common_count = 4;
    const bool goes_without_saying = purpose_ == Purpose::multiwords && count < common_count &&
                                     scripts == std::vector<int32_t>{0} && entry.empty();
    if (!goes_without_saying) changes[key].append(1, list_mark).append(as_bytes(scripts));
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

/// An entry may be another word's, or damaged, so each number is checked.
void Rewrites::add_listed(std::string_view entry, const Spelling& word,
                          std::vector<int32_t>& out) const {
  for_each_listed(entry, [&](int32_t script) {
    if (script >= 0 && script < script_count() && scripts_[script].fits(word))
      out.push_back(script);
  });
}

/// A word may be listed only in lower case, or by a corpus that gave no context.
bool Rewrites::look_up(std::string_view context, Scratch& scratch) const {
  const Spelling& word = scratch.word;
  const auto is_listed = [&](std::u32string_view letters, std::string_view own_context) {
    write_entry_key(letters, own_context, scratch.key);
    return dictionary_.find(scratch.key, scratch.entry);
  };
  return is_listed(word.letters, context) ||
         (word.lower != word.letters && is_listed(word.lower, context)) ||
         (!context.empty() && is_listed(word.letters, ""));
}

std::string_view Rewrites::apply(std::string_view word, std::string_view context,
                                 const float* scores, Scratch& scratch) const {
  scratch.word.assign(word);
  const bool is_listed = look_up(context, scratch);
  const auto irregular = is_listed ? EditScript::from_key(scratch.entry) : std::nullopt;
  if (irregular && irregular->fits(scratch.word)) {
    irregular->apply(scratch.word, scratch.letters);
  } else {
    scratch.candidates.clear();
    if (is_listed) add_listed(scratch.entry, scratch.word, scratch.candidates);
    if (scratch.candidates.empty()) list_candidates(scratch.word, scratch.candidates);
    const int32_t best =
        *std::max_element(scratch.candidates.begin(), scratch.candidates.end(),
                          [&](int32_t a, int32_t b) { return scores[a] < scores[b]; });
    if (best == 0 && purpose_ == Purpose::multiwords) return word;
    scripts_[best].apply(scratch.word, scratch.letters);
  }
  if (scratch.letters.empty()) return word;
  scratch.result.clear();
  append_utf8(scratch.letters, scratch.result);
  return scratch.result;
}

}  // namespace deepnlp::core
