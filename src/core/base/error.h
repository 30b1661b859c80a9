#pragma once

#include <locale>
#include <sstream>

#include "deepnlp/error.h"

namespace deepnlp::core {

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());  // The host program's locale might group digits.
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, join(parts...));
}

/// Refuses the user's data or options.
template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  fail(ErrorCode::invalid_input, parts...);
}

}  // namespace deepnlp::core
