#pragma once

#include <charconv>
#include <string_view>
#include <type_traits>

#ifndef __cpp_lib_to_chars
#include <locale>
#include <sstream>
#endif

namespace deepnlp::core {

/// Whether all of the text is a number, whatever the locale.
template <class Number>
bool parse_whole(std::string_view text, Number& number) {
#ifndef __cpp_lib_to_chars  // Apple's library has `from_chars` only for integers.
  if constexpr (std::is_floating_point_v<Number>) {
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    return stream >> std::noskipws >> number && stream.eof();
  } else
#endif
  {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
  }
}

}  // namespace deepnlp::core
