#include "models/boltzmann/sampling.h"

#include <numeric>

namespace deepnlp::core {
namespace {

Tensor draw_visibles(const BoltzmannMachine& machine, Tensor inputs) {
  if (machine.gaussian) return noisy(inputs, {NoiseKind::gaussian});
  return noisy(sigmoid(inputs), {NoiseKind::bernoulli});
}

/// As the paper spaces its 14,500: 500 up to 0.5, 4,000 more up to 0.9, and 10,000 up to 1.
double inverse_temperature(int64_t step, int64_t steps) {
  const double place = 14'500.0 * static_cast<double>(step) / static_cast<double>(steps);
  if (place < 500) return place / 1000;
  return place < 4500 ? 0.5 + (place - 500) / 10'000 : 0.9 + (place - 4500) / 100'000;
}

double log_mean_exp(const std::vector<double>& values) {
  const double largest = *std::max_element(values.begin(), values.end());
  const auto add = [&](double sum, double value) { return sum + std::exp(value - largest); };
  const double sum = std::accumulate(values.begin(), values.end(), 0.0, add);
  return largest + std::log(sum / static_cast<double>(values.size()));
}

RandomKey read_key(Options& options) {
  return {static_cast<uint64_t>(options.integer("random_state"))};
}

}  // namespace

const OptionTable sampling_options = {{
    Option::integer("n_samples", 1, 0, 1 << 24),
    Option::integer("steps", 1000, 1, 1'000'000'000),
    Option::flag("means", false),
    Option::integer("runs", 100, 1, 10'000),
    Option::integer("temperatures", 14'500, 1, 1'000'000'000),
    Option::integer("random_state", 0, 0, INT64_MAX),
}};

Chain::Chain(Options& options)
    : steps(options.integer("steps")), key(read_key(options)), means(options.flag("means")) {}

Annealing::Annealing(Options& options)
    : runs(options.integer("runs")),
      temperatures(options.integer("temperatures")),
      key(read_key(options)) {}

Simulation::Simulation(const Session& session)
    : backend_(make_backend(session.device, session.threads)),
      tape_(*backend_),
      monitor_(session.on_progress) {}

Tensor Simulation::independent_start(const BoltzmannMachine& machine, int64_t count) {
  const Tensor b = broadcast(machine.visible_biases(tape_), count, machine.visibles());
  return draw_visibles(machine, b);
}

Tensor Simulation::run_chains(const BoltzmannMachine& machine, Tensor start, int64_t steps,
                              bool means) {
  const Matrix h = tape_.matrix(start.rows(), machine.hiddens());
  const Matrix v = tape_.matrix(start.rows(), start.cols()), mean = tape_.matrix(v.rows, v.cols);
  GibbsSampler gibbs(tape_, machine, steps);
  for (int64_t step = 0; step < steps; ++step) {
    gibbs.up(step == 0 ? start.value() : v, step > 0 && !machine.gaussian, h, h);
    gibbs.down(h, mean, v);
    monitor_.poll();
  }
  return tape_.constant(means ? mean : v);
}

/// The models on the way have the visible biases a + beta (b - a), and beta times the rest:
///
///   log p*(v) = v a + beta v (b - a) + sum_j softplus(beta (v W + d))_j
///
/// Gaussian visibles add -|v|^2 / 2 to each, which leaves the last with exp(|b|^2 / 2) too much.
double Simulation::log_partition(const BoltzmannMachine& machine, View<const float> base,
                                 const Annealing& annealing) {
  const auto [runs, temperatures, key] = annealing;
  const int64_t visibles = machine.visibles();
  const Storage state = backend_->matrix(runs, visibles);
  const Storage base_biases = backend_->matrix(1, visibles);
  const Matrix& a = base_biases.matrix;
  backend_->upload(base.data(), a);
  Tape& tape = tape_;
  tape.reset(Tape::Mode::predict, key);
  const Tensor first = tape.constant(a.repeat_row(runs));
  backend_->copy(draw_visibles(machine, first).value(), state.matrix);

  double log_z = static_cast<double>(machine.hiddens()) * std::log(2.0);
  if (machine.gaussian) {
    const Matrix& b = machine.visible_bias.value();
    const double two_pi = 8 * std::atan(1.0);
    log_z += (visibles * std::log(two_pi) + backend_->dot(a, a) - backend_->dot(b, b)) / 2;
  } else {
    log_z += backend_->dot(softplus(tape.constant(a)).value());
  }

  std::vector<double> log_weights(runs);
  std::vector<float> log_ratios(runs);
  for (int64_t step = 1; step <= temperatures; ++step) {
    tape.reset(Tape::Mode::predict, key.split(~step));
    const double last_beta = inverse_temperature(step - 1, temperatures);
    const double beta = inverse_temperature(step, temperatures);
    const Tensor v = tape.constant(state.matrix);
    const Tensor b_minus_a = machine.visible_biases(tape) - tape.constant(a);
    const Tensor z = machine.hidden_inputs(v), beta_z = beta * z;

    // Each run's weight gains the factor p*_beta(v) / p*_last_beta(v).
    const Tensor hidden_term = sum_of_cols(softplus(beta_z) - softplus(last_beta * z));
    const Tensor log_ratio = hidden_term + (beta - last_beta) * transposed_affine(v, b_minus_a, {});
    backend_->download(log_ratio.value(), log_ratios.data());
    std::transform(log_ratios.begin(), log_ratios.end(), log_weights.begin(), log_weights.begin(),
                   std::plus());

    // A Gibbs step in the model at this temperature.
    const Tensor h = noisy(sigmoid(beta_z), {NoiseKind::bernoulli});
    const Tensor a_rows = tape.constant(a.repeat_row(runs));
    const Tensor inputs = beta * machine.visible_inputs(h) + (1 - beta) * a_rows;
    backend_->copy(draw_visibles(machine, inputs).value(), state.matrix);
    monitor_.poll();
  }
  return log_z + log_mean_exp(log_weights);
}

}  // namespace deepnlp::core
