#pragma once

#include <cstdint>

namespace deepnlp::testing {

/// How often the program has called `operator new`. Every `Buffer` does, for its control block.
int64_t allocation_count();

}  // namespace deepnlp::testing
