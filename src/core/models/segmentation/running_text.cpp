#include "models/segmentation/running_text.h"

#include <unordered_set>

#include "base/interruption.h"
#include "models/partial_labels.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

/// A corpus seldom records whether a space came between sentences of a script without spaces. If
/// one always did in training, the network would look for nothing else. So half of them get none.
bool is_spaced_from_next(const WrittenText& text, int32_t sentence) {
  const std::string_view own = text.text(sentence);
  size_t unspaced_bytes = 0;
  for (size_t at = 0; at < own.size();) {
    const Character character = decode(own, at);
    if (character.kind == CharClass::unspaced) unspaced_bytes += character.size;
    at += character.size;
  }
  // Where a sentence ends in a letter, as in Thai, only the space shows its end.
  const Character last = decode(own, text.token(text.tokens_of(sentence).end - 1).begin);
  const bool is_unspaced = 2 * unspaced_bytes > own.size() && last.kind == CharClass::other;
  return is_unspaced ? hash_key(own) % 2 == 0 : text.has_space_after(sentence);
}

}  // namespace

RunningText::RunningText(const WrittenText& text, bool by_character) : by_character_(by_character) {
  std::unordered_set<std::string_view> seen;
  std::vector<Token> gold;
  paragraphs_.emplace_back();
  for (int32_t sentence = 0; sentence < text.size(); ++sentence) {
    if (text.starts_paragraph(sentence) && !gold.empty()) {
      label(paragraphs_.back(), gold);
      gold.clear();
      paragraphs_.emplace_back();
    }
    const std::string_view own = text.text(sentence);
    if (own.empty() || !seen.insert(own).second) continue;
    std::string& paragraph = paragraphs_.back();
    const Range range = text.tokens_of(sentence);
    for (int64_t t = range.begin; t < range.end; ++t) {
      gold.push_back({paragraph.size() + text.token(t).end, text.words(t), t + 1 == range.end});
    }
    paragraph.append(own).append(is_spaced_from_next(text, sentence) ? " " : "");
  }
  label(paragraphs_.back(), gold);
}

void RunningText::label(const std::string& paragraph, View<const Token> gold) {
  Interruption::poll();
  int64_t first = atoms.size();
  atoms.add(paragraph, by_character_);
  boundaries.resize(atoms.size(), static_cast<int32_t>(Boundary::none));
  multiword_types.resize(atoms.size(), no_label);
  const auto start_of = [&](int64_t atom) -> size_t {
    return atoms[atom].text.data() - paragraph.data();
  };

  std::string words;
  int64_t next = first;
  for (const Token& token : gold) {
    while (next < atoms.size() && start_of(next) + atoms[next].text.size() <= token.end) {
      ++next;
    }
    const bool ends_inside_atom = next < atoms.size() && start_of(next) < token.end;
    if (!ends_inside_atom && next == first) continue;  // It has nothing but white space.
    words += token.words;
    if (ends_inside_atom) {
      words += Documents::token_separator;
      ++ends_inside_atoms_;
      continue;
    }
    const Boundary boundary = token.ends_sentence ? Boundary::sentence : Boundary::token;
    boundaries[next - 1] = static_cast<int32_t>(boundary);
    multiword_types[next - 1] = multiwords.add(atoms.text({first, next}), "", words, false);
    for (int64_t atom = first; atom + 1 < next; ++atom) {
      tokens_hold_spaces |= atoms[atom].gap != Atom::Gap::none;
    }
    tokens.push_back({first, next});
    first = next;
    words.clear();
  }
}

}  // namespace deepnlp::core
