#include "models/boltzmann/objectives.h"

namespace deepnlp::core {

const OptionTable cd_options = {{
    Option::integer("k", 1, 1, 1000, "Gibbs steps for each update."),
    Option::flag("persistent", false,
                 "Continue the chains from one update to the next, which gives a better density."),
    Option::number("sparsity_target", 0, Bounds::below_one,
                   "The share of the time that a hidden unit should be on, or 0 for no target."),
    Option::number("sparsity", 1, Bounds::non_negative, "The weight of that target."),
}};

const OptionTable machine_options = {
    {
        Option::choice("visible", varies, "binary gaussian",
                       "\"binary\", for values from 0 to 1, or \"gaussian\", which standardises "
                       "the columns. By default it is Gaussian for dense data outside that range."),
    },
    {&cd_options}};

CdOptions::CdOptions(Options& options)
    : steps(options.integer("k")),
      persistent(options.flag("persistent")),
      sparsity_target(options.number("sparsity_target")) {
  if (sparsity_target > 0) sparsity = options.number("sparsity");
}

ContrastiveDivergence::ContrastiveDivergence(Backend& backend, const BoltzmannMachine& machine,
                                             const CdOptions& options, int64_t batch_size,
                                             bool is_sparse)
    : machine_(machine), options_(options), is_sparse_(is_sparse && !machine.gaussian) {
  if (options.persistent) chains_ = backend.zeros(batch_size, machine.hiddens());
}

void ContrastiveDivergence::track(Checkpoint& checkpoint) {
  if (!options_.persistent) return;
  checkpoint.track("chains", chains_.matrix);
  checkpoint.track(batches_);
}

ContrastiveDivergence::Result ContrastiveDivergence::operator()(Tensor data) {
  Tape& tape = data.tape();
  // The fantasies lie below the data, so that one product gives the weights' gradient.
  const int64_t n = data.rows();
  const Matrix visible = tape.matrix(2 * n, machine_.visibles());
  const Matrix hidden = tape.matrix(2 * n, machine_.hiddens());
  const Matrix fantasies = visible.slice_rows(n, n), data_hidden = hidden.slice_rows(0, n);
  tape.backend().copy(data.value(), visible.slice_rows(0, n));

  const bool persists = options_.persistent;
  const Matrix states = persists ? chains_.matrix.slice_rows(0, n) : tape.matrix(n, hidden.cols);
  GibbsSampler gibbs(tape, machine_, options_.steps);
  gibbs.up(data.value(), is_sparse_, data_hidden, persists && batches_ > 0 ? Matrix{} : states);
  batches_ += 1;
  for (int64_t step = 1; step <= options_.steps; ++step) {
    gibbs.down(states, fantasies, fantasies);
    const bool goes_on = persists || step < options_.steps;
    gibbs.up(fantasies, is_sparse_, hidden.slice_rows(n, n), goes_on ? states : Matrix{});
  }

  Tensor estimate;
  tape.without_recording([&] { estimate = estimate_loss(data, tape.constant(data_hidden)); });
  const Tensor loss =
      tape.record_if(tape.recording(), estimate.value(), [=](Tape& tape, const Matrix& scale) {
        if (options_.sparsity > 0) encourage_sparsity(tape, data_hidden);
        add_gradients(tape, visible, hidden, scale);
      });
  return {loss, tape.constant(fantasies)};
}

/// Samples a few rows, and a few units of each, which is all that a mean over an epoch needs.
Tensor ContrastiveDivergence::estimate_loss(Tensor data, Tensor p) const {
  const int64_t count = std::min<int64_t>(data.rows(), 16), units = machine_.visibles();
  const double share = static_cast<double>(data.rows()) / static_cast<double>(count);
  data = slice_rows(data, 0, count);
  p = slice_rows(p, 0, count);
  if (machine_.gaussian) return share * sum_of_rows(machine_.reconstruction_error(data, p));

  Tape& tape = data.tape();
  const int64_t each = std::clamp<int64_t>(8192 / (count * machine_.hiddens()), 1, units);
  const RandomKey key = tape.next_key();
  const View<int32_t> rows = tape.host_array<int32_t>(count * each);
  const View<int32_t> flipped = tape.host_array<int32_t>(count * each);
  const View<int32_t> places = tape.host_array<int32_t>(count * each);
  for (int32_t i = 0; i < count * each; ++i) {
    rows[i] = static_cast<int32_t>(i / each);
    const int64_t first = key.below(static_cast<uint32_t>(units), rows[i]);
    flipped[i] = static_cast<int32_t>((first + i % each * units / each) % units);
    places[i] = static_cast<int32_t>(rows[i] * units + flipped[i]);
  }
  const Tensor values = gather(reshape(data, count * units, 1), places);
  const Tensor z = log(p + 1e-6) - log(1 - p + 1e-6);  // The logit undoes p = logistic(z).
  const Tensor losses = softplus(machine_.flip_differences(z, rows, flipped, values));
  const double weight = share * static_cast<double>(units) / static_cast<double>(each);
  return weight * sum_of_rows(losses);
}

/// Adds sparsity (q - target) to the gradient of each unit's input, where q is its mean activity
/// on the batch (Hinton 2010). The data's probabilities enter that gradient with a minus.
void ContrastiveDivergence::encourage_sparsity(Tape& tape, const Matrix& p) const {
  const Matrix sums = tape.matrix(1, p.cols);
  tape.backend().run(ColumnSum{p, sums});
  const double weight = options_.sparsity;
  tape.backend().run(Combine{p, p, 1, sums.repeat_row(p.rows),
                             -weight / static_cast<double>(p.rows),
                             weight * options_.sparsity_target});
}

/// dF/dW = -v^T p, dF/dd = -p, and dF/db = -v up to a term that cancels.
void ContrastiveDivergence::add_gradients(Tape& tape, const Matrix& visible, const Matrix& hidden,
                                          const Matrix& scale) const {
  Backend& backend = tape.backend();
  const int64_t n = visible.rows / 2;
  const Matrix signs = tape.matrix(2 * n, 1);
  backend.run(Combine{signs.slice_rows(0, n), scale.repeat_row(n), -1});
  backend.copy(scale.repeat_row(n), signs.slice_rows(n, n));
  backend.run(Multiply{hidden, signs, hidden});

  tape.add_outer_products(tape.parameter(machine_.up.weights), visible, hidden, is_sparse_);

  const Tape::Target d = tape.target(tape.parameter(machine_.up.bias));
  backend.run(ColumnSum{hidden, d.gradient, d.accumulate});
  const Tape::Target b = tape.target(tape.parameter(machine_.visible_bias));
  backend.run(
      Product{signs.reshape(1, 2 * n), visible, b.gradient.reshape(1, visible.cols), b.accumulate});
}

Tensor RatioMatching::loss(Tape& tape, View<const int32_t> examples) {
  const Batch v = sampler_.rows().batch(tape, examples);
  const ColumnSampler::Sample sample = sampler_.draw(tape, v.sparse);
  const HostBags& units = sample.columns;
  const View<int32_t> rows = tape.host_array<int32_t>(units.ids.size());
  for (int32_t row = 0; row < units.count(); ++row) {
    std::fill(rows.begin() + units.begin(row), rows.begin() + units.begin(row + 1), row);
  }
  const auto count = static_cast<int64_t>(rows.size());
  const Tensor values = tape.input(sample.values.data(), count, 1);
  const Tensor delta =
      machine_.flip_differences(machine_.hidden_inputs(v), rows, units.ids, values);
  const Tensor ratio = sigmoid(reshape(delta, 1, count));
  return ratio * ratio * tape.input(units.weights.data(), 1, count);
}

}  // namespace deepnlp::core
