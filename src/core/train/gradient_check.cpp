#include "train/gradient_check.h"

#include <cmath>

namespace deepnlp::core {
namespace {

/// With the same noise every time.
Tensor total_loss(Tape& tape, Objective& objective) {
  tape.reset(Tape::Mode::train, RandomKey{1});
  return objective.loss(tape, objective.all_examples());
}

/// Positions of weights. Most rows of a table are never read, so every other one is drawn from
/// those with a gradient.
std::vector<uint32_t> choose_weights(Backend& backend, const Matrix& gradient, RandomKey key) {
  constexpr uint32_t samples = 40;
  const auto size = static_cast<uint32_t>(gradient.size());
  std::vector<float> values(size);
  backend.download(gradient, values.data());
  std::vector<uint32_t> moving, chosen;
  for (uint32_t index = 0; index < size; ++index) {
    if (values[index] != 0) moving.push_back(index);
  }
  for (uint32_t i = 0; i < std::min(size, samples); ++i) {
    if (size <= samples) {
      chosen.push_back(i);
    } else if (i % 2 == 0 && !moving.empty()) {
      chosen.push_back(moving[key.below(static_cast<uint32_t>(moving.size()), i)]);
    } else {
      chosen.push_back(key.below(size, i));
    }
  }
  return chosen;
}

double relative_error(Tape& tape, Objective& objective, const Matrix& weight, double exact,
                      double step) {
  constexpr double floor = 1e-3;  // Below this, the differences' own rounding would dominate.
  Backend& backend = tape.backend();
  const double original = backend.dot(weight);
  const auto loss_at = [&](double value) {
    backend.fill(weight, value);
    const double total = backend.dot(total_loss(tape, objective).value());
    return total / static_cast<double>(objective.total_units());
  };
  const double numeric = (loss_at(original + step) - loss_at(original - step)) / (2 * step);
  backend.fill(weight, original);
  return std::abs(exact - numeric) / std::max(floor, std::abs(exact) + std::abs(numeric));
}

}  // namespace

std::vector<Storage> mean_gradients(Backend& backend, const Parameters& parameters,
                                    Objective& objective) {
  std::vector<Storage> whole;
  for (const Parameter& parameter : parameters) {
    whole.push_back(backend.zeros(parameter.rows, parameter.cols));
  }
  Tape tape(backend);
  tape.backward(total_loss(tape, objective), 1 / static_cast<double>(objective.total_units()));
  for (const Gradient& gradient : tape.gradients()) {
    add_gradient(backend, gradient, whole[gradient.parameter->index].matrix);
  }
  return whole;
}

std::vector<double> check_gradients(Backend& backend, const Parameters& parameters,
                                    Objective& objective) {
  const std::vector<Storage> gradients = mean_gradients(backend, parameters, objective);
  Tape tape(backend);
  std::vector<double> errors;
  for (const Parameter& parameter : parameters) {
    const Matrix& gradient = gradients[parameter.index].matrix;
    double worst = 0;
    for (const uint32_t index : choose_weights(backend, gradient, RandomKey{2 + parameter.index})) {
      const auto element = [&](const Matrix& all) {
        return all.reshape(all.size(), 1).slice_rows(index, 1);
      };
      const auto error_with = [&](double step) {
        return relative_error(tape, objective, element(parameter.value()),
                              backend.dot(element(gradient)), step);
      };
      // A step across a kink disagrees with a right gradient, but a shorter one then does not.
      double error = error_with(1e-5);
      if (error > 1e-6) error = std::min(error, error_with(1e-7));
      if (error > worst || std::isnan(error)) worst = error;
    }
    errors.push_back(worst);
  }
  return errors;
}

}  // namespace deepnlp::core
