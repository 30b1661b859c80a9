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

/// Compares the slope along `direction` with its central difference.
double relative_error(Tape& tape, Objective& objective, const Matrix& weights,
                      const Matrix& gradient, const Matrix& direction) {
  constexpr double floor = 1e-3;  // Below this, the differences' own rounding would dominate.
  Backend& backend = tape.backend();
  const Storage original = backend.matrix(weights.rows, weights.cols);
  backend.copy(weights, original.matrix);
  const auto loss_at = [&](double distance) {
    backend.run(Combine{weights, original.matrix, 1, direction, distance});
    const double total = backend.dot(total_loss(tape, objective).value());
    return total / static_cast<double>(objective.total_units());
  };

  // A step across a kink disagrees with a right gradient, but a shorter one then does not.
  const double exact = backend.dot(gradient, direction);
  double error = NAN;
  for (const double step : {1e-5, 1e-6, 1e-7, 1e-8}) {
    const double numeric = (loss_at(step) - loss_at(-step)) / (2 * step);
    const double size = std::max(floor, std::abs(exact) + std::abs(numeric));
    error = std::fmin(error, std::abs(exact - numeric) / size);
    if (error < 1e-7) break;
  }
  backend.copy(original.matrix, weights);
  return error;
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
    if (parameter.frozen) continue;
    const Matrix& gradient = gradients[parameter.index].matrix;
    const RandomKey key = {2 + parameter.index};

    // A random direction notices a fault in any weight, and single weights a small one.
    const Storage direction = backend.matrix(parameter.rows, parameter.cols);
    backend.run(Uniform{1, key.split(0), direction.matrix});
    double worst = relative_error(tape, objective, parameter.value(), gradient, direction.matrix);
    for (const uint32_t index : choose_weights(backend, gradient, key)) {
      const auto element = [&](const Matrix& all) {
        return all.reshape(all.size(), 1).slice_rows(index, 1);
      };
      backend.fill(element(direction.matrix), 1);
      const double error = relative_error(tape, objective, element(parameter.value()),
                                          element(gradient), element(direction.matrix));
      if (error > worst || std::isnan(error)) worst = error;
    }
    errors.push_back(worst);
  }
  return errors;
}

}  // namespace deepnlp::core
