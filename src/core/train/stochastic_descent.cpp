#include <cmath>

#include "train/descent.h"
#include "train/flat_weights.h"
#include "train/stepper.h"

namespace deepnlp::core {
namespace {

/// The mean of the late iterates. A mean over every step would cost the whole of each table every
/// step, so it is taken over snapshots at even intervals.
class WeightAverage {
 public:
  explicit WeightAverage(const Run& run)
      : mean_(run.backend, run.parameters),
        iterate_(run.backend, run.parameters),
        next_time_(static_cast<double>(run.options.epochs) * (1 - run.options.average)) {}

  bool due(double time) const { return time >= next_time_; }

  void add_snapshot(double time) {
    constexpr double snapshots_per_epoch = 8;
    count_ += 1;
    mean_.take_from_model(1 / count_);
    next_time_ = (std::floor(time * snapshots_per_epoch) + 1) / snapshots_per_epoch;
  }

  /// Puts the mean in the model, until `resume` puts the iterate back.
  void present() const {
    if (count_ == 0) return;
    iterate_.take_from_model();
    mean_.give_to_model();
  }

  void resume() const {
    if (count_ > 0) iterate_.give_to_model();
  }

  void track(Checkpoint& checkpoint) {
    checkpoint.track("average.mean", mean_.all());
    checkpoint.track("average.iterate", iterate_.all());
    checkpoint.track(count_);
    checkpoint.track(next_time_);
  }

 private:
  FlatWeights mean_, iterate_;
  double count_ = 0;
  double next_time_;
};

class StochasticDescent final : public Descent {
 public:
  explicit StochasticDescent(const Run& run)
      : run_(run),
        tape_(run.backend),
        stepper_(tape_, run.parameters, run.options),
        total_units_(static_cast<double>(run.objective.total_units())),
        loss_sum_(run.backend.allocate(sizeof(double))) {
    if (run.options.average > 0) average_.emplace(run);
  }

  double run_epoch(int64_t epoch) override {
    const RandomKey key = run_.options.epoch_key(epoch);
    if (average_) average_->resume();
    run_.objective.begin_epoch(epoch);

    // Dividing by the nominal size gives every unit the same weight, whichever batch it falls in.
    const double scale = 1 / std::min(static_cast<double>(run_.options.batch_size), total_units_);
    auto* loss_sum = reinterpret_cast<double*>(loss_sum_.get());
    double& time = run_.monitor.progress.epochs_done = static_cast<double>(epoch);
    int64_t units_done = 0;
    // Clipping by the norm needs the whole gradient before any weight moves.
    const auto sums = run_.options.step.clip_norm > 0 ? Tape::Sums::finished : Tape::Sums::deferred;
    const auto take_step = [&](View<const int32_t> batch, int64_t units) {
      tape_.reset(Tape::Mode::train, key.split(1 + units_done));
      const double rate = run_.options.rate_at(time);
      const bool is_fused = run_.objective.takes_own_steps();
      const Tensor loss =
          is_fused ? run_.objective.step(tape_, batch, rate) : run_.objective.loss(tape_, batch);
      run_.backend.run(Dot{loss.value(), {}, loss_sum, units_done > 0});
      if (!is_fused) {
        tape_.backward(loss, scale, sums);
        stepper_.step(rate);
      }

      units_done += units;
      time = static_cast<double>(epoch) + static_cast<double>(units_done) / total_units_;
      if (average_ && average_->due(time)) {
        stepper_.settle();
        average_->add_snapshot(time);
      }
      run_.monitor.poll();
    };
    for (int32_t part = 0; part < run_.objective.part_count(); ++part) {
      run_.objective.load_part(part, key.split(0).split(0));
      std::vector<int32_t> order = run_.objective.all_examples();
      shuffle(order, part == 0 ? key.split(0) : key.split(0).split(part));
      run_.objective.for_each_batch(order, run_.options.batch_size, take_step);
    }

    stepper_.settle();
    if (average_) average_->present();
    return run_.backend.read(loss_sum) / total_units_;
  }

  void track(Checkpoint& checkpoint) override {
    stepper_.track(checkpoint);
    if (average_) average_->track(checkpoint);
  }

 private:
  Run run_;
  Tape tape_;
  Stepper stepper_;
  std::optional<WeightAverage> average_;
  double total_units_;
  Buffer loss_sum_;
};

}  // namespace

std::unique_ptr<Descent> make_stochastic_descent(const Run& run) {
  return std::make_unique<StochasticDescent>(run);
}

}  // namespace deepnlp::core
