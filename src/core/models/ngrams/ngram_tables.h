// A back-off model as ARPA files hold it:
//   log P(w | h) = score(h w) if that is listed, and else backoff(h) + log P(w | h less its
//   oldest).
#pragma once

#include "models/language/language_words.h"
#include "store/archive.h"

namespace deepnlp::core {

/// Names an n-gram among those of its order: a unigram's word, or another's slot, plus 1.
using NgramId = uint32_t;
constexpr NgramId no_ngram = 0;

/// The n-grams of one order above the first, in a hash table with linear probing. A key is the id
/// of the n-gram less its last word, and that word. So it is short, and yet exact.
class NgramTable {
 public:
  static constexpr int64_t most_ngrams = 2'000'000'000;

  struct Entry {
    NgramId context;
    int32_t word;
    float score;
    float backoff;  ///< The highest order has none, and is stored without.
  };

  enum class Memory { host, temporary_file };

  NgramTable(int64_t count, bool is_highest, Memory memory);
  NgramTable(const Archive& file, const std::string& name, bool is_highest);
  void write(ArchiveWriter& file, const std::string& name) const;

  /// Ids run from 1 to this.
  NgramId slots() const { return static_cast<NgramId>(bytes_.size / stride_); }

  /// The first id that a search tries.
  NgramId home(NgramId context, int32_t word) const {
    const uint64_t hash = mix64(key_of(context, word)) >> 32;
    return static_cast<NgramId>(1 + (hash * homes_ >> 32));
  }

  void prefetch(NgramId id) const {
    __builtin_prefetch(at(id));
    __builtin_prefetch(at(id) + cache_line);
    asm volatile("");  // Or GCC drops the call of a function that only prefetches.
  }

  /// The last slot is always empty, so a search ends without wrapping round.
  NgramId find(NgramId context, int32_t word) const {
    const uint64_t key = key_of(context, word);
    for (NgramId id = home(context, word);; ++id) {
      const auto found = load_unaligned<uint64_t>(at(id));
      if (found == key) return id;
      if (found == 0) return no_ngram;
    }
  }

  Entry operator[](NgramId id) const {
    Entry entry = {};
    std::memcpy(&entry, at(id), offsetof(Entry, backoff));
    if (stride_ == sizeof entry) {
      entry.backoff = load_unaligned<float>(at(id) + offsetof(Entry, backoff));
    }
    return entry;
  }

  /// It gives `no_ngram` if that n-gram is there already.
  NgramId insert(const Entry& entry);

  /// Lets the pages of a temporary file leave memory.
  void release() const { bytes_.release(bytes_.view()); }

 private:
  static uint64_t key_of(NgramId context, int32_t word) {
    return context | uint64_t{static_cast<uint32_t>(word)} << 32;
  }

  const char* at(NgramId id) const { return bytes_.view().data() + size_t{id - 1} * stride_; }

  size_t stride_;
  Bytes bytes_;
  uint64_t homes_;  ///< The slots after these take only what overflows.
};

class NgramTables {
 public:
  static constexpr int64_t most_order = 10;

  /// The boundary's score is that of a sentence's end, and its back-off that of the start.
  struct Unigram {
    float score, backoff;
  };

  /// A state has one for each length of context from 1 up, or else zeros.
  struct Context {
    NgramId id;
    float backoff;
  };

  NgramTables() = default;
  NgramTables(const Archive& file, int32_t words, int64_t order);
  void write(ArchiveWriter& file) const;

  int64_t order() const { return 1 + static_cast<int64_t>(tables.size()); }
  size_t state_bytes() const { return std::max<size_t>(tables.size(), 1) * sizeof(Context); }

  /// See `LanguageScorer`.
  void begin(std::byte* state) const;
  float advance(const std::byte* state, int32_t word, std::byte* next) const;

  /// Asks for the memory that `advance` will read.
  void prefetch(const std::byte* state, int32_t word) const;

  std::vector<Unigram> unigrams;
  std::vector<NgramTable> tables;  ///< From bigrams up.
};

}  // namespace deepnlp::core
