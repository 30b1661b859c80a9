#include "graph/tape.h"

namespace deepnlp::core {
namespace {

template <class T>
View<const T> copy_into(Arena& arena, View<const T> values) {
  const View<T> copy = arena.array<T>(values.size());
  std::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

}  // namespace

Tape::Tape(Backend& backend)
    : backend_(backend), device_([&backend](size_t bytes) { return backend.allocate(bytes); }) {}

void Tape::reset(Mode mode, RandomKey key) {
  mode_ = mode;
  key_ = key;
  keys_used_ = 0;
  steps_.clear();
  parameters_.clear();
  parameter_lookups_.clear();
  gradients_.clear();
  host_.reset();
  device_.reset();
}

Tensor Tape::parameter(const Parameter& parameter) {
  for (Tensor::Node* node : parameters_) {
    if (node->parameter == &parameter) return Tensor(node);
  }
  parameters_.push_back(host_.make(Tensor::Node{parameter.value(), training(), &parameter}));
  return Tensor(parameters_.back());
}

Tensor Tape::constant(const Matrix& value) {
  return Tensor(host_.make(Tensor::Node{value, false}));
}

Tensor Tape::input(const float* host, int64_t rows, int64_t cols) {
  const Matrix value = matrix(rows, cols);
  backend_.upload(host, value);
  return constant(value);
}

Matrix Tape::matrix(int64_t rows, int64_t cols) {
  const int64_t element_size = backend_.element_size();
  return {device_.allocate(rows * cols * element_size), rows, cols, cols, element_size};
}

Bags Tape::to_device(const HostBags& bags) {
  return {bags.count(), to_device(bags.ids), bags.width,
          bags.offsets.empty() ? nullptr : to_device(bags.offsets),
          bags.weights.empty() ? nullptr : to_device(bags.weights)};
}

HostBags Tape::keep(const HostBags& bags) {
  return {copy_into(host_, bags.ids), bags.width, copy_into(host_, bags.offsets),
          copy_into(host_, bags.weights)};
}

Matrix Tape::read(Tensor operand) {
  if (!operand) return {};
  if (observer_ && operand.parameter()) observer_->before_reading(*operand.parameter());
  return operand.value();
}

Matrix Tape::read(Tensor operand, View<const int32_t> rows) {
  if (observer_ && operand.parameter()) observer_->before_reading(*operand.parameter(), rows);
  return operand.value();
}

Tape::Target Tape::target(Tensor operand) {
  Matrix& gradient = operand.node_->gradient;
  const bool started = static_cast<bool>(gradient);
  if (!started) gradient = matrix(operand.rows(), operand.cols());
  return {gradient, started};
}

Matrix Tape::zeroed_target(Tensor operand) {
  const Target to = target(operand);
  if (!to.accumulate) backend_.fill(to.gradient, 0);
  return to.gradient;
}

void Tape::add_gradient(Tensor operand, const Matrix& gradient, double scale) {
  if (!operand.needs_gradient()) return;
  const Target to = target(operand);
  backend_.run(Combine{to.gradient, gradient, scale, to.accumulate ? to.gradient : Matrix{}});
}

void Tape::add_gradient(Tensor operand, const Matrix& gradient, const Matrix& factors) {
  if (!operand.needs_gradient()) return;
  const Target to = target(operand);
  backend_.run(Multiply{gradient, factors, to.gradient, to.accumulate});
}

void Tape::add_row_gradients(Tensor table, const HostBags& bags, const Matrix& gradient) {
  const Lookup lookup = {table.node_, bags, gradient};
  if (table.parameter()) {
    parameter_lookups_.push_back(lookup);
  } else {
    scatter(sum_lookups(table.node_, {&lookup, 1}), table.node_);
  }
}

/// The gradient of the rows of `table` that some of the lookups read; empty if none did.
Gradient Tape::sum_lookups(Tensor::Node* table, View<const Lookup> lookups) {
  transposer_.start(table->value.rows);
  for (const Lookup& lookup : lookups) {
    if (lookup.table == table) transposer_.add(lookup.bags);
  }
  if (table->parameter) transposer_.order_by_residue(host_);
  const View<const int32_t> rows = transposer_.rows();
  if (rows.empty()) return {table->parameter, {}};

  const Matrix sums = matrix(static_cast<int64_t>(rows.size()), table->value.cols);
  bool accumulate = false;
  for (const Lookup& lookup : lookups) {
    if (lookup.table != table) continue;
    const Bags readers = to_device(transposer_.transpose(lookup.bags, host_));
    backend_.run(BagSum{lookup.gradient, readers, sums, accumulate});
    accumulate = true;
  }
  return {table->parameter, sums, to_device(rows), copy_into(host_, rows)};
}

void Tape::scatter(const Gradient& rows, Tensor::Node* table) {
  if (!rows.values) return;
  backend_.run(ScatterAdd{rows.values, rows.rows, zeroed_target(Tensor(table))});
}

void Tape::collect_gradients() {
  for (Tensor::Node* node : parameters_) {
    const Gradient rows = sum_lookups(node, parameter_lookups_);
    if (node->gradient) {
      scatter(rows, node);
      gradients_.push_back({node->parameter, node->gradient});
    } else if (rows.values) {
      gradients_.push_back(rows);
    }
  }
}

void Tape::backward(Tensor loss, double scale) {
  if (!loss.needs_gradient()) return;
  backend_.fill(target(loss).gradient, scale);
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (step->result->gradient) step->call(step->closure, *this, step->result->gradient);
  }
  collect_gradients();
}

}  // namespace deepnlp::core
