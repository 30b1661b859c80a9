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

/// Within `tolerance`, relative to the expected value or to 1 if that is larger.
#define CHECK_NEAR(actual, expected, tolerance)                        \
  do {                                                                 \
    const double actual_value = (actual), expected_value = (expected); \
    CHECK(std::abs(actual_value - expected_value) <=                   \
              (tolerance) * std::max(1.0, std::abs(expected_value)),   \
          #actual " is ", actual_value, ", not ", expected_value);     \
  } while (false)

/// CHECK_NEAR for each element.
inline void check_close(const char* name, const std::vector<float>& actual,
                        const std::vector<float>& expected, double tolerance) {
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]) / std::max(1.0f, std::abs(expected[i]));
    CHECK(error <= tolerance, name, ": result ", i, " is ", actual[i], ", not ", expected[i]);
  }
}

}  // namespace deepnlp::testing
