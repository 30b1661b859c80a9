#pragma once

#include "models/model.h"

namespace deepnlp::core {

/// Opens a model of whichever kind the bytes hold. `origin` names them in messages.
std::shared_ptr<Model> load_model(Bytes bytes, const std::string& origin,
                                  Device device = Device::cpu);

/// Reads a model file. A mapped one is shared among processes instead, and must not be written to
/// while the model lives.
std::shared_ptr<Model> load_file(const std::string& path, bool is_mapped = false);

/// The same model with its weights on a device.
std::shared_ptr<Model> copy_model(const Model& model, Device device);

/// A copy whose large parameters are rounded to int8.
std::shared_ptr<Model> quantize_model(const Model& model);

}  // namespace deepnlp::core
