#include "models/words/lexicon.h"

#include "base/zipf.h"

namespace deepnlp::core {

MadeUpWords::MadeUpWords(const Lexicon& lexicon, int32_t count) {
  constexpr float capitalized_share = 0.2f, unknown_share = 0.1f;
  const FeatureTemplate& features = lexicon.features();
  const int64_t slots = lexicon.slots();
  std::vector<std::vector<int32_t>> rows;
  for (int64_t slot = 0; slot < slots; ++slot) {
    rows.push_back(lexicon.learned_rows(slot));
  }
  FeatureExtractor extractor;
  std::vector<int32_t> spelled(slots);
  StringList token;
  for (int32_t number = 0; number < count; ++number) {
    const RandomKey key = RandomKey{0}.split(number);
    for (int64_t slot = 0; slot < slots; ++slot) {
      const auto choices = static_cast<int64_t>(rows[slot].size());
      ids.push_back(choices == 0 ? lexicon.unknown()[slot]
                                 : rows[slot][zipf_rank(choices, key.uniform(slot))]);
    }
    int32_t* own = &ids[number * slots];

    // A word that can be read gets its true affixes and shape, in place of those drawn.
    std::string word(lexicon.word_at(own[0]));
    spellings.push_back(word);
    if (!word.empty()) {
      const bool is_capitalized = key.uniform(slots) < capitalized_share;
      if (is_capitalized && word[0] >= 'a' && word[0] <= 'z') word[0] += 'A' - 'a';
      token.clear();
      token.push_back(word);
      lexicon.look_up(token, 0, extractor, spelled);
      std::copy_n(spelled.begin(), slots - features.extra_columns, own);
    }
    if (key.uniform(slots + 1) < unknown_share) own[0] = lexicon.unknown()[0];
  }
}

}  // namespace deepnlp::core
