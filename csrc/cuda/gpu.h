#pragma once

#include <mutex>

#include "base/memory.h"
#include "pool.h"

namespace deepnlp::core::cuda {

/// Sole use of the process's GPU, for as long as the object lives. The first one sets the GPU up.
/// All back ends share one queue, which is what lets them use each other's memory.
class Gpu {
 public:
  Gpu();

  Queue& queue() const;
  Buffer allocate(size_t bytes) const;

 private:
  struct State;
  static State& shared_state();

  State& state_;
  std::lock_guard<std::recursive_mutex> lock_;
};

}  // namespace deepnlp::core::cuda
