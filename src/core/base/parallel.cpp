#include "base/parallel.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <exception>
#include <fstream>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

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

#ifdef _OPENMP
// A forked child inherits libgomp's record of a thread pool but not the threads, and would wait
// for them for ever. Dissolving the pool before the fork lets parent and child each start a new
// one.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

int container_quota() {
  std::ifstream limits("/sys/fs/cgroup/cpu.max");
  double quota = 0;
  double period = 0;
  if (!(limits >> quota >> period) || period <= 0) return INT_MAX;
  return static_cast<int>(std::max(1.0, std::floor(quota / period)));
}

void run_team(int threads, int64_t count, int64_t most_shares, LoopBody body, const void* closure) {
  std::exception_ptr failure;
  // The team keeps its size when there are fewer shares: libgomp ends the threads that it drops.
#pragma omp parallel num_threads(threads)
  {
    const int thread = omp_get_thread_num();
    const int64_t shares = std::min<int64_t>(most_shares, omp_get_num_threads());
    try {
      [[maybe_unused]] const FlushDenormals flush;
      if (thread < shares) {
        body(closure, {count * thread / shares, count * (thread + 1) / shares}, thread);
      }
    } catch (...) {
#pragma omp critical(deepnlp_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}
#endif

}  // namespace

int available_threads() {
#ifdef _OPENMP
  static const int quota = container_quota();
  return std::min({omp_get_max_threads(), omp_get_num_procs(), quota});
#else
  return 1;
#endif
}

void run_loop([[maybe_unused]] int threads, int64_t count, [[maybe_unused]] int64_t grain,
              LoopBody body, const void* closure) {
  if (count <= 0) return;
#ifdef _OPENMP
  const int64_t most_shares = count / std::max<int64_t>(grain, 1);
  if (threads > 1 && most_shares > 1 && !omp_in_parallel())
    return run_team(threads, count, most_shares, body, closure);
#endif
  [[maybe_unused]] const FlushDenormals flush;
  body(closure, {0, count}, 0);
}

}  // namespace deepnlp::core
