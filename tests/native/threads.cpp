#include <atomic>
#include <thread>

#include "base/parallel.h"
#include "harness.h"

namespace deepnlp::core {
namespace {

/// With more threads than cores, helpers lose their cores and their tasks at every point.
void count_in_many_loops(int threads) {
  std::vector<int> visits(100);
  for (int round = 1; round <= 300; ++round) {
    parallel_for(threads, 100, 1 + round % 30, [&](Range share, int) {
      for (int64_t i = share.begin; i < share.end; ++i) {
        ++visits[i];
      }
    });
    CHECK(std::count(visits.begin(), visits.end(), round) == 100, "in round ", round);
    // Long enough for the helpers to fall asleep.
    if (round % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST(threads_run_each_share_of_a_loop_once) {
  std::thread other(count_in_many_loops, 3);
  count_in_many_loops(16);
  other.join();
}

TEST(a_sleeping_thread_wakes_to_help_and_its_failure_reaches_the_caller) {
  for (int round = 0; round < 2; ++round) {
    std::atomic<bool> has_begun = false;
    std::string failure;
    try {
      parallel_for(2, 2, 1, [&](Range, int thread) {
        while (thread == 0 && !has_begun) {
          std::this_thread::yield();
        }
        if (thread == 0) return;
        has_begun = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        reject("share 1");
      });
    } catch (const Error& error) {
      failure = error.what();
    }
    CHECK(failure == "share 1", failure);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

TEST(a_loop_within_a_loop_has_one_thread) {
  std::atomic<int> whole_loops = 0;
  parallel_for(4, 4, 1, [&](Range, int) {
    parallel_for(4, 8, 1, [&](Range share, int) { whole_loops += share.end - share.begin == 8; });
  });
  CHECK(whole_loops == 4, whole_loops.load());
}

}  // namespace
}  // namespace deepnlp::core
