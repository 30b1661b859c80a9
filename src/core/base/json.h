// Include this in source files only: the library is slow to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace deepnlp::core {

using Json = nlohmann::json;

/// Anything but an object means that the text is not JSON, is no object, or is nested too deeply
/// for the library's recursive copying and printing.
inline Json parse_object(std::string_view text) {
  constexpr int deepest = 16;
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Json::parse_event_t, Json&) {
    too_deep = too_deep || depth > deepest;
    return !too_deep;
  };
  Json value = Json::parse(text, watch_depth, /*allow_exceptions=*/false);
  return too_deep ? Json() : value;
}

}  // namespace deepnlp::core
