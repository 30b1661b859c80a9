#pragma once

#include "deepnlp/error.h"
#include "harness.h"

namespace deepnlp::testing {

template <class Work>
void check_fails(ErrorCode code, std::string_view message, Work work) {
  try {
    work();
  } catch (const Error& error) {
    CHECK(error.code() == code, error.what());
    CHECK(std::string_view(error.what()).find(message) != message.npos, error.what());
    return;
  }
  CHECK(false, "expected the error: ", message);
}

template <class Work>
void check_rejects(std::string_view message, Work work) {
  check_fails(ErrorCode::invalid_input, message, work);
}

}  // namespace deepnlp::testing
