#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace deepnlp::core {

struct EpochRecord {
  double loss;                  ///< The mean over the epoch.
  std::optional<double> score;  ///< On the validation data.
};

using History = std::vector<EpochRecord>;

struct Progress {
  double epochs_done = 0;
  int64_t epochs = 0;                 ///< 0 while the data is being prepared.
  std::optional<EpochRecord> latest;  ///< In the one report that ends an epoch.
};

/// Reports progress on the training thread. The callback cancels training by throwing.
class Monitor {
 public:
  using Callback = std::function<void(const Progress&)>;

  explicit Monitor(Callback callback = nullptr) : callback_(std::move(callback)) {}

  /// Call this often: it reports at most ten times a second.
  void poll() {
    if (callback_ && Clock::now() >= next_report_) report();
  }

  void report() {
    if (callback_) callback_(progress);
    next_report_ = Clock::now() + std::chrono::milliseconds(100);
  }

  Progress progress;

 private:
  using Clock = std::chrono::steady_clock;

  Callback callback_;
  Clock::time_point next_report_ = {};
};

}  // namespace deepnlp::core
