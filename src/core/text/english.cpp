#include "text/english.h"

#include <algorithm>
#include <vector>

#include "text/unicode.h"
#include "text/vocabulary.h"

namespace deepnlp::core::english {
namespace {

/// Short ASCII words, matched in any case. A "|" in an entry marks where the word divides.
class WordSet {
 public:
  explicit WordSet(std::string_view entries) {
    while (!entries.empty()) {
      std::string entry(entries.substr(0, entries.find(' ')));
      entries.remove_prefix(std::min(entries.size(), entry.size() + 1));
      divisions_.push_back(std::min(entry.size(), entry.find('|')));
      words_.add(entry.erase(divisions_.back(), 1));
      sizes_by_ends_[ends_of(entry)] |= 1 << entry.size();
    }
  }

  bool contains(std::string_view word) const { return find(word) != Vocabulary::absent; }

  size_t division(std::string_view word) const {
    const int32_t id = find(word);
    return id == Vocabulary::absent ? word.size() : divisions_[id];
  }

 private:
  static size_t ends_of(std::string_view word) {
    return (word.front() & 31) << 5 | (word.back() & 31);
  }

  int32_t find(std::string_view word) const {
    char lowered[12];
    if (word.empty() || word.size() > sizeof lowered) return Vocabulary::absent;
    if ((sizes_by_ends_[ends_of(word)] >> word.size() & 1) == 0) return Vocabulary::absent;
    std::transform(word.begin(), word.end(), lowered, lower_ascii);
    return words_.find({lowered, word.size()});
  }

  Vocabulary words_;
  std::vector<size_t> divisions_;
  uint16_t sizes_by_ends_[1 << 10] = {};  ///< As bits. They rule out most words without a hash.
};

const WordSet titles(
    "mr mrs ms dr drs prof rev hon st mt ft gen col lt sgt capt gov sen rep pres vs v e.g i.e cf");
const WordSet abbreviations(
    "inc corp co ltd bros jr sr etc dept univ ave blvd rd approx est ext fig vol pp ph.d "
    "jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri");
const WordSet sentence_openers(
    "the a an this that these those there it he she they we i you but and so if in on at for "
    "when what how why please his her their our my however");
const WordSet bound_prefixes(
    "e x anti co counter de ex inter intra mid mis multi neo non post pre pro re semi sub un vice");
const WordSet clitics("s m d re ve ll");
const WordSet units("am pm k m km kg cm mm ml mb gb lb lbs oz ft mph min mins hr hrs yr yrs");
const WordSet fused_words(
    "can|not gon|na wan|na got|ta do|nt does|nt did|nt is|nt was|nt are|nt were|nt ca|nt wo|nt "
    "have|nt has|nt could|nt would|nt should|nt ai|nt i|m i|ve that|s what|s you|re they|re");

/// The size of the apostrophe that the text ends with, or 0.
size_t final_apostrophe(std::string_view text) {
  for (const std::string_view apostrophe : {"'", "’"}) {
    const size_t size = apostrophe.size();
    if (text.size() > size && text.substr(text.size() - size) == apostrophe) return size;
  }
  return 0;
}

/// "U.S", "a.m": single letters between full stops.
bool is_initialism(std::string_view word) {
  for (size_t i = 0; i < word.size(); ++i) {
    const CharClass kind = classify_ascii(static_cast<uint8_t>(word[i]));
    const bool is_letter = kind == CharClass::upper || kind == CharClass::lower;
    if (i % 2 == 0 ? !is_letter : word[i] != '.') return false;
  }
  return word.size() > 1 || (word != "I" && decode(word, 0).kind == CharClass::upper);
}

}  // namespace

bool is_abbreviation(std::string_view word) {
  return is_initialism(word) || titles.contains(word) || abbreviations.contains(word);
}

bool is_title(std::string_view token) {
  return titles.contains(token.substr(0, token.size() - 1));
}
bool opens_sentences(std::string_view word) {
  return sentence_openers.contains(word);
}
bool is_bound_prefix(std::string_view word) {
  return bound_prefixes.contains(word);
}
bool is_clitic(std::string_view letters) {
  return clitics.contains(letters);
}

size_t split_point(std::string_view word) {
  for (size_t letters = 1; letters <= 2 && letters < word.size(); ++letters) {
    const size_t ending = word.size() - letters;
    const size_t apostrophe = ending - final_apostrophe(word.substr(0, ending));
    if (apostrophe == ending) continue;
    if (is_clitic(word.substr(ending))) return apostrophe;
    const bool negation =
        letters == 1 && (word[ending] | 32) == 't' && (word[apostrophe - 1] | 32) == 'n';
    return negation && apostrophe > 1 ? apostrophe - 1 : word.size();
  }
  if (decode(word, 0).kind == CharClass::digit) {
    const size_t unit = std::min(word.size(), word.find_first_not_of("0123456789.,:"));
    return unit > 0 && units.contains(word.substr(unit)) ? unit : word.size();
  }
  return fused_words.division(word);
}

size_t split_point_of_letters(std::string_view word) {
  return fused_words.division(word);
}

}  // namespace deepnlp::core::english
