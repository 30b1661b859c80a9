#pragma once

#include <memory>

#include "deepnlp/opaque.h"

namespace deepnlp {

/// One caller's scratch memory, caches and results, for any number of models. Keep one for each
/// thread: once it has grown to fit its inputs, prediction allocates nothing.
///
/// A result is valid while its model lives, until the workspace is next used with that model.
class DEEPNLP_API Workspace {
 public:
  Workspace() noexcept;
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;
  ~Workspace();

 private:
  friend struct api::Access;

  std::unique_ptr<api::WorkspaceState> state_;
};

}  // namespace deepnlp
