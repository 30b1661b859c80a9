#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace deepnlp::core {

/// One caller's scratch memory and caches for one model.
class Workspace {
 public:
  virtual ~Workspace() = default;

  /// The part of its memory that grows with the input.
  virtual size_t scratch_bytes() const = 0;
};

/// Keeps one model's workspaces between calls, for callers who bring none of their own. It takes no
/// lock, so a child forked at any moment can still use it.
class WorkspacePool {
 public:
  WorkspacePool() = default;
  ~WorkspacePool() { clear(); }

  /// A workspace may hold what it has computed from the weights, so training calls this.
  void clear();

  /// Calls `work(workspace)`. The workspace is dropped if the work fails or leaves it swollen.
  template <class Concrete, class Owner, class Work>
  void use(const Owner& owner, Work work) {
    std::unique_ptr<Workspace> workspace = take();
    if constexpr (std::is_abstract_v<Concrete>) {
      if (!workspace) workspace = owner.make_workspace();
    } else {
      if (!workspace) workspace = std::make_unique<Concrete>(owner);
    }
    work(static_cast<Concrete&>(*workspace));
    put_back(std::move(workspace));
  }

 private:
  std::unique_ptr<Workspace> take();
  void put_back(std::unique_ptr<Workspace> workspace);

  std::array<std::atomic<Workspace*>, 64> slots_ = {};
};

}  // namespace deepnlp::core
