#pragma once

#include <string>
#include <string_view>

#include "deepnlp/export.h"

namespace deepnlp {

/// A sentence, and where in it two things are named.
struct DEEPNLP_API Mentions {
  struct Extent {
    size_t start, end;  ///< In bytes.
  };

  /// From a text such as "<e1>Rain</e1> causes <e2>floods</e2>."
  static Mentions from_marks(std::string_view marked);

  std::string text;
  Extent first, second;
};

}  // namespace deepnlp
