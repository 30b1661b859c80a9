#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace deepnlp::core {

/// Turns a uniform draw from [0, 1) into a rank below `count`, with a probability in proportion to
/// 1 / (rank + 2.7). That is how often a language uses its words (Zipf; Mandelbrot).
inline int64_t zipf_rank(int64_t count, double uniform) {
  constexpr double shift = 2.7;
  const double rank = shift * (std::pow(1 + static_cast<double>(count) / shift, uniform) - 1);
  return std::min(static_cast<int64_t>(rank), count - 1);
}

}  // namespace deepnlp::core
