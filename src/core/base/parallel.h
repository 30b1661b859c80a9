#pragma once

#include <cstdint>

namespace deepnlp::core {

/// One thread's share of a loop.
struct Range {
  int64_t begin;
  int64_t end;
};

constexpr int most_threads = 1024;

/// The cores that this process may use, after affinity, OMP_NUM_THREADS and a container's quota.
int available_threads();

using LoopBody = void (*)(const void* closure, Range range, int thread);
void run_loop(int threads, int64_t count, int64_t grain, LoopBody body, const void* closure);

/// Calls `body(range, thread)` on equal, consecutive shares of [0, count), none smaller than
/// `grain`. Denormal numbers are flushed to zero meanwhile. An exception reaches the caller.
template <class Body>
void parallel_for(int threads, int64_t count, int64_t grain, const Body& body) {
  const LoopBody call = [](const void* closure, Range range, int thread) {
    (*static_cast<const Body*>(closure))(range, thread);
  };
  run_loop(threads, count, grain, call, &body);
}

}  // namespace deepnlp::core
