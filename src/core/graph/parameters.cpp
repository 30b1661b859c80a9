#include "graph/parameters.h"

#include <cmath>

#include "base/error.h"

namespace deepnlp::core {
namespace {

void add_identities(Backend& backend, const Parameter& parameter) {
  std::vector<float> values(parameter.rows * parameter.cols);
  backend.download(parameter.value(), values.data());
  for (int64_t row = 0; row < parameter.rows; ++row) {
    values[row * parameter.cols + row % parameter.cols] +=
        static_cast<float>(parameter.initial_identity);
  }
  backend.upload(values.data(), parameter.value());
}

void make_rows_identities(Backend& backend, const Parameter& parameter) {
  for (int64_t col = 0; col < parameter.cols; col += parameter.initial_diagonal_step) {
    backend.fill(parameter.value().slice_cols(col, 1), 1);
  }
}

}  // namespace

Parameter& Parameters::add(Parameter parameter) {
  if (parameter.rows < 1 || parameter.cols < 1 || parameter.rows > INT32_MAX / parameter.cols) {
    reject("parameter ", parameter.name, " would be ", parameter.rows, " x ", parameter.cols,
           "; a parameter holds from 1 to ", INT32_MAX, " numbers");
  }
  by_index_.push_back(&list_.emplace_back(std::move(parameter)));
  return list_.back();
}

void Parameters::move_to_end(std::string_view prefix) {
  const auto is_moved = [&](const Parameter& one) { return one.name.rfind(prefix, 0) == 0; };
  list_.sort([&](const Parameter& a, const Parameter& b) { return is_moved(a) < is_moved(b); });
  size_t index = 0;
  for (Parameter& parameter : list_) {
    parameter.index = index;
    by_index_[index++] = &parameter;
  }
}

Parameter& Parameters::add_weights(std::string name, int64_t inputs, int64_t outputs,
                                   Function function) {
  const double gain = function == Function::logistic ? 4 : 1;
  const double radius = gain * std::sqrt(6.0 / static_cast<double>(inputs + outputs));
  return add({std::move(name), Parameter::Role::weights, inputs, outputs, inputs, radius, size()});
}

Parameter& Parameters::add_table(std::string name, int64_t rows, int64_t cols, double radius) {
  return add({std::move(name), Parameter::Role::table, rows, cols, 1, radius, size()});
}

Parameter& Parameters::add_bias(std::string name, int64_t rows, int64_t cols, int64_t fan_in) {
  return add({std::move(name), Parameter::Role::bias, rows, cols, fan_in, 0, size()});
}

void Parameters::initialize(Backend& backend, RandomKey key) {
  for (Parameter& parameter : list_) {
    parameter.storage = backend.matrix(parameter.rows, parameter.cols);
    backend.run(Uniform{parameter.initial_radius, key.split(parameter.index), parameter.value()});
    if (parameter.initial_identity != 0) add_identities(backend, parameter);
    if (parameter.initial_diagonal_step > 0) make_rows_identities(backend, parameter);
    const std::vector<float> given = std::move(parameter.initial_values);
    if (!given.empty()) backend.upload(given.data(), parameter.value());
    if (parameter.has_unit_rows) backend.run(Rescale{parameter.value(), parameter.rows});
  }
}

void Parameters::inherit(Backend& backend, const Parameters& earlier, Backend& source) {
  for (const Parameter& old : earlier) {
    const Parameter& own = named(old.name);
    if (old.rows > own.rows || old.cols > own.cols) {
      reject("parameter ", old.name, " cannot shrink from ", old.rows, " x ", old.cols, " to ",
             own.rows, " x ", own.cols);
    }
    const Matrix corner = own.value().slice_rows(0, old.rows).slice_cols(0, old.cols);
    std::vector<float> values(corner.size());
    source.download(old.value(), values.data());
    backend.upload(values.data(), corner);
  }
}

const Parameter* Parameters::find(std::string_view name) const {
  for (const Parameter& parameter : list_) {
    if (parameter.name == name) return &parameter;
  }
  return nullptr;
}

const Parameter& Parameters::named(std::string_view name) const {
  const Parameter* found = find(name);
  if (!found) reject("the model has no parameter ", name);
  return *found;
}

void Parameters::pack(Backend& backend) {
  constexpr int64_t most_dense_inputs = 1 << 15;  // Wider input is sparse, and only looks rows up.
  for (Parameter& parameter : list_) {
    if (parameter.int8) continue;  // It is meant to stay small.
    if (parameter.role == Parameter::Role::weights && parameter.rows <= most_dense_inputs) {
      parameter.packed = backend.pack(parameter.value());
    }
  }
}

int64_t Parameters::element_count() const {
  int64_t count = 0;
  for (const Parameter& parameter : list_) {
    count += parameter.rows * parameter.cols;
  }
  return count;
}

}  // namespace deepnlp::core
