// Lets a host end a long prediction, as Python does on Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>

#include "base/parallel.h"

namespace deepnlp::core {

/// While it lives, long work on this thread calls `check` about twenty times a second. The check
/// ends the work by throwing.
class Interruption {
 public:
  using Check = void (*)();

  explicit Interruption(Check check);
  ~Interruption();

  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// Call this often, and only where an exception leaves nothing half changed.
  static void poll();

  /// For code that cannot throw. If it is true, give up the work and then call `poll`.
  static bool is_pending() noexcept;

  static void run_loop(int threads, int64_t count, int64_t grain, LoopBody body,
                       const void* closure);

 private:
  class Loop;

  void check_if_due() noexcept;

  Check check_;
  Interruption* outer_;
  std::chrono::steady_clock::time_point next_check_;
  std::exception_ptr reason_;
  std::atomic<bool> has_happened_ = false;
};

/// `parallel_for` for shares that may take long: an interruption ends those on other threads too.
template <class Body>
void interruptible_for(int threads, int64_t count, int64_t grain, const Body& body) {
  const LoopBody call = [](const void* closure, Range range, int thread) {
    (*static_cast<const Body*>(closure))(range, thread);
  };
  Interruption::run_loop(threads, count, grain, call, &body);
}

}  // namespace deepnlp::core
