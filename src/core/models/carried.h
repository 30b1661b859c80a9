// A model that uses another keeps that one's whole file as a tensor of its own.
#pragma once

#include "models/model.h"

namespace deepnlp::core {

/// Writes nothing for a null model.
inline void write_carried(ArchiveWriter& file, const std::string& name, const Model* model) {
  if (!model) return;
  const std::string bytes = model->serialize({}, file.wants_int8 || model->is_quantized());
  file.add<char>(name, {bytes.data(), bytes.size()});
}

/// Null if there is none of that name.
template <class Kind>
std::shared_ptr<const Kind> read_carried(const Archive& file, const std::string& name) {
  if (!file.has_tensor(name)) return nullptr;
  const View<const char> bytes = file.array<char>(name);
  return std::make_shared<Kind>(Archive(copy_bytes({bytes.data(), bytes.size()}),
                                        join("the ", name, " in ", file.origin()), file.device()));
}

}  // namespace deepnlp::core
