// Counter-based random numbers: a draw is a pure function of a key and a position, so it does not
// depend on the thread, device or order in which it is made, and a checkpoint holds no generator.
#pragma once

#include <cstdint>
#include <utility>

#include "base/inline.h"

namespace deepnlp::core {

/// SplitMix64's finaliser: a bijection in which every input bit reaches every output bit.
DEEPNLP_INLINE uint64_t mix64(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
  return x ^ (x >> 31);
}

struct RandomKey {
  uint64_t value;

  /// An independent key for the `index`th use of this one.
  DEEPNLP_INLINE RandomKey split(uint64_t index) const {
    return {mix64(mix64(value) + (index + 1) * 0x9e3779b97f4a7c15u)};
  }

  /// 32 random bits. `Words` is uint32_t or a vector of them.
  template <class Words>
  DEEPNLP_INLINE Words bits(Words position) const {
    const Words once = mix32(position + static_cast<uint32_t>(value));
    return mix32(once ^ static_cast<uint32_t>(value >> 32));
  }

  /// Uniform on [0, 1), in steps of 2^-24.
  DEEPNLP_INLINE float uniform(uint32_t position) const {
    return static_cast<float>(bits(position) >> 8) * 0x1p-24f;
  }

  /// Uniform on 0 .. bound - 1.
  DEEPNLP_INLINE uint32_t below(uint32_t bound, uint32_t position) const {
    return static_cast<uint32_t>(uint64_t{bits(position)} * bound >> 32);
  }

 private:
  /// Multipliers from Wellons's search for 32-bit mixers of low bias.
  template <class Words>
  static DEEPNLP_INLINE Words mix32(Words x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
  }
};

template <class List>
void shuffle(List& values, RandomKey key) {
  for (auto i = static_cast<uint32_t>(values.size()); i > 1; --i) {
    std::swap(values[i - 1], values[key.below(i, i)]);
  }
}

/// `bits(position) < threshold(p)` has probability p, for p in [0, 1).
DEEPNLP_INLINE uint32_t threshold(double probability) {
  return static_cast<uint32_t>(probability * 0x1p32);
}

}  // namespace deepnlp::core
