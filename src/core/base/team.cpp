#include "base/team.h"

#include <chrono>
#include <system_error>

namespace deepnlp::core {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

/// An idle helper holds its core for the usual gap between two loops, and then yields it until it
/// is clear that no more are coming.
constexpr microseconds helper_spins(5), helper_yields(2000);

/// A helper that is this late has probably lost its core, and may need the caller's.
constexpr microseconds caller_spins(100);

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Calls `pass()` until `holds()`, and returns false if that takes longer than `limit`.
template <class Condition, class Pass>
bool poll_for(microseconds limit, Condition holds, Pass pass) {
  if (holds()) return true;
  const Clock::time_point end = Clock::now() + limit;
  do {
    pass();
    if (holds()) return true;
  } while (Clock::now() < end);
  return false;
}

}  // namespace

template <class Condition>
void Team::Bell::sleep_until(Condition holds) {
  std::unique_lock lock(mutex_);
  // The flag goes up before the condition is read, so a change is either seen here or rung for.
  for (is_awaited_ = true; !holds(); is_awaited_ = true) {
    rung_.wait(lock);
  }
  is_awaited_ = false;
}

void Team::Bell::ring() {
  if (!is_awaited_ || !is_awaited_.exchange(false)) return;
  const std::lock_guard lock(mutex_);
  rung_.notify_one();
}

bool Team::Helper::claim(State next) {
  State expected = State::offered;
  return state == expected && state.compare_exchange_strong(expected, next);
}

void Team::Helper::wait_for_offer() {
  const auto is_wanted = [this] { return state != State::idle; };
  if (poll_for(helper_spins, is_wanted, relax)) return;
  if (poll_for(helper_yields, is_wanted, std::this_thread::yield)) return;
  offered.sleep_until(is_wanted);
}

void Team::Helper::wait_until_done() {
  const auto is_done = [this] { return state == State::idle; };
  if (!poll_for(caller_spins, is_done, relax)) done.sleep_until(is_done);
}

void Team::Helper::serve(int index) {
  for (wait_for_offer(); state != State::dismissed; wait_for_offer()) {
    if (!claim(State::running)) continue;
    task(closure, index);
    state = State::idle;
    done.ring();
  }
}

Team::~Team() {
  for (Helper& helper : helpers_) {
    helper.state = State::dismissed;
    helper.offered.ring();
    if (helper.thread.joinable()) helper.thread.join();
  }
}

void Team::hire(int helpers) {
  for (auto index = static_cast<int>(helpers_.size()) + 1; index <= helpers; ++index) {
    Helper& helper = helpers_.emplace_back();
    try {
      helper.thread = std::thread(&Helper::serve, &helper, index);
    } catch (const std::system_error&) {
      // The process is at its limit of threads, so the caller will take all of this one's tasks.
    }
  }
}

void Team::run(int count, Task task, const void* closure) {
  hire(count - 1);
  for (int index = 1; index < count; ++index) {
    Helper& helper = helpers_[index - 1];
    helper.task = task;
    helper.closure = closure;
    helper.state = State::offered;
    helper.offered.ring();
  }
  task(closure, 0);
  for (int index = 1; index < count; ++index) {
    if (helpers_[index - 1].claim(State::idle)) task(closure, index);
  }
  for (int index = 1; index < count; ++index) {
    helpers_[index - 1].wait_until_done();
  }
}

}  // namespace deepnlp::core
