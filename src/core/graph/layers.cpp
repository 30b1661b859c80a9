// Operations with weights: products and lookups.
#include "graph/operations.h"

namespace deepnlp::core {
namespace {

/// For y = f(z + b): turns dL/dy into delta = dL/dz in place, and sums it into dL/db.
void through_activation(Tape& tape, const Matrix& y, Function f, Tensor bias, const Matrix& delta) {
  if (f != Function::identity) tape.backend().run(MapGradient{y, f, delta});
  if (bias.needs_gradient()) {
    const Tape::Target to = tape.target(bias);
    tape.backend().run(ColumnSum{delta, to.gradient, to.accumulate});
  }
}

/// Sums the bags, and presents each `per_row` sums as one row.
Tensor look_up(Tape& tape, Tensor table, const HostBags& bags, Tensor bias, Function f,
               int64_t per_row) {
  const Matrix sums = tape.matrix(bags.count(), table.cols());
  const Matrix values = tape.read(table, bags.ids);
  tape.backend().run(BagSum{values, tape.to_device(bags), sums, false, tape.read(bias), f});

  const HostBags kept = table.needs_gradient() ? tape.keep(bags) : HostBags{};
  const Matrix y = sums.reshape(sums.rows / per_row, sums.cols * per_row);
  return tape.record(y, {table, bias}, [=](Tape& tape, const Matrix& gradient) {
    const Matrix delta = gradient.reshape(sums.rows, sums.cols);
    through_activation(tape, sums, f, bias, delta);
    if (table.needs_gradient()) tape.add_row_gradients(table, kept, delta);
  });
}

}  // namespace

Tensor affine(Tape& tape, Tensor x, Tensor weights, Tensor bias, Function f) {
  const Matrix y = tape.matrix(x.rows(), weights.cols());
  Product forward = {tape.read(x), tape.read(weights), y};
  forward.bias = tape.read(bias);
  forward.function = f;
  forward.packed_b = weights.parameter() ? weights.parameter()->packed.get() : nullptr;
  tape.backend().run(forward);

  return tape.record(y, {x, weights, bias}, [=](Tape& tape, const Matrix& delta) {
    through_activation(tape, y, f, bias, delta);
    if (x.needs_gradient()) {  // dL/dx = delta W^T
      const Tape::Target to = tape.target(x);
      Product product = {delta, weights.value(), to.gradient, to.accumulate};
      product.transpose_b = true;
      tape.backend().run(product);
    }
    if (weights.needs_gradient()) {  // dL/dW = x^T delta
      const Tape::Target to = tape.target(weights);
      Product product = {x.value(), delta, to.gradient, to.accumulate};
      product.transpose_a = true;
      tape.backend().run(product);
    }
  });
}

Tensor bag_sum(Tape& tape, Tensor table, const HostBags& bags, Tensor bias, Function f) {
  return look_up(tape, table, bags, bias, f, 1);
}

Tensor gather(Tape& tape, Tensor table, View<const int32_t> ids, int64_t per_row) {
  return look_up(tape, table, {ids}, {}, Function::identity, per_row);
}

}  // namespace deepnlp::core
