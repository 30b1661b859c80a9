// A submodel is a model that another one uses, such as a tree classifier's parser. Its tensors and
// metadata are saved in the owner's file, under a prefix.
#pragma once

#include "models/model.h"

namespace deepnlp::core {

/// Writes nothing for a null model.
inline void write_submodel(ArchiveWriter& file, const std::string& name, const Model* model) {
  if (model) file.add_part(name, model->archive({}, file.wants_int8 || model->is_quantized()));
}

/// Returns null if the file has no submodel of that name.
template <class Concrete>
std::shared_ptr<const Concrete> read_submodel(const Archive& file, const std::string& name,
                                              const Kind& kind) {
  const Archive part = file.part(name);
  if (part.metadata().empty()) return nullptr;
  if (part.get("kind") != kind.name) file.damaged(join("its ", name, " is of another kind"));
  return std::static_pointer_cast<const Concrete>(kind.load(part));
}

}  // namespace deepnlp::core
