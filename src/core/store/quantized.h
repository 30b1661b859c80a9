// A matrix as int8: `name`.codes times `name`.scales, which has one for each group of rows.
#pragma once

#include "graph/int8_matrix.h"
#include "store/archive.h"

namespace deepnlp::core {

/// Writing what `read_quantized` gave changes no bit.
void write_quantized(ArchiveWriter& file, const std::string& name, Backend& backend,
                     const Matrix& matrix);

inline bool holds_quantized(const Archive& file, const std::string& name) {
  return !file.has_tensor(name) && file.has_tensor(name + ".codes");
}

std::shared_ptr<const Int8Matrix> read_quantized(const Archive& file, const std::string& name,
                                                 int64_t rows, int64_t cols);

}  // namespace deepnlp::core
