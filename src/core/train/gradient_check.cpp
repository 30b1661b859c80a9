#include "train/gradient_check.h"

#include <cmath>

#include "train/flat_weights.h"

namespace deepnlp::core {

double check_gradients(Backend& backend, const Parameters& parameters, Objective& objective) {
  constexpr double h = 1e-5;
  constexpr double floor = 1e-3;  // Below this, the differences' own rounding would dominate.
  constexpr uint32_t samples = 40;

  Tape tape(backend);
  const std::vector<int32_t> examples = objective.all_examples();
  const double scale = 1 / static_cast<double>(objective.total_units());
  const auto forward = [&] {
    tape.reset(Tape::Mode::train, RandomKey{1});  // The same noise every time.
    return objective.loss(tape, examples);
  };

  const FlatWeights analytic(backend, parameters);
  tape.backward(forward(), scale);
  for (const Gradient& gradient : tape.gradients()) {
    add_gradient(backend, gradient, analytic.part(analytic.all(), *gradient.parameter));
  }

  double worst = 0;
  for (const Parameter& parameter : parameters) {
    const auto size = static_cast<uint32_t>(parameter.value().size());
    for (uint32_t sample = 0; sample < std::min(size, samples); ++sample) {
      const uint32_t index =
          size <= samples ? sample : RandomKey{2}.split(parameter.index).below(size, sample);
      const auto element = [&](const Matrix& matrix) {
        return matrix.reshape(size, 1).slice_rows(index, 1);
      };
      const Matrix weight = element(parameter.value());
      const double original = backend.dot(weight);
      const auto loss_at = [&](double value) {
        backend.fill(weight, value);
        return scale * backend.dot(forward().value());
      };
      const double numeric = (loss_at(original + h) - loss_at(original - h)) / (2 * h);
      backend.fill(weight, original);

      const double exact = backend.dot(element(analytic.part(analytic.all(), parameter)));
      const double error =
          std::abs(exact - numeric) / std::max(floor, std::abs(exact) + std::abs(numeric));
      if (std::isnan(error)) return error;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

}  // namespace deepnlp::core
