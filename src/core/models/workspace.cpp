#include "models/workspace.h"

namespace deepnlp::core {

void WorkspacePool::clear() {
  for (auto& slot : slots_) {
    delete slot.exchange(nullptr);
  }
}

std::unique_ptr<Workspace> WorkspacePool::take() {
  for (auto& slot : slots_) {
    Workspace* found = slot.load() ? slot.exchange(nullptr) : nullptr;
    if (found) return std::unique_ptr<Workspace>(found);
  }
  return nullptr;
}

void WorkspacePool::put_back(std::unique_ptr<Workspace> workspace) {
  constexpr size_t most_scratch = size_t{32} << 20;
  if (workspace->scratch_bytes() > most_scratch) return;
  for (auto& slot : slots_) {
    workspace.reset(slot.exchange(workspace.release()));
    if (!workspace) return;
  }
}

}  // namespace deepnlp::core
