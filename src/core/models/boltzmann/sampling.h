// Long Gibbs runs on a trained machine. They poll the monitor, so that they can be cancelled.
#pragma once

#include "models/boltzmann/machine.h"
#include "models/training.h"

namespace deepnlp::core {

/// The arguments of sampling and of annealing.
extern const OptionTable sampling_options;

/// How to run a Gibbs chain.
struct Chain {
  /// Reads `steps`, `random_state` and `means`.
  explicit Chain(Options& options);

  int64_t steps;
  RandomKey key;
  bool means;  ///< End with E[v | h], and not with a sample.
};

struct Annealing {
  /// Reads `runs`, `temperatures` and `random_state`.
  explicit Annealing(Options& options);

  int64_t runs, temperatures;
  RandomKey key;
};

/// A session's back end, with a tape and a monitor.
class Simulation {
 public:
  explicit Simulation(const Session& session);

  /// Calls `draw(tape, rows)` on blocks of `count` rows, and writes what it gives.
  template <class Draw>
  void in_blocks(int64_t count, int64_t widest, RandomKey key, float* out, Draw draw) {
    const int64_t block = std::clamp<int64_t>((1 << 20) / widest, 1, 256);
    for (int64_t first = 0; first < count; first += block) {
      tape_.reset(Tape::Mode::predict, key.split(first));
      const Matrix result = draw(tape_, Range{first, std::min(first + block, count)}).value();
      backend_->download(result, out + first * result.cols);
    }
  }

  /// The first visibles of `count` chains, drawn from the visible biases alone.
  Tensor independent_start(const BoltzmannMachine& machine, int64_t count);

  /// The visibles after some Gibbs steps from `v`.
  Tensor run_chains(const BoltzmannMachine& machine, Tensor v, int64_t steps, bool means);

  /// log Z by annealed importance sampling (Salakhutdinov and Murray 2008), from the model whose
  /// visibles are independent with the biases `base`.
  double log_partition(const BoltzmannMachine& machine, View<const float> base,
                       const Annealing& annealing);

 private:
  std::unique_ptr<Backend> backend_;
  Tape tape_;
  Monitor monitor_;
};

}  // namespace deepnlp::core
