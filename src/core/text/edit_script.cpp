#include "text/edit_script.h"

#include <algorithm>

#include "text/letters.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

struct Stem {
  size_t in_word = 0, in_target = 0, size = 0;
};

/// The longest common substring that starts near the front of both, which keeps the time linear.
Stem find_stem(std::u32string_view word, std::u32string_view target) {
  constexpr size_t longest_prefix = 12;
  Stem best;
  for (size_t i = 0; i < std::min(word.size(), longest_prefix); ++i) {
    for (size_t j = 0; j < std::min(target.size(), longest_prefix); ++j) {
      const auto start = word.begin() + i;
      const auto stop = std::mismatch(start, word.end(), target.begin() + j, target.end()).first;
      const auto size = static_cast<size_t>(stop - start);
      if (size > best.size) best = {i, j, size};
    }
  }
  return best;
}

bool is_in_capitals(const Spelling& word) {
  size_t capitals = 0;
  for (size_t i = 0; i < word.letters.size(); ++i) {
    if (to_upper(word.letters[i]) != word.letters[i]) return false;
    capitals += word.letters[i] != word.lower[i];
  }
  return capitals > 1;
}

}  // namespace

void Spelling::assign(std::string_view word) {
  to_letters(word, letters);
  lower.resize(letters.size());
  std::transform(letters.begin(), letters.end(), lower.begin(), to_lower);
}

EditScript EditScript::between(const Spelling& word, const Spelling& target, bool mirrors) {
  const Stem stem = find_stem(word.lower, target.lower);
  if (stem.size == 0) return replacing(word, target, mirrors);
  EditScript script = {
      Casing::mirror, word.lower.substr(0, stem.in_word), target.lower.substr(0, stem.in_target),
      word.lower.substr(stem.in_word + stem.size), target.lower.substr(stem.in_target + stem.size)};
  if (mirrors) return script;

  std::u32string result;
  for (const Casing casing : {Casing::lower, Casing::keep, Casing::title, Casing::upper}) {
    script.casing = casing;
    script.apply(word, result);
    if (result == target.letters) return script;
  }
  return replacing(word, target, mirrors);
}

EditScript EditScript::replacing(const Spelling& word, const Spelling& target, bool mirrors) {
  return {mirrors ? Casing::mirror : Casing::keep,
          {},
          {},
          word.lower,
          mirrors ? target.lower : target.letters,
          /*keeps_stem=*/false};
}

std::string EditScript::key() const {
  std::string key = {static_cast<char>(casing), keeps_stem};
  for (const std::u32string* part : {&cut_front, &add_front, &cut_back, &add_back}) {
    append_utf8(*part, key);
    key.push_back(Sentences::column_separator);
  }
  return key;
}

std::optional<EditScript> EditScript::from_key(std::string_view key) {
  if (key.size() < 2 || static_cast<uint8_t>(key[0]) > static_cast<uint8_t>(Casing::mirror) ||
      std::count(key.begin() + 2, key.end(), Sentences::column_separator) != 4) {
    return std::nullopt;
  }
  EditScript script = {static_cast<Casing>(key[0])};
  script.keeps_stem = key[1] != 0;
  key.remove_prefix(2);
  for (auto* part : {&script.cut_front, &script.add_front, &script.cut_back, &script.add_back}) {
    const std::string_view text = take_column(key);
    if (!is_utf8(text)) return std::nullopt;
    for (size_t at = 0; at < text.size(); at += decode(text, at).size) {
      part->push_back(decode(text, at).code);
    }
  }
  return script;
}

bool EditScript::fits(const Spelling& word) const {
  const std::u32string_view lower = word.lower;
  const size_t cut = cut_front.size() + cut_back.size();
  if (keeps_stem ? cut > 0 && cut >= lower.size() : cut != lower.size()) return false;
  return lower.substr(0, cut_front.size()) == cut_front &&
         lower.substr(lower.size() - cut_back.size()) == cut_back;
}

void EditScript::apply(const Spelling& word, std::u32string& out) const {
  const bool keeps_case = casing == Casing::keep || casing == Casing::mirror;
  const std::u32string& source = keeps_case ? word.letters : word.lower;
  out = add_front;
  out.append(source, cut_front.size(), source.size() - cut_front.size() - cut_back.size());
  out += add_back;
  if (out.empty()) return;

  const bool mirrors = casing == Casing::mirror && !word.letters.empty();
  if (casing == Casing::upper || (mirrors && is_in_capitals(word))) {
    std::transform(out.begin(), out.end(), out.begin(), to_upper);
  } else if (casing == Casing::title || (mirrors && word.letters[0] != word.lower[0])) {
    out[0] = to_upper(out[0]);
  }
}

}  // namespace deepnlp::core
