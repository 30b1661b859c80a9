#include "graph/recurrence.h"

#include <numeric>

#include "graph/operations.h"

namespace deepnlp::core {
namespace {

/// The matrices of an unrolled LSTM, with a row for each place.
struct Unrolled {
  int64_t step_count() const { return static_cast<int64_t>(starts.size()) - 1; }

  Matrix at(const Matrix& all, int64_t step) const {
    return all.slice_rows(starts[step], starts[step + 1] - starts[step]);
  }

  /// The rows from which that step follows on.
  Matrix before(const Matrix& all, int64_t step) const {
    return all.slice_rows(starts[step - 1], starts[step + 1] - starts[step]);
  }

  Matrix outputs(const Matrix& some_states) const {
    return some_states.slice_cols(0, states.cols / 2);
  }

  Lstm cell(int64_t step) const {
    return {at(gates, step), step > 0 ? before(states, step) : zeros, at(states, step)};
  }

  View<const int32_t> starts;
  Matrix gates, states, zeros;
};

/// Adds h'^T delta over all the steps but the first, as one product.
void add_recurrent_gradient(Tape& tape, const Unrolled& run, Tensor recurrent,
                            const Matrix& delta) {
  const int64_t first = run.starts[1], count = delta.rows - first;
  if (count == 0) return;
  const View<int32_t> earlier = tape.host_array<int32_t>(count);
  for (int64_t step = 1; step < run.step_count(); ++step) {
    std::iota(earlier.begin() + run.starts[step] - first,
              earlier.begin() + run.starts[step + 1] - first, run.starts[step - 1]);
  }
  const Matrix inputs = tape.matrix(count, recurrent.rows());
  tape.backend().run(BagSum{run.outputs(run.states), {count, tape.to_device(earlier)}, inputs});
  tape.add_layer_gradients(recurrent, {}, inputs, delta.slice_rows(first, count));
}

void step_backwards(Tape& tape, const Unrolled& run, Tensor gates, Tensor recurrent,
                    const Matrix& of_outputs) {
  Backend& backend = tape.backend();
  const Matrix of_states = tape.matrix(run.states.rows, run.states.cols);
  backend.fill(of_states, 0);
  backend.copy(of_outputs, run.outputs(of_states));
  const Matrix delta = tape.target(gates).gradient;
  const Matrix room = tape.matrix(run.zeros.rows, run.zeros.cols);
  for (int64_t step = run.step_count() - 1; step >= 0; --step) {
    const Lstm cell = run.cell(step);
    const Matrix through_memory = room.slice_rows(0, cell.out.rows);
    backend.run(LstmGradient{cell, run.at(of_states, step), run.at(delta, step), through_memory});
    if (step == 0) break;
    const Matrix of_earlier = run.before(of_states, step);
    backend.run(Combine{of_earlier, of_earlier, 1, through_memory, 1});
    Product through_gates = {run.at(delta, step), recurrent.value(), run.outputs(of_earlier), true};
    through_gates.transpose_b = true;
    through_gates.packed_b = tape.packed_transpose(recurrent);
    backend.run(through_gates);
  }
  add_recurrent_gradient(tape, run, recurrent, delta);
}

}  // namespace

Steps::Steps(Tape& tape, View<const int32_t> offsets, bool backwards)
    : order(tape.host_array<int32_t>(offsets.end()[-1])),
      places(tape.host_array<int32_t>(order.size())) {
  const auto length = [&](int32_t sequence) { return offsets[sequence + 1] - offsets[sequence]; };
  const View<int32_t> by_length = tape.host_array<int32_t>(offsets.size() - 1);
  std::iota(by_length.begin(), by_length.end(), 0);
  std::sort(by_length.begin(), by_length.end(), [&](int32_t a, int32_t b) {
    return std::pair(length(a), b) > std::pair(length(b), a);
  });

  starts = tape.host_array<int32_t>(length(by_length[0]) + 1);
  int32_t place = starts[0] = 0;
  for (int32_t step = 0; step < length(by_length[0]); starts[++step] = place) {
    for (const int32_t sequence : by_length) {
      if (length(sequence) <= step) break;
      order[place] = backwards ? offsets[sequence + 1] - 1 - step : offsets[sequence] + step;
      places[order[place]] = place;
      ++place;
    }
  }
}

Tensor lstm_steps(Tape& tape, Tensor x, const Steps& steps, Tensor weights, Tensor recurrent,
                  Tensor bias) {
  // The gates are overwritten, which is safe because a linear layer never rereads its result.
  const Tensor gates = affine(tape, take_rows(tape, x, steps.order), weights, bias);
  const Matrix recurrent_values = tape.read(recurrent);
  const int64_t dim = recurrent.rows();
  const Unrolled run = {steps.starts, gates.value(), tape.matrix(x.rows(), 2 * dim),
                        tape.matrix(steps.starts[1], 2 * dim)};
  tape.backend().fill(run.zeros, 0);
  for (int64_t step = 0; step < run.step_count(); ++step) {
    const Lstm cell = run.cell(step);
    if (step > 0) {
      Product from_earlier = {run.outputs(cell.children), recurrent_values, cell.gates, true};
      from_earlier.packed_b = tape.use_weights(recurrent);
      tape.backend().run(from_earlier);
    }
    tape.backend().run(cell);
  }

  // These rows have gaps, which `take_rows` closes.
  const Tensor outputs = tape.record(run.outputs(run.states), {gates, recurrent},
                                     [=](Tape& tape, const Matrix& gradient) {
                                       step_backwards(tape, run, gates, recurrent, gradient);
                                     });
  return take_rows(tape, outputs, steps.places);
}

}  // namespace deepnlp::core
