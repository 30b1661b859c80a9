#pragma once

#include <cstddef>
#include <cstdint>

namespace deepnlp {

/// A borrowed matrix with an example in each row. It is dense and row-major, unless it has
/// `offsets`: then row i has values[k] in column columns[k], for offsets[i] <= k < offsets[i + 1].
struct Rows {
  const float* values;
  size_t count, cols;
  const int32_t* columns = nullptr;
  const int32_t* offsets = nullptr;
};

}  // namespace deepnlp
