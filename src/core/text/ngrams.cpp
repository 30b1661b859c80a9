#include "text/ngrams.h"

#include <algorithm>

#include "base/error.h"

namespace deepnlp::core {

NgramShape::NgramShape(Options& options)
    : tokenizer(read_tokenizer(options)),
      most_words(options.integer("word_ngrams")),
      character_lengths(options.integers("char_ngrams")) {
  auto& lengths = character_lengths;
  lengths.erase(std::remove(lengths.begin(), lengths.end(), 0), lengths.end());
  std::sort(lengths.begin(), lengths.end());
  lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
}

void NgramLister::spell_out(View<const Counted> words, size_t most_bytes) {
  if (spaced_.size() < most_bytes) spaced_.resize(most_bytes);
  spaces_.resize(words.size() + 1);
  size_t end = 0;
  spaced_[0] = ' ';
  for (size_t word = 0; word < words.size(); ++word) {
    const std::string_view letters = words_[examples_[word]];
    end += 1 + letters.copy(&spaced_[end + 1], letters.size());
    spaced_[end] = ' ';
    spaces_[word + 1] = end;
  }
}

template <class Length>
NgramLister::Counted* NgramLister::list_pieces(View<const Counted> words, Length length,
                                               Counted* out) const {
  const auto key_of = [](uint64_t hash) { return ngram_key(NgramKind::characters, hash); };
  const std::string_view all = {spaced_.data(), spaces_.back() + 1};
  if (length == 1 || !is_ascii(all)) {
    for (size_t word = 0; word < words.size(); ++word) {
      const size_t size = spaces_[word + 1] + 1 - spaces_[word];
      for_each_character_ngram(all.substr(spaces_[word], size), length,
                               [&](uint64_t hash) { *out++ = {key_of(hash), words[word].count}; });
    }
    return out;
  }
  // One window slides over all the words, because a word's length cannot be predicted.
  for (size_t word = 0, begin = 0; word < words.size(); word += ++begin >= spaces_[word + 1]) {
    if (begin + length > all.size()) break;
    *out = {key_of(hash_key({all.data() + begin, length})), words[word].count};
    const size_t end = spaces_[word + 1] + 1;
    out += int{begin + length <= end} & int{spaces_[word] + length < end};
  }
  return out;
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
  const View<const Counted> words = {counted_.data(), distinct};
  spell_out(words, spaced_bytes);
  // The other keys are listed first, so that a wrong guess in counting discards no hashing.
  if (listed_.size() <= most_keys) listed_.resize(most_keys + 1);
  Counted* end = listed_.data();
  for (const int64_t length : shape.character_lengths) {
    end = length == 4 ? list_pieces(words, std::integral_constant<size_t, 4>(), end)
                      : list_pieces(words, static_cast<size_t>(length), end);
  }
  across_words(shape, [&](uint32_t key, size_t, size_t) { *end++ = {key, 1}; });
  for (const Counted* ngram = listed_.data(); ngram < end; ++ngram) {
    add(ngram->key, ngram->count);
  }
  return {counted_.data(), distinct};
}

}  // namespace deepnlp::core
