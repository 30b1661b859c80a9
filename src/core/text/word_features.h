#pragma once

#include <string>
#include <vector>

#include "text/sentences.h"

namespace deepnlp::core {

enum class WordShape { none, capitalization, pattern };

/// Which features describe a token. Each has a numbered slot, in this order.
struct FeatureTemplate {
  WordShape shape;
  int64_t suffixes;  ///< Of 1 to this many characters.
  int64_t prefixes;
  int64_t extra_columns;

  /// An affix that only one word has says no more than that word does, and may go without a vector.
  bool needs_shared_affixes = false;

  int64_t slots() const {
    return 1 + (shape != WordShape::none) + suffixes + prefixes + extra_columns;
  }

  /// Whether the slot holds the word or one of its affixes.
  bool is_spelling(int64_t slot) const {
    return slot < slots() - extra_columns && (slot != 1 || shape == WordShape::none);
  }
};

/// Turns a token into one key for each slot: a byte naming the slot, then the feature's text. The
/// word is case-folded with its digits made 0, and a character is a letter with its marks.
class FeatureExtractor {
 public:
  /// The keys of `count` tokens from `tokens[first]` on, valid until the next call.
  const StringList& extract(const FeatureTemplate& features, const StringList& tokens,
                            int32_t first, int32_t count);

  /// Makes room for this many ordinary tokens at a time.
  void reserve(const FeatureTemplate& features, int64_t tokens);

  /// Keys that no token can spell.
  static std::string unknown_key(int64_t slot) { return {static_cast<char>(0x80 | slot), 'u'}; }
  static std::string padding_key(int64_t slot) { return {static_cast<char>(0x80 | slot), 'p'}; }

 private:
  void add_keys(const FeatureTemplate& features, std::string_view token);
  void scan(std::string_view word);
  void extend_pattern(char32_t symbol);
  std::string_view capitalization() const;

  StringList keys_;
  std::string folded_;
  std::vector<size_t> starts_;  ///< Of each character in `folded_`.
  std::string pattern_;
  char32_t last_symbol_ = 0;
  int repeats_ = 0;
};

}  // namespace deepnlp::core
