#include <cmath>

#include "train/descent.h"
#include "train/flat_weights.h"
#include "train/minimizer.h"

namespace deepnlp::core {
namespace {

class BatchDescent final : public Descent {
 public:
  explicit BatchDescent(const Run& run)
      : run_(run),
        tape_(run.backend),
        examples_(run.objective.all_examples()),
        weights_(run.backend, run.parameters),
        minimizer_(
            run.backend, [this](const Matrix& x, const Matrix& g) { return evaluate(x, g); },
            weights_.all(), run.options.memory) {
    weights_.take_from_model();
  }

  double run_epoch(int64_t epoch) override {
    const double before = epoch == 0 ? INFINITY : minimizer_.value();
    const bool moved = minimizer_.iterate();
    const double after = minimizer_.value();
    converged_ = !moved || before - after <= run_.options.tolerance * std::abs(after);
    weights_.give_to_model();
    return after;
  }

  bool converged() const override { return converged_ != 0; }

  void track(Checkpoint& checkpoint) override {
    minimizer_.track(checkpoint);
    checkpoint.track(converged_);
  }

 private:
  /// The mean loss + (l2 / 2) |W|^2, in batches so that memory does not grow with the data.
  double evaluate(const Matrix& x, const Matrix& total_gradient) {
    constexpr int64_t batch_units = 1024;
    Backend& backend = run_.backend;
    weights_.give_to_model(x);
    backend.fill(total_gradient, 0);

    const double scale = 1 / static_cast<double>(run_.objective.total_units());
    double value = 0;
    int64_t batches = 0;
    run_.objective.for_each_batch(examples_, batch_units, [&](auto batch, int64_t) {
      if (!run_.takes(batches++)) return;
      tape_.reset(Tape::Mode::train, run_.options.epoch_key(0).split(batch[0]));
      const Tensor loss = run_.with_rehearsal(run_.objective.loss(tape_, batch), batch);
      value += scale * backend.dot(loss.value());
      tape_.backward(loss, scale);
      for (const Gradient& gradient : tape_.gradients()) {
        add_gradient(backend, gradient, weights_.part(total_gradient, *gradient.parameter));
      }
      run_.monitor.poll();
    });

    if (run_.cluster) {
      std::vector<float> numbers(total_gradient.size());
      backend.download(total_gradient, numbers.data());
      run_.cluster->add_up(numbers);
      backend.upload(numbers.data(), total_gradient);
      run_.cluster->add_up_exactly({&value, 1});
    }

    if (run_.retention) value += run_.retention->add_penalty(weights_, total_gradient);
    const double l2 = run_.options.step.l2;
    for (const Parameter& parameter : run_.parameters) {
      if (l2 == 0 || !parameter.is_penalized()) continue;
      const Matrix gradient = weights_.part(total_gradient, parameter);
      backend.run(Combine{gradient, gradient, 1, parameter.value(), l2});
      value += l2 / 2 * backend.dot(parameter.value(), parameter.value());
    }
    return value;
  }

  Run run_;
  Tape tape_;
  std::vector<int32_t> examples_;
  FlatWeights weights_;
  Minimizer minimizer_;
  double converged_ = 0;
};

}  // namespace

std::unique_ptr<Descent> make_batch_descent(const Run& run) {
  return std::make_unique<BatchDescent>(run);
}

}  // namespace deepnlp::core
