#include "text/ngrams.h"

#include <algorithm>

#include "base/error.h"

namespace deepnlp::core {

NgramShape::NgramShape(Options& options)
    : tokenizer(read_tokenizer(options)),
      most_words(options.integer("word_ngrams", 2, 1, 8)),
      character_lengths(options.integers("char_ngrams", {4}, 0, 8)) {
  auto& lengths = character_lengths;
  lengths.erase(std::remove(lengths.begin(), lengths.end(), 0), lengths.end());
  std::sort(lengths.begin(), lengths.end());
  lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
}

View<const NgramLister::Counted> NgramLister::count(const NgramShape& shape,
                                                    std::string_view text) {
  constexpr uint64_t edge = 0x5bd1e995;
  words_.assign(shape.tokenizer, text);
  hashes_.assign(words_.size() + 2, edge);
  size_t spaced_bytes = 1;
  for (size_t i = 0; i < words_.size(); ++i) {
    hashes_[i + 1] = hash_key(words_[i]);
    spaced_bytes += words_[i].size() + 1;
  }
  const size_t most_keys = hashes_.size() * shape.most_words +
                           (spaced_bytes + words_.size()) * shape.character_lengths.size();
  if (most_keys > INT32_MAX / 2) reject("a text has over a billion n-grams; split it");
  places_.reset(std::max(most_keys, std::min<size_t>(2 * most_keys, 1023)));  // Fewer collisions.
  if (counted_.size() < most_keys) counted_.resize(most_keys);
  examples_.resize(hashes_.size());

  // Written without a branch, because whether a key is new cannot be predicted.
  uint32_t distinct = 0;
  const auto add = [&](uint32_t key, uint32_t times) {
    uint32_t& place = places_[key];
    counted_[distinct] = {key, 0};
    const bool is_new = place == 0;
    distinct += is_new;
    place += distinct & -uint32_t{is_new};
    counted_[place - 1].count += times;
  };
  for (uint32_t i = 0; i < words_.size(); ++i) {
    examples_[distinct] = i;
    add(ngram_key(NgramKind::word, hashes_[i + 1]), 1);
  }
  // The words are all copied before any is read: a load from bytes just stored would stall.
  const uint32_t distinct_words = distinct;
  if (spaced_.size() < spaced_bytes) spaced_.resize(spaced_bytes);
  char* end = spaced_.data();
  *end = ' ';
  for (uint32_t word = 0; word < distinct_words; ++word) {
    const std::string_view letters = words_[examples_[word]];
    end += 1 + letters.copy(end + 1, letters.size());
    *end = ' ';
  }
  const char* begin = spaced_.data();
  for (uint32_t word = 0; word < distinct_words; ++word) {
    const uint32_t times = counted_[word].count;
    const size_t size = words_[examples_[word]].size();
    within_word(shape, {begin, size + 2}, [&](uint32_t key) { add(key, times); });
    begin += size + 1;
  }
  across_words(shape, [&](uint32_t key, size_t, size_t) { add(key, 1); });
  return {counted_.data(), distinct};
}

}  // namespace deepnlp::core
