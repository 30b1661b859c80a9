// Just enough of a test framework that the engine can be tested with nothing but a compiler.
#pragma once

#include <cmath>
#include <stdexcept>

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

}  // namespace deepnlp::testing
