// Just enough of a test framework that the engine can be tested with nothing but a compiler.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "base/error.h"

namespace deepnlp::testing {

#ifdef STAND_IN
constexpr bool has_cuda = true;
#else
constexpr bool has_cuda = false;
#endif

bool register_test(const char* name, void (*body)());

#define TEST(name)                                                  \
  static void name();                                               \
  static const bool name##_registered =                             \
      ::deepnlp::testing::register_test(__FILE__ ": " #name, name); \
  static void name()

/// The arguments after the condition are printed if it fails.
#define CHECK(condition, ...)                                                                 \
  do {                                                                                        \
    if (!(condition)) {                                                                       \
      throw std::logic_error(                                                                 \
          ::deepnlp::core::join(__FILE__, ":", __LINE__, ": " #condition ": ", __VA_ARGS__)); \
    }                                                                                         \
  } while (false)

/// Within `tolerance`, relative to the expected value or to 1 if that is larger. NaN never is.
inline bool is_near(double actual, double expected, double tolerance) {
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

#define CHECK_NEAR(actual, expected, tolerance)                                                 \
  do {                                                                                          \
    const double actual_value = (actual), expected_value = (expected);                          \
    CHECK(::deepnlp::testing::is_near(actual_value, expected_value, tolerance), #actual " is ", \
          actual_value, ", not ", expected_value);                                              \
  } while (false)

/// The lists must be equally long, and each element near the expected one.
inline void check_close(const char* name, const std::vector<float>& actual,
                        const std::vector<float>& expected, double tolerance) {
  CHECK(actual.size() == expected.size(), name, ": there are ", actual.size(), " results, not ",
        expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    CHECK(is_near(actual[i], expected[i], tolerance), name, ": result ", i, " is ", actual[i],
          ", not ", expected[i]);
  }
}

}  // namespace deepnlp::testing
