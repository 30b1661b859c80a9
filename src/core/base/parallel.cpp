#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <memory>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "base/team.h"

namespace deepnlp::core {
namespace {

#ifdef __SSE2__
/// Denormals cost a hundred cycles each on many x86 processors, and small probabilities and Adam's
/// second moments are full of them. The caller's mode is put back.
class FlushDenormals {
 public:
  FlushDenormals() {
    if ((saved_ & flush) != flush) _mm_setcsr(saved_ | flush);
  }

  ~FlushDenormals() {
    if ((saved_ & flush) != flush) _mm_setcsr(saved_);
  }

 private:
  static constexpr unsigned flush = 0x8000 | 0x0040;  // Results and operands.
  const unsigned saved_ = _mm_getcsr();
};
#else
struct FlushDenormals {};
#endif

thread_local std::unique_ptr<Team> own_team;

/// A loop within a shared loop runs on one thread.
thread_local bool is_in_shared_loop = false;

// A forked child inherits the record of a team but not its threads, so it abandons the record.
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { static_cast<void>(own_team.release()); });

int usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return static_cast<int>(std::max(1u, std::thread::hardware_concurrency()));
}

int container_quota() {
  std::ifstream limits("/sys/fs/cgroup/cpu.max");
  double quota = 0;
  double period = 0;
  if (!(limits >> quota >> period) || period <= 0) return INT_MAX;
  return static_cast<int>(std::max(1.0, std::floor(quota / period)));
}

/// joblib, Dask and batch systems all tell their workers through this variable.
int environment_limit() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const int limit = text ? std::atoi(text) : 0;
  return limit > 0 ? limit : INT_MAX;
}

struct SharedLoop {
  void run_share(int share) const {
    [[maybe_unused]] const FlushDenormals flush;
    is_in_shared_loop = true;
    try {
      body(closure, {count * share / shares, count * (share + 1) / shares}, share);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
    is_in_shared_loop = false;
  }

  int64_t count;
  int shares;
  LoopBody body;
  const void* closure;
  mutable std::atomic<bool> has_failed = false;
  mutable std::exception_ptr failure = nullptr;
};

void share_out(const SharedLoop& loop) {
  const Team::Task task = [](const void* closure, int share) {
    static_cast<const SharedLoop*>(closure)->run_share(share);
  };
  if (!own_team) own_team = std::make_unique<Team>();
  own_team->run(loop.shares, task, &loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace

int available_threads() {
  static const int limit = std::min({container_quota(), environment_limit(), most_threads});
  return std::min(usable_cores(), limit);
}

void run_loop(int threads, int64_t count, int64_t grain, LoopBody body, const void* closure) {
  if (count <= 0) return;
  const int64_t shares = std::min<int64_t>(threads, count / std::max<int64_t>(grain, 1));
  if (shares > 1 && !is_in_shared_loop) {
    return share_out({count, static_cast<int>(shares), body, closure});
  }
  [[maybe_unused]] const FlushDenormals flush;
  body(closure, {0, count}, 0);
}

}  // namespace deepnlp::core
