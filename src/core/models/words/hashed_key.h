#pragma once

#include <cstring>

#include "base/hash.h"

namespace deepnlp::core {

/// Stands in a model's file for a key that would give away a rare word of the training text. It is
/// the key's first byte with the high bit set, which no other key has, and four bytes of its hash.
struct HashedKey {
  static constexpr size_t size = 5;
  static char mark(int64_t slot) { return static_cast<char>(0x80 | slot); }

  explicit HashedKey(std::string_view key) : bytes{mark(key[0])} {
    const uint64_t hash = hash_key(key);
    std::memcpy(bytes + 1, &hash, size - 1);
  }

  std::string_view view() const { return {bytes, size}; }

  char bytes[size];
};

}  // namespace deepnlp::core
