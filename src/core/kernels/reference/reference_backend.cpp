#include "kernels/reference/reference_backend.h"

#include <algorithm>
#include <cmath>

#include "kernels/formulas.h"

namespace deepnlp::core {
namespace {

struct DoubleMath {
  using Value = double;
  static double constant(double x) { return x; }
  static double exp(double x) { return std::exp(x); }
  static double log(double x) { return std::log(x); }
  static double tanh(double x) { return std::tanh(x); }
  static double sqrt(double x) { return std::sqrt(x); }
};
using Formula = Formulas<DoubleMath>;

double at_or_zero(const Matrix& matrix, int64_t row, int64_t col) {
  return matrix ? ReferenceBackend::at(matrix, row, col) : 0;
}

template <class Visit>
void for_each_element(const Matrix& shape, Visit visit) {
  for (int64_t i = 0; i < shape.rows; ++i) {
    for (int64_t j = 0; j < shape.cols; ++j) {
      visit(i, j);
    }
  }
}

/// out[i][j] = f(element(i, j)), with the old value added inside f when accumulating.
template <class Element>
void assign(const Matrix& out, bool accumulate, Element element, Function f = Function::identity) {
  for_each_element(out, [&](int64_t i, int64_t j) {
    double& target = ReferenceBackend::at(out, i, j);
    target = Formula::apply(f, element(i, j) + (accumulate ? target : 0));
  });
}

struct Parts {
  int64_t dim, row, column;

  double& element(const Matrix& x, int64_t part) const {
    return ReferenceBackend::at(x, row, part * dim + column);
  }
  double get(const Matrix& x, int64_t part) const { return element(x, part); }
  void set(const Matrix& x, int64_t part, double value) const { element(x, part) = value; }
};

template <class Visit>
void for_each_part(const Lstm& op, Visit visit) {
  const int64_t dim = op.out.cols / 2;
  for_each_element(op.out.slice_cols(0, dim), [&](int64_t i, int64_t j) {
    visit(op.children.cols / op.out.cols, Parts{dim, i, j});
  });
}

}  // namespace

double ReferenceBackend::log_sum_exp(const double* values, int64_t count) {
  const double largest = *std::max_element(values, values + count);
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    sum += std::exp(values[i] - largest);
  }
  return largest + std::log(sum);
}

void ReferenceBackend::run(const Product& op) {
  const int64_t depth = op.transpose_a ? op.a.rows : op.a.cols;
  const auto element = [&](int64_t i, int64_t j) {
    double sum = at_or_zero(op.bias, 0, j);
    for (int64_t k = 0; k < depth; ++k) {
      const double a = op.transpose_a ? at(op.a, k, i) : at(op.a, i, k);
      const double b = op.transpose_b ? at(op.b, j, k) : at(op.b, k, j);
      sum += a * b;
    }
    return sum;
  };
  assign(op.out, op.accumulate, element, op.function);
}

void ReferenceBackend::run(const SmallProducts& op) {
  for (int64_t i = 0; i < op.out.rows; ++i) {
    const auto unfold = [&](const Matrix& all, int64_t rows, int64_t cols, bool transposed) {
      return all.slice_rows(i, 1).reshape(transposed ? cols : rows, transposed ? rows : cols);
    };
    run(Product{unfold(op.a, op.rows, op.depth, op.transpose_a),
                unfold(op.b, op.depth, op.cols, op.transpose_b),
                unfold(op.out, op.rows, op.cols, false), op.accumulate, op.transpose_a,
                op.transpose_b});
  }
}

void ReferenceBackend::run(const Distances& op) {
  assign(op.out, false, [&](int64_t i, int64_t j) {
    double sum = 0;
    for (int64_t k = 0; k < op.a.cols; ++k) {
      sum += std::abs(at(op.a, i, k) - at(op.b, j, k));
    }
    return sum;
  });
}

