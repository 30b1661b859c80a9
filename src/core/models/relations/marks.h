#pragma once

#include "deepnlp/mentions.h"

namespace deepnlp::core {

/// Takes out <e1>, </e1>, <e2> and </e2>, of which there must be one each.
Mentions read_marks(std::string_view marked);

/// Refuses a mention that is blank, or is not a span of the text's characters.
void check_mentions(const Mentions& mentions);

}  // namespace deepnlp::core
