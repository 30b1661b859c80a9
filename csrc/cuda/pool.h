#pragma once

#include <map>
#include <vector>

#include "queue.h"

namespace deepnlp::core::cuda {

/// The GPU's memory, kept by size for reuse. All work passes through one queue in order, so a block
/// can be handed out again while the work that used it is still waiting.
class Pool {
 public:
  Pool(int ordinal, Queue& queue) : ordinal_(ordinal), queue_(queue) {}

  std::byte* take(size_t bytes);
  void give_back(std::byte* block, size_t bytes);

 private:
  std::byte* try_to_allocate(size_t bytes);
  void free_idle_blocks();

  int ordinal_;
  Queue& queue_;
  std::map<size_t, std::vector<std::byte*>> idle_;
  size_t idle_bytes_ = 0;
};

}  // namespace deepnlp::core::cuda
