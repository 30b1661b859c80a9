#include "models/load.h"

#include "store/input_file.h"

namespace deepnlp::core {

std::shared_ptr<Model> load_model(Bytes bytes, const std::string& origin, Device device) {
  const Archive file(bytes, origin, device);
  const std::string& name = file.get("kind");
  if (name == "checkpoint") {
    fail(ErrorCode::model_file, origin, " is a checkpoint, not a model; resume training from it");
  }
  const Kind* kind = find_kind(name);
  if (!kind) {
    fail(ErrorCode::model_file, origin, " holds a model of the unknown kind '", name,
         "'; upgrade deepnlp");
  }
  make_backend(device, 1);  // A bad DEEPNLP_ISA is not the file's fault.
  try {
    const auto model = kind->load(file);
    bytes.release(bytes.view());  // Of the pages that loading read, few will be read again.
    return model;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_input) file.damaged(error.what());
    throw;
  }
}

std::shared_ptr<Model> load_file(const std::string& path, bool is_mapped) {
  return load_model(is_mapped ? map_file(path) : read_archive(path), path);
}

std::shared_ptr<Model> copy_model(const Model& model, Device device) {
  return load_model(copy_bytes(model.serialize()), "the model", device);
}

std::shared_ptr<Model> quantize_model(const Model& model) {
  return load_model(copy_bytes(model.serialize({}, true)), "the model", model.device());
}

}  // namespace deepnlp::core
