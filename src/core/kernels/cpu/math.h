// exp, log and tanh on vectors, to a relative error of a few parts in ten million.
#pragma once

#include "kernels/cpu/vector.h"
#include "kernels/formulas.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {

/// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class... Rest>
DEEPNLP_INLINE Floats polynomial(Floats x, float c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(c0);
  } else {
    return multiply_add(polynomial(x, rest...), x, splat(c0));
  }
}

struct VectorMath {
  using Value = Floats;

  // ln 2 in two parts, the first short enough for its product with an exponent to be exact.
  static constexpr float ln2_high = 0.693359375f;
  static constexpr float ln2_low = -2.12194440e-4f;

  static DEEPNLP_INLINE Floats constant(double x) { return splat(static_cast<float>(x)); }
  static DEEPNLP_INLINE Floats sqrt(Floats x) { return DEEPNLP_ISA::sqrt(x); }

  /// e^x = 2^n e^r, with n = round(x / ln 2) and so |r| <= 0.35.
  static DEEPNLP_INLINE Floats exp(Floats x) {
    constexpr float rounder = 0x1.8p23f;  // Adding it leaves the nearest integer in the low bits.
    const Floats shifted = multiply_add(x, splat(1.44269504f), splat(rounder));
    const Floats n = shifted - rounder;
    const Floats r = multiply_add(n, splat(-ln2_low), multiply_add(n, splat(-ln2_high), x));
    const Floats series = polynomial(r, 1.f, 1.f, 1.f / 2, 1.f / 6, 1.f / 24, 1.f / 120, 1.f / 720);
    const Floats result = series * Floats((Words(shifted) + 127) << 23);
    return x < -87.f ? Floats{} : (x > 88.3f ? splat(infinity) : result);
  }

  /// log(2^n m) = n ln 2 + 2 atanh((m - 1) / (m + 1)), with m between sqrt(1/2) and sqrt(2).
  static DEEPNLP_INLINE Floats log(Floats x) {
    const Ints exponent = Ints(Words(x) - Words(splat(0.70710678f))) >> 23;
    const Floats m = Floats(Words(x) - (Words(exponent) << 23));
    const Floats n = to_floats(exponent);
    const Floats s = (m - 1) / (m + 1);
    const Floats log_m = s * polynomial(s * s, 2.f, 2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9);
    const Floats result = multiply_add(n, splat(ln2_high), multiply_add(n, splat(ln2_low), log_m));
    const Floats outside = x == 0 ? splat(-infinity) : splat(__builtin_nanf(""));
    return x > 0 ? (x < infinity ? result : x) : outside;
  }

  /// 1 - 2 / (e^2x + 1), or the Taylor series near 0, where that difference would cancel.
  static DEEPNLP_INLINE Floats tanh(Floats x) {
    const Floats square = x * x;
    const Floats series =
        x * polynomial(square, 1.f, -1.f / 3, 2.f / 15, -17.f / 315, 62.f / 2835, -1382.f / 155925);
    return square < 0.16f ? series : 1 - 2 / (exp(x + x) + 1);
  }
};

using Formula = Formulas<VectorMath>;

/// out = f(x) along a row.
void map_row(Function function, const float* x, float* out, int64_t cols);

DEEPNLP_INLINE Floats row_max(const float* row, int64_t cols) {
  Floats best = splat(-infinity);
  for_each_vector(cols, [&](int64_t j, int count) DEEPNLP_BODY {
    best = max(best, pad(load(row + j, count), count, -infinity));
  });
  return max_of_lanes(best);
}

/// Where `element(column, count)` first has its maximum. It is a valid column even among NaNs.
template <class Element>
DEEPNLP_INLINE int32_t first_maximum(int64_t cols, Element element) {
  const auto padded = [&](int64_t j, int count)
                          DEEPNLP_BODY { return pad(element(j, count), count, -infinity); };
  Floats best = splat(-infinity);
  for_each_vector(cols,
                  [&](int64_t j, int count) DEEPNLP_BODY { best = max(padded(j, count), best); });
  best = max_of_lanes(best);

  int64_t first = cols;
  for_each_vector(cols, [&](int64_t j, int count) DEEPNLP_BODY {
    const uint32_t found = equal_lanes(padded(j, count), best);
    // Written without a branch, which would be mispredicted once in every row.
    first = smaller(first, j + __builtin_ctz(found | 1u << lanes) + (cols & -int64_t{found == 0}));
  });
  return static_cast<int32_t>(first < cols ? first : 0);
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
