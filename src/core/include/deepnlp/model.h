#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "deepnlp/error.h"
#include "deepnlp/options.h"
#include "deepnlp/view.h"
#include "deepnlp/workspace.h"

namespace deepnlp {

/// A trained model of any kind. It never changes, so threads may share it, and a copy is a second
/// handle to the same weights. The classes that derive from it have these members in common:
///
///   Class(model)   Refuses a model of another kind.
///   fit            With validation data, it stops when the score stops rising, and keeps the best
///                  weights.
///   partial_fit    Returns a new model that starts from this one's shape and weights, and adds any
///                  new words, names and labels.
class DEEPNLP_API Model {
 public:
  // Copying stands in for moving, so that no handle is ever empty.
  Model(const Model&) = default;
  Model& operator=(const Model&) = default;

  /// "tagger", "mlp" and so on.
  std::string_view kind() const;

  /// The options that fixed its shape, defaults included, as a JSON object.
  const std::string& settings() const;

  View<const EpochRecord> history() const;

  /// If it fails, an earlier file at that path is intact. A symbolic link is written through, and a
  /// read-only file is refused.
  void save(const std::string& path) const;

  /// What `save` would write.
  std::string to_bytes() const;

  /// A copy that predicts on "cpu" or "cuda". A model starts on the device that trained it, or on
  /// the CPU if it was loaded.
  Model to_device(const std::string& device) const;

  /// A copy whose large tables and layers are rounded to 8 bits, so that its file is small.
  Model quantize() const;

 private:
  friend struct api::Access;

  explicit Model(std::shared_ptr<const core::Model> model) : model_(std::move(model)) {}

  std::shared_ptr<const core::Model> model_;
};

/// Reads a model file. Nothing that happens to the file afterwards affects the model.
DEEPNLP_API Model load(const std::string& path);

/// Maps a model file into memory, so that processes share one copy of it. While the model lives the
/// file may be renamed, removed or saved over, but not overwritten in place, as `cp` does.
DEEPNLP_API Model load_mapped(const std::string& path);

/// Opens a copy of a model file's contents.
DEEPNLP_API Model load_bytes(const void* data, size_t size);

/// The same for a model that must be of one kind: load<Tagger>(path).
template <class Kind>
Kind load(const std::string& path) {
  return Kind(load(path));
}

template <class Kind>
Kind load_mapped(const std::string& path) {
  return Kind(load_mapped(path));
}

template <class Kind>
Kind load_bytes(const void* data, size_t size) {
  return Kind(load_bytes(data, size));
}

/// The library's version, such as "0.1.0".
DEEPNLP_API const char* version() noexcept;

}  // namespace deepnlp