void ReferenceBackend::run(const BagSum& op) {
  const auto element = [&](int64_t i, int64_t j) {
    double sum = at_or_zero(op.bias, 0, j);
    for (int64_t entry = op.bags.begin(i); entry < op.bags.begin(i + 1); ++entry) {
      double weight = op.bags.weights ? op.bags.weights[entry] : 1;
      if (op.factors) weight = at(op.factors, 0, entry);
      sum += weight * at(op.table, op.bags.ids[entry], j);
    }
    return sum;
  };
  assign(op.out, op.accumulate, element, op.function);
}

void ReferenceBackend::run(const SampledLoss& op) {
  fill(op.x_gradient, 0);
  fill(op.bias_gradient, 0);
  for (int64_t r = 0; r < op.readers.count; ++r) {
    const Matrix weights = op.table.slice_rows(op.rows[r], 1);
    for (int64_t entry = op.readers.begin(r); entry < op.readers.begin(r + 1); ++entry) {
      const int32_t reader = op.readers.ids[entry];
      const double z = dot(op.x.slice_rows(reader, 1), weights) + at(op.bias, op.rows[r], 0);
      const double weight = op.readers.weights[entry], target = op.targets[entry];
      const double error = weight * Formula::loss_gradient(op.kind, z, target);
      at(op.losses, 0, entry) = weight * Formula::loss(op.kind, z, target);
      at(op.errors, 0, entry) = error;
      at(op.bias_gradient, r, 0) += error;
      const Matrix gradient = op.x_gradient.slice_rows(reader, 1);
      run(Combine{gradient, gradient, 1, weights, error});
    }
  }
}

void ReferenceBackend::run(const ScatterAdd& op) {
  for_each_element(op.x,
                   [&](int64_t i, int64_t j) { at(op.out, op.rows[i], j) += at(op.x, i, j); });
}

void ReferenceBackend::run(const Combine& op) {
  assign(op.out, false, [&](int64_t i, int64_t j) {
    return op.x_scale * at_or_zero(op.x, i, j) + op.y_scale * at_or_zero(op.y, i, j) + op.constant;
  });
}

void ReferenceBackend::run(const Multiply& op) {
  assign(op.out, op.accumulate, [&](int64_t i, int64_t j) {
    return at(op.x, i, j) * at(op.y, i, op.y.cols == 1 ? 0 : j);
  });
}

void ReferenceBackend::run(const Select& op) {
  assign(op.out, op.accumulate, [&](int64_t i, int64_t j) {
    return at_or_zero(at(op.x, i, j) > at(op.y, i, j) ? op.if_greater : op.otherwise, i, j);
  });
}

void ReferenceBackend::run(const Map& op) {
  assign(op.out, false, [&](int64_t i, int64_t j) { return at(op.x, i, j); }, op.function);
}

void ReferenceBackend::run(const MapGradient& op) {
  assign(op.gradient, false, [&](int64_t i, int64_t j) {
    return at(op.gradient, i, j) * Formula::derivative(op.function, at(op.output, i, j));
  });
}

void ReferenceBackend::run(const Lstm& op) {
  for_each_part(op, [&](int64_t children, Parts at) { Formula::lstm(op, children, at); });
}

void ReferenceBackend::run(const LstmGradient& op) {
  for_each_part(op.forward,
                [&](int64_t children, Parts at) { Formula::lstm_gradient(op, children, at); });
}

void ReferenceBackend::run(const DistancePool& op) {
  const int64_t r = op.distances.rows / 2;
  for_each_element(op.x, [&](int64_t i, int64_t j) {
    const int32_t* end = std::upper_bound(op.offsets, op.offsets + op.count, i);
    for (int64_t t = end[-1]; t < *end; ++t) {
      const double value = at(op.x, t, j) + at(op.distances, r + std::clamp(t - i, -r, r), j);
      if (t > end[-1] && !(value > at(op.out, i, j))) continue;
      at(op.out, i, j) = value;
      at(op.winners, i, j) = static_cast<double>(t - i);
    }
  });
}

void ReferenceBackend::run(const DistancePoolGradient& op) {
  const int64_t r = op.distances.rows / 2;
  for_each_element(op.out, [&](int64_t i, int64_t j) {
    const auto away = static_cast<int64_t>(at(op.forward.winners, i, j));
    at(op.x, i + away, j) += at(op.out, i, j);
    at(op.distances, r + std::clamp(away, -r, r), j) += at(op.out, i, j);
  });
}

