// A model that uses another keeps that one's tensors and metadata under a prefix.
#pragma once

#include "models/model.h"

namespace deepnlp::core {

/// Writes nothing for a null model.
inline void write_carried(ArchiveWriter& file, const std::string& name, const Model* model) {
  if (model) file.add_part(name, model->archive({}, file.wants_int8 || model->is_quantized()));
}

/// Null if there is none of that name.
template <class Kind>
std::shared_ptr<const Kind> read_carried(const Archive& file, const std::string& name) {
  const Archive part = file.part(name);
  return part.metadata().empty() ? nullptr : std::make_shared<Kind>(part);
}

}  // namespace deepnlp::core
