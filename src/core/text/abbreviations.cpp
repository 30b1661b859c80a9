#include "text/abbreviations.h"

#include "text/characters.h"
#include "text/english.h"

namespace deepnlp::core {
namespace {

using english::Abbreviation;

/// What comes after a full stop.
struct NextWord {
  NextWord(std::string_view text, size_t after_stop) {
    size_t begin = after_stop;
    for (first = decode(text, begin); first.kind == CharClass::space && first.size > 0;) {
      first = decode(text, begin += first.size);
    }
    ends_paragraph =
        begin == text.size() || separates_paragraphs(text.substr(after_stop, begin - after_stop));
    if (ends_paragraph) first = {0, CharClass::space, 0};

    size_t end = begin;
    for (Character c = first; is_letter(c) || c.kind == CharClass::mark; c = decode(text, end)) {
      end += c.size;
    }
    word = text.substr(begin, end - begin);
    const bool has_stop = !ends_paragraph && !word.empty() && text.substr(end, 1) == ".";
    is_initial = has_stop && end == end_with_marks(text, begin);
    is_abbreviation =
        has_stop && english::may_be_abbreviation(word) && !english::is_form_of_address(word);
  }

  bool opens_sentence() const {
    if (ends_paragraph) return true;
    return first.kind == CharClass::upper && !is_initial && english::opens_sentences(word);
  }

  /// Whether no sentence of edited text could start so.
  bool carries_on() const {
    return first.kind == CharClass::lower || is_one_of(first.code, U",;:");
  }

  Character first;
  std::string_view word;  ///< The letters that it starts with.
  bool ends_paragraph, is_initial, is_abbreviation;
};

/// How many letters it has, if it is single letters with stops between them, as "U.S" is. Else 0.
size_t count_initials(std::string_view word) {
  for (size_t at = 0, count = 1;; ++at, ++count) {
    const CharClass kind = decode(word, at).kind;
    if (kind != CharClass::upper && kind != CharClass::lower) return 0;
    at = end_with_marks(word, at);
    if (at == word.size()) return count;
    if (word[at] != '.') return 0;
  }
}

bool is_initial(std::string_view letter, std::string_view previous, const NextWord& next) {
  if (decode(letter, 0).kind == CharClass::lower) {  // "p. 14", "z. B.", "(b. May 1901)"
    return previous == "(" || next.carries_on() || next.is_initial ||
           next.first.kind == CharClass::digit;
  }
  if (letter != "I") return !next.ends_paragraph;
  // The pronoun is far commoner, except between two names.
  const bool follows_name =
      decode(previous, 0).kind == CharClass::upper && !english::opens_sentences(previous);
  return next.is_initial ||
         (follows_name && next.first.kind == CharClass::upper && !next.opens_sentence());
}

/// Whether it follows a number, or is the second word of a measure such as "fl. oz.".
bool is_measure(std::string_view word, std::string_view previous) {
  if (previous.empty() || !english::can_be(Abbreviation::measure, word)) return false;
  if (decode(previous, 0).kind == CharClass::digit) return true;
  return previous.back() == '.' &&
         english::can_be(Abbreviation::measure, previous.substr(0, previous.size() - 1));
}

}  // namespace

bool keeps_full_stop(std::string_view text, TokenSpan place, View<const TokenSpan> earlier) {
  constexpr size_t longest = 24;  // In bytes. It spares most words the look ahead.
  const std::string_view word = text.substr(place.begin, place.end - place.begin);
  if (word.size() > longest || decode(text, place.end + 1).code == U'.') return false;
  const size_t initials = count_initials(word);
  if (initials > 1) return true;
  if (initials == 0 && !english::may_be_abbreviation(word)) {
    return text.substr(place.end + 1, 1) == "," && decode(word, 0).kind != CharClass::digit;
  }

  const TokenSpan before = earlier.empty() ? TokenSpan{0, 0} : earlier.end()[-1];
  const std::string_view previous = text.substr(before.begin, before.end - before.begin);
  const NextWord next(text, place.end + 1);
  const auto can_be = [&](Abbreviation kind) { return english::can_be(kind, word); };
  const bool is_capitalized = decode(word, 0).kind == CharClass::upper;
  const bool follows_number = decode(previous, 0).kind == CharClass::digit;

  // A stop that also ends a sentence is the sentence's, unless the word has others.
  if (word.find('.') != word.npos) return true;
  if (initials == 1 && word != "v") return is_initial(word, previous, next);
  if (can_be(Abbreviation::leading)) {  // Unless it is "MS", or the unit in "5 ms".
    const bool is_doubtful =
        is_capitalized ? decode(word, 1).kind == CharClass::upper : follows_number;
    return is_doubtful ? !next.opens_sentence() : !next.ends_paragraph;
  }
  if (can_be(Abbreviation::title)) return !next.opens_sentence();
  if (word == "al") return (previous == "et" || previous == "et.") && !next.opens_sentence();
  if (can_be(Abbreviation::reference) && next.first.kind == CharClass::digit) return true;

  const bool is_name = can_be(Abbreviation::name) && is_capitalized;
  if (can_be(Abbreviation::plain) || is_name || is_measure(word, previous)) {
    return !next.ends_paragraph && (next.first.kind != CharClass::upper || next.is_abbreviation);
  }
  return next.first.code == U',';
}

}  // namespace deepnlp::core