void ReferenceBackend::run(const Dropout& op) {
  assign(op.out, op.accumulate, [&](int64_t i, int64_t j) {
    const auto position = static_cast<uint32_t>(i * op.out.cols + j);
    return op.key.bits(position) < threshold(op.rate) ? 0 : at(op.x, i, j) / (1 - op.rate);
  });
}

void ReferenceBackend::run(const Uniform& op) {
  assign(op.out, false, [&](int64_t i, int64_t j) {
    return op.radius * (2.0 * op.key.uniform(static_cast<uint32_t>(i * op.out.cols + j)) - 1);
  });
}

void ReferenceBackend::run(const Noise& op) {
  assign(op.out, false, [&](int64_t i, int64_t j) {
    const auto position = static_cast<uint32_t>(i * op.out.cols + j);
    return Formula::add_noise(op, at(op.x, i, j),
                              [&](RandomKey key) -> double { return key.uniform(position); });
  });
}

void ReferenceBackend::run(const SampledProduct& op) {
  run(op.product);
  run(op.noise);
}

void ReferenceBackend::run(const ColumnSum& op) {
  if (!op.accumulate) fill(op.out, 0);
  for_each_element(op.x, [&](int64_t i, int64_t j) { at(op.out, 0, j) += at(op.x, i, j); });
}

void ReferenceBackend::run(const Dot& op) {
  if (!op.accumulate) *op.out = 0;
  for_each_element(
      op.x, [&](int64_t i, int64_t j) { *op.out += at(op.x, i, j) * (op.y ? at(op.y, i, j) : 1); });
}

void ReferenceBackend::run(const Softmax& op) {
  for (int64_t i = 0; i < op.scores.rows; ++i) {
    const double log_z = log_sum_exp(op.scores.row<double>(i), op.scores.cols);
    if (op.labels) at(op.losses, i, 0) = log_z - at(op.scores, i, op.labels[i]);
    for (int64_t j = 0; j < op.scores.cols; ++j) {
      at(op.out, i, j) = std::exp(at(op.scores, i, j) - log_z);
    }
    if (op.labels) at(op.out, i, op.labels[i]) -= 1;
  }
}

void ReferenceBackend::run(const ArgMax& op) {
  for (int64_t i = 0; i < op.x.rows; ++i) {
    const double* row = op.x.row<double>(i);
    const double* best = std::max_element(row, row + op.x.cols);
    op.columns[i] = static_cast<int32_t>(best - row);
    if (op.values) at(op.values, i, 0) = *best;
  }
}

void ReferenceBackend::run(const Update& op) {
  add_up(op.terms);
  const double clip = Formula::clip_factor(op);
  for_each_element(op.gradient, [&](int64_t i, int64_t j) {
    const int64_t row = op.rows ? op.rows[i] : i;
    double m = at_or_zero(op.first_moment, row, j);
    double v = at_or_zero(op.second_moment, row, j);
    Formula::update(op.step.rule, Formula::Stepping(op.step), clip * at(op.gradient, i, j),
                    at(op.weights, row, j), m, v);
    if (op.first_moment) at(op.first_moment, row, j) = m;
    if (op.second_moment) at(op.second_moment, row, j) = v;
  });
}

void ReferenceBackend::run(const Rescale& op) {
  for (int64_t i = 0; i < op.count; ++i) {
    const Matrix row = op.weights.slice_rows(op.rows ? op.rows[i] : i, 1);
    const double length = std::sqrt(dot(row, row));
    if (length > 0) run(Combine{row, row, 1 / length});
  }
}

void ReferenceBackend::run(const Decay& op) {
  for_each_element(op.weights.slice_rows(0, op.count), [&](int64_t i, int64_t j) {
    double& w = at(op.weights, op.rows[i], j);
    w = Formula::decay(op.step.rule, Formula::Stepping(op.step), op.elapsed[i], w,
                       at_or_zero(op.second_moment, op.rows[i], j));
  });
}

}  // namespace deepnlp::core
