#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/memory.h"

namespace deepnlp::core {

/// The threads that help one calling thread with its loops.
///
/// A training step has dozens of loops of some microseconds each, so helpers must spin between them
/// to be of any use. Two rules keep that harmless when other programs want the cores. The caller
/// takes back any task that its helper has not begun, so it never waits for a thread that has no
/// core. And an idle helper keeps offering its core to whatever else is ready to run.
class Team {
 public:
  /// It must not throw.
  using Task = void (*)(const void* closure, int index);

  ~Team();

  /// Calls `task(closure, i)` once for each i below `count`. Helper i - 1 has the first claim on
  /// task i, so that the data of a task stays in one core's cache from loop to loop.
  void run(int count, Task task, const void* closure);

 private:
  enum class State { idle, offered, running, dismissed };

  /// Where one thread sleeps until another has changed something.
  class Bell {
   public:
    template <class Condition>
    void sleep_until(Condition holds);
    void ring();

   private:
    std::atomic<bool> is_awaited_ = false;
    std::mutex mutex_;
    std::condition_variable rung_;
  };

  struct alignas(cache_line) Helper {
    void serve(int index);
    void wait_for_offer();
    void wait_until_done();

    /// Whether this thread was the one to take the task that was offered.
    bool claim(State next);

    std::atomic<State> state = State::idle;
    Task task = nullptr;
    const void* closure = nullptr;
    Bell offered, done;
    std::thread thread;
  };

  void hire(int helpers);

  std::deque<Helper> helpers_;
};

}  // namespace deepnlp::core
