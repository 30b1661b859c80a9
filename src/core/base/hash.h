// Both hashes are part of the model file format: changing either needs a new format version.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/random.h"
#include "deepnlp/view.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "model files are little-endian");

namespace deepnlp::core {

template <class Word>
Word load_unaligned(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// For short keys. Ends are read by overlapping loads, so that no loop runs over single bytes.
inline uint64_t hash_key(std::string_view key) {
  const char* bytes = key.data();
  const size_t size = key.size();
  uint64_t state = size * 0x9e3779b97f4a7c15u;
  uint64_t last = 0;
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) {
      state = mix64(state ^ load_unaligned<uint64_t>(bytes + at));
    }
    last = load_unaligned<uint64_t>(bytes + size - 8);
  } else if (size >= 4) {
    const uint64_t high = load_unaligned<uint32_t>(bytes + size - 4);
    last = load_unaligned<uint32_t>(bytes) | high << 32;
  } else if (size > 0) {
    const auto byte = [&](size_t at) -> uint64_t { return static_cast<uint8_t>(bytes[at]); };
    last = byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
  }
  return mix64(state ^ last);
}

/// a == b, without a call to memcmp for the short keys that most words are.
inline bool same_key(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 8 || size == 0) return a == b;
  if (size < 4) return ((a[0] ^ b[0]) | (a[size / 2] ^ b[size / 2]) | (a.back() ^ b.back())) == 0;
  const auto difference = [&](size_t at) {
    return load_unaligned<uint32_t>(&a[at]) ^ load_unaligned<uint32_t>(&b[at]);
  };
  return (difference(0) | difference(size - 4)) == 0;
}

/// For long runs of bytes; pass one run's result as the next one's `seed`. It detects accidents,
/// and is no defence against forgery.
uint64_t checksum(std::string_view bytes, uint64_t seed = 0);

template <class T>
std::string_view as_bytes(View<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.bytes()};
}

template <class T>
std::string_view as_bytes(const std::vector<T>& values) {
  return as_bytes(View<const T>(values));
}

}  // namespace deepnlp::core
