#include "train/objective.h"

#include <numeric>

namespace deepnlp::core {

int64_t Objective::total_units() const {
  int64_t total = 0;
  for (int32_t example = 0; example < example_count(); ++example) {
    total += units(example);
  }
  return total;
}

std::vector<int32_t> Objective::all_examples() const {
  std::vector<int32_t> examples(example_count());
  std::iota(examples.begin(), examples.end(), 0);
  return examples;
}

void add_gradient(Backend& backend, const Gradient& gradient, const Matrix& total) {
  if (gradient.rows) {
    backend.run(ScatterAdd{gradient.values, gradient.rows, total});
  } else {
    backend.run(Combine{total, total, 1, gradient.values, 1});
  }
}

}  // namespace deepnlp::core
