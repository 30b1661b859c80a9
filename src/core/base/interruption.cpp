#include "base/interruption.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace deepnlp::core {
namespace {

constexpr std::chrono::milliseconds check_interval(50);

/// The one that was made on this thread, which alone may run its check.
thread_local Interruption* own_interruption = nullptr;

/// The flag of the thread for which this one is running a share.
thread_local const std::atomic<bool>* stop_flag = nullptr;

/// Ends another thread's share quietly, since the check's own exception is on its way to the
/// caller.
struct Abandoned {};

}  // namespace

Interruption::Interruption(Check check)
    : check_(check),
      outer_(std::exchange(own_interruption, this)),
      next_check_(std::chrono::steady_clock::now() + check_interval) {}

Interruption::~Interruption() {
  own_interruption = outer_;
}

bool Interruption::is_pending() noexcept {
  if (!own_interruption) return stop_flag && *stop_flag;
  own_interruption->check_if_due();
  return own_interruption->has_happened_;
}

void Interruption::poll() {
  if (!is_pending()) return;
  if (!own_interruption) throw Abandoned();
  std::rethrow_exception(own_interruption->reason_);
}

void Interruption::check_if_due() noexcept {
  if (has_happened_ || std::chrono::steady_clock::now() < next_check_) return;
  try {
    check_();
  } catch (...) {
    reason_ = std::current_exception();
    has_happened_ = true;
  }
  next_check_ = std::chrono::steady_clock::now() + check_interval;
}

class Interruption::Loop {
 public:
  Loop(Interruption& owner, int64_t count, LoopBody body, const void* closure)
      : owner_(owner), body_(body), closure_(closure), unstarted_(count), unfinished_(count) {}

  void run_share(Range range, int thread) const {
    try {
      const Share share(*this, range.end - range.begin);
      body_(closure_, range, thread);
    } catch (const Abandoned&) {
      return;
    }
    // With no share left to take, the caller goes on checking until the others are done.
    if (own_interruption == &owner_ && unstarted_ == 0) wait_for_others();
  }

 private:
  /// Counts a share's items as started, and then as finished.
  struct Share {
    Share(const Loop& loop, int64_t size)
        : loop(loop), size(size), outer_flag(std::exchange(stop_flag, &loop.owner_.has_happened_)) {
      loop.unstarted_ -= size;
    }

    ~Share() {
      stop_flag = outer_flag;
      const std::lock_guard lock(loop.mutex_);
      loop.unfinished_ -= size;
      loop.finished_.notify_one();
    }

    const Loop& loop;
    int64_t size;
    const std::atomic<bool>* outer_flag;
  };

  void wait_for_others() const {
    std::unique_lock lock(mutex_);
    while (!finished_.wait_for(lock, check_interval, [this] { return unfinished_ == 0; })) {
      lock.unlock();
      poll();
      lock.lock();
    }
  }

  Interruption& owner_;
  LoopBody body_;
  const void* closure_;
  mutable std::atomic<int64_t> unstarted_;
  mutable int64_t unfinished_;
  mutable std::mutex mutex_;
  mutable std::condition_variable finished_;
};

void Interruption::run_loop(int threads, int64_t count, int64_t grain, LoopBody body,
                            const void* closure) {
  const bool may_be_shared = threads > 1 && count >= 2 * grain;
  if (!own_interruption || !may_be_shared)
    return core::run_loop(threads, count, grain, body, closure);
  const Loop loop(*own_interruption, count, body, closure);
  parallel_for(threads, count, grain,
               [&](Range range, int thread) { loop.run_share(range, thread); });
}

}  // namespace deepnlp::core
