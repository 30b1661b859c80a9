#include "models/boltzmann/machine.h"

#include "base/error.h"
#include "base/hash.h"

namespace deepnlp::core {

BoltzmannMachine::BoltzmannMachine(Parameters& parameters, const std::string& name,
                                   int64_t visible_count, int64_t hidden_count, bool is_gaussian)
    : up(parameters, name, visible_count, hidden_count, Function::logistic),
      visible_bias(parameters.add_bias(name + ".visible_bias", visible_count, 1)),
      gaussian(is_gaussian) {
  up.weights.initial_radius = 0.01 * std::sqrt(3.0);  // A deviation of 0.01.
}

void BoltzmannMachine::start_from(const ColumnStatistics& columns) {
  if (!gaussian) visible_bias.initial_values = columns.log_odds();
}

Tensor BoltzmannMachine::visible_biases(Tape& tape) const {
  return reshape(tape.parameter(visible_bias), 1, visibles());
}

Tensor BoltzmannMachine::hidden_inputs(const Batch& v) const {
  const Tensor d = v.tape().parameter(up.bias), W = v.tape().parameter(up.weights);
  return affine(v, W, d);
}

Tensor BoltzmannMachine::visible_inputs(Tensor h) const {
  const Tensor b = visible_biases(h.tape()), W = h.tape().parameter(up.weights);
  return transposed_affine(h, W, b);
}

Tensor BoltzmannMachine::visible_means(Tensor h) const {
  const Tensor z = visible_inputs(h);
  return gaussian ? z : sigmoid(z);
}

Tensor BoltzmannMachine::free_energy(const Batch& v) const {
  Tape& tape = v.tape();
  const Tensor hidden_term = sum_of_cols(softplus(hidden_inputs(v)));
  if (!gaussian) return -affine(v, tape.parameter(visible_bias), {}) - hidden_term;
  const Tensor b = broadcast(visible_biases(tape), v.count(), visibles());
  return squared_distances(v.as_dense(), b) / 2 - hidden_term;
}

Tensor BoltzmannMachine::reconstruction_error(Tensor v, Tensor p) const {
  return squared_distances(v, visible_means(p));
}

/// With s = 1 - 2 v_k, the difference is s b_k + sum_j softplus(z_j + s W_kj) - softplus(z_j).
Tensor BoltzmannMachine::flip_differences(Tensor z, View<const int32_t> rows,
                                          View<const int32_t> units, Tensor values) const {
  Tape& tape = z.tape();
  const Tensor s = 1 - 2 * values;
  const Tensor W_k = gather(tape.parameter(up.weights), units);
  const Tensor b_k = gather(tape.parameter(visible_bias), units);
  const Tensor before = gather(softplus(z), rows);
  const Tensor after = softplus(gather(z, rows) + scale_rows(W_k, s));
  return s * b_k + sum_of_cols(after - before);
}

/// log P(v_k | the other units) = -softplus(F(v) - F(v with unit k flipped))
Tensor BoltzmannMachine::pseudo_likelihood(const Batch& v) const {
  Tape& tape = v.tape();
  constexpr int64_t most_zeros = 1024;
  const View<float> values = tape.host_array<float>(visibles());
  const View<float> weights = tape.host_array<float>(visibles());
  const View<int32_t> units = tape.host_array<int32_t>(visibles());
  tape.backend().download(v.as_dense().value(), values.data());

  // The first zero depends on the row alone, so that the result does too.
  const auto stride = static_cast<uint64_t>((visibles() + most_zeros - 1) / most_zeros);
  uint64_t next_zero = checksum({reinterpret_cast<char*>(values.data()), values.bytes()}) % stride;
  int64_t count = 0;
  for (int32_t k = 0; k < visibles(); ++k) {
    const bool is_due = static_cast<uint64_t>(k) == next_zero;
    if (is_due) next_zero += stride;
    if (values[k] == 0 && !is_due) continue;
    weights[count] = values[k] == 0 ? -static_cast<float>(stride) : -1;
    values[count] = values[k];
    units[count++] = k;
  }
  const View<int32_t> rows = tape.host_array<int32_t>(count, 0);
  const Tensor v_k = tape.input(values.data(), count, 1);
  const Tensor delta = flip_differences(hidden_inputs(v), rows, units.slice(0, count), v_k);
  return matmul(tape.input(weights.data(), 1, count), softplus(delta));
}

bool read_gaussian(Options& options, const Rows* data, const ColumnStatistics* columns) {
  const bool fits_binary = !columns || columns->is_within_unit_range();
  const char* usual = fits_binary || data->sparse() ? "binary" : "gaussian";
  const bool gaussian = options.choice("visible", usual) == "gaussian";
  if (!gaussian && !fits_binary) {
    reject("binary units need values from 0 to 1, but X runs from ", columns->lowest, " to ",
           columns->highest, "; use X > 0, or fit a model whose visible is \"gaussian\"");
  }
  return gaussian;
}

GibbsSampler::GibbsSampler(Tape& tape, const BoltzmannMachine& machine, int64_t steps)
    : tape_(tape),
      machine_(machine),
      weights_(tape.read(tape.parameter(machine.up.weights))),
      hidden_bias_(machine.up.bias.value()),
      visible_bias_(machine.visible_bias.value().reshape(1, machine.visibles())) {
  if (steps > 2) packed_transpose_ = tape.pack(weights_, true);
}

void GibbsSampler::up(const Matrix& v, bool is_sparse, const Matrix& probabilities,
                      const Matrix& states) {
  Product op = {v, weights_, probabilities};
  op.bias = hidden_bias_;
  op.function = Function::logistic;
  op.sparse_a = is_sparse;
  if (!states) return tape_.backend().run(op);
  tape_.backend().run(
      SampledProduct{op, {NoiseKind::bernoulli, tape_.next_key(), probabilities, states}});
}

void GibbsSampler::down(const Matrix& h, const Matrix& means, const Matrix& states) {
  Product op = {h, weights_, means};
  op.transpose_b = true;
  op.packed_b = packed_transpose_;
  op.bias = visible_bias_;
  op.function = machine_.gaussian ? Function::identity : Function::logistic;
  const NoiseKind kind = machine_.visible_noise();
  tape_.backend().run(SampledProduct{op, {kind, tape_.next_key(), means, states}});
}

}  // namespace deepnlp::core
