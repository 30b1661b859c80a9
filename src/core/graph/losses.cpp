// A loss finds its gradient along with its value, so the backward step only scales it.
#include "graph/operations.h"

namespace deepnlp::core {

Tensor softmax_loss(Tensor scores, View<const int32_t> labels) {
  Tape& tape = scores.tape();
  const Matrix losses = tape.matrix(scores.rows(), 1);
  const Matrix errors = tape.matrix(scores.rows(), scores.cols());  // p - t
  tape.backend().run(Softmax{tape.read(scores), errors, tape.to_device(labels), losses});
  return tape.record(losses, {scores}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(scores, errors, gradient);
  });
}

Tensor logistic_loss(Tensor z, Tensor targets) {
  return softplus(z) - targets * z;
}

Tensor sampled_loss(LossKind kind, Tensor x, Tensor table, Tensor bias, const HostBags& bags,
                    View<const float> targets) {
  Tape& tape = x.tape();
  const auto count = static_cast<int64_t>(bags.ids.size());
  BagTransposer& transposer = tape.transposer();
  transposer.start(table.rows());
  transposer.add(bags);
  transposer.order_by_residue(tape.host_arena());
  const View<const int32_t> rows = tape.keep(transposer.rows());
  const View<int32_t> origins = tape.host_array<int32_t>(count);
  const HostBags readers = transposer.transpose(bags, tape.host_arena(), origins);

  const View<float> ordered_targets = tape.host_array<float>(count);
  const View<int32_t> places = tape.host_array<int32_t>(count);
  for (int32_t place = 0; place < count; ++place) {
    ordered_targets[place] = targets[origins[place]];
    places[origins[place]] = place;
  }

  // Each row of x is read many times, and a load that straddles two cache lines costs two.
  const auto padded = static_cast<int64_t>(round_up(x.cols(), cache_line / sizeof(float)));
  const Matrix aligned = tape.matrix(x.rows(), padded).slice_cols(0, x.cols());
  tape.backend().copy(tape.read(x), aligned);

  const HostBags kept = tape.keep(HostBags{bags.ids, bags.width, bags.offsets});
  const SampledLoss op = {kind,
                          aligned,
                          tape.read(table, rows),
                          tape.read(bias, rows),
                          tape.to_device(rows),
                          tape.to_device(readers),
                          tape.to_device(ordered_targets),
                          tape.matrix(1, count),
                          tape.matrix(1, count),
                          tape.matrix(x.rows(), x.cols()),
                          tape.matrix(readers.count(), 1),
                          tape.to_device(kept),
                          tape.to_device(places)};
  tape.backend().run(op);
  const Tensor sum = sum_of_cols(tape.constant(op.losses));

  return tape.record(sum.value(), {x, table, bias}, [=](Tape& tape, const Matrix& scale) {
    const auto scaled = [&](const Matrix& all) {
      const Matrix row = all.reshape(1, all.size());
      tape.backend().run(Multiply{row, scale, row});
      return all;
    };
    tape.add_gradient(x, op.x_gradient, scale.repeat_row(x.rows()));
    if (table.needs_gradient())
      tape.add_row_gradients(table, kept, op.x, scaled(op.errors), places);
    if (bias.needs_gradient()) tape.add_row_gradients(bias, {rows}, scaled(op.bias_gradient));
  });
}

Tensor crf_loss(Tensor scores, Tensor transitions, View<const int32_t> offsets,
                View<const int32_t> tags) {
  Tape& tape = scores.tape();
  const auto count = static_cast<int64_t>(offsets.size() - 1);
  const CrfLoss op = {{tape.read(scores), tape.read(transitions), count, tape.to_device(offsets)},
                      tape.to_device(tags),
                      tape.matrix(count, 1),
                      tape.matrix(scores.rows(), scores.cols()),
                      tape.matrix(transitions.rows(), transitions.cols())};
  tape.backend().run(op);
  const Matrix total = tape.matrix(1, 1);
  tape.backend().run(ColumnSum{op.losses, total});

  return tape.record(total, {scores, transitions}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(scores, op.score_gradient, gradient.repeat_row(scores.rows()));
    tape.add_gradient(transitions, op.transition_gradient, gradient.repeat_row(transitions.rows()));
  });
}

}  // namespace deepnlp::core
