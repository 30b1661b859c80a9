#include "base/hash.h"

namespace deepnlp::core {

uint64_t checksum(std::string_view bytes, uint64_t seed) {
  // Independent lanes keep the multiplier busy. Each step is a bijection of its lane, so a change
  // within one word always changes the result.
  constexpr size_t lane_count = 8;
  constexpr size_t stripe = lane_count * sizeof(uint64_t);
  uint64_t lanes[lane_count] = {1, 2, 3, 4, 5, 6, 7, 8};

  size_t at = 0;
  for (; at + stripe <= bytes.size(); at += stripe) {
    for (size_t lane = 0; lane < lane_count; ++lane) {
      const auto word = load_unaligned<uint64_t>(bytes.data() + at + lane * sizeof(uint64_t));
      const uint64_t product = (lanes[lane] ^ word) * 0x9e3779b97f4a7c15u;
      lanes[lane] = product << 29 | product >> 35;
    }
  }

  uint64_t result = mix64(seed + bytes.size()) ^ hash_key(bytes.substr(at));
  for (const uint64_t lane : lanes) {
    result = mix64(result ^ lane);
  }
  return result;
}

}  // namespace deepnlp::core
