#include "train/minimizer.h"

#include <algorithm>
#include <cmath>

namespace deepnlp::core {

Minimizer::Minimizer(Backend& backend, Problem problem, const Matrix& x, int64_t memory)
    : curvature(memory > 0 ? 0.9 : 0.1), backend_(backend), problem_(std::move(problem)), x_(x) {
  const auto vector = [&] { return backend.zeros(x.rows, x.cols); };
  for (Storage* storage : {&gradient_, &direction_, &trial_x_, &trial_gradient_}) {
    *storage = vector();
  }
  for (int64_t i = 0; i < memory; ++i) {
    pairs_.push_back({vector(), vector()});
  }
}

void Minimizer::track(Checkpoint& checkpoint) {
  checkpoint.track("minimizer.x", x_);
  checkpoint.track("minimizer.gradient", gradient_.matrix);
  checkpoint.track("minimizer.direction", direction_.matrix);
  for (size_t i = 0; i < pairs_.size(); ++i) {
    checkpoint.track(join("minimizer.s.", i), pairs_[i].s.matrix);
    checkpoint.track(join("minimizer.y.", i), pairs_[i].y.matrix);
    checkpoint.track(pairs_[i].s_dot_y);
  }
  for (double* scalar : {&pairs_seen_, &iterations_, &value_, &last_descent_}) {
    checkpoint.track(*scalar);
  }
}

bool Minimizer::iterate() {
  const Matrix& gradient = gradient_.matrix;
  if (iterations_ == 0) value_ = problem_(x_, gradient);

  double slope = backend_.dot(gradient, direction_.matrix);
  if (!(slope < 0)) {  // At the start, or if rounding has spoilt the direction: steepest descent.
    backend_.run(Combine{direction_.matrix, gradient, -1});
    slope = backend_.dot(gradient, direction_.matrix);
    pairs_seen_ = last_descent_ = 0;
    if (!(slope < 0)) return false;
  }

  // L-BFGS scales its own direction. Otherwise, expect the same descent as last time.
  double first_step = last_descent_ < 0 ? last_descent_ / slope : 1 / std::sqrt(-slope);
  if (pairs_seen_ > 0) first_step = 1;
  const Point found = line_search({0, value_, slope}, first_step);
  if (found.step == 0) return false;

  if (pairs_.empty()) {
    choose_conjugate_direction();
  } else {
    remember_pair();
    choose_lbfgs_direction();
  }
  backend_.copy(trial_x_.matrix, x_);
  backend_.copy(trial_gradient_.matrix, gradient);
  value_ = found.value;
  last_descent_ = found.step * slope;
  iterations_ += 1;
  return true;
}

Minimizer::Point Minimizer::evaluate(double step) {
  backend_.run(Combine{trial_x_.matrix, x_, 1, direction_.matrix, step});
  const double value = problem_(trial_x_.matrix, trial_gradient_.matrix);
  return {step, value, backend_.dot(trial_gradient_.matrix, direction_.matrix)};
}

/// The minimum of the cubic through two points, or their midpoint if that is not well inside.
double Minimizer::interpolate(const Point& a, const Point& b) {
  const double width = b.step - a.step;
  const double d1 = a.slope + b.slope - 3 * (b.value - a.value) / width;
  const double d2 = std::copysign(std::sqrt(d1 * d1 - a.slope * b.slope), width);
  const double from_b = (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
  return b.step - width * (from_b > 0.01 && from_b < 0.99 ? from_b : 0.5);
}

/// Leaves the accepted point in the trial vectors. A step of 0 means that there is none.
Minimizer::Point Minimizer::line_search(const Point& start, double first_step) {
  constexpr double sufficient_decrease = 1e-4;
  constexpr int most_evaluations = 25;

  Point low = start;  // The best point so far. Once `high` is known, a minimum lies between them.
  std::optional<Point> high;
  double step = first_step;
  for (int evaluation = 0; evaluation < most_evaluations; ++evaluation) {
    const Point trial = evaluate(step);
    const double required = start.value + sufficient_decrease * step * start.slope;
    if (trial.value <= required && trial.value < low.value) {
      if (std::abs(trial.slope) <= -curvature * start.slope) return trial;
      if (trial.slope * (trial.step - low.step) >= 0) high = low;
      low = trial;
    } else {
      high = trial;
    }
    step = high ? interpolate(low, *high) : 4 * step;
  }
  return low.step > 0 ? evaluate(low.step) : low;
}

Minimizer::Pair& Minimizer::pair(int64_t age) {
  return pairs_[static_cast<size_t>(static_cast<int64_t>(pairs_seen_) - 1 - age) % pairs_.size()];
}

void Minimizer::add_to_direction(double scale, const Matrix& vector) {
  backend_.run(Combine{direction_.matrix, direction_.matrix, 1, vector, scale});
}

void Minimizer::remember_pair() {
  // The old x and gradient are finished with, so the changes are formed in their place.
  backend_.run(Combine{x_, trial_x_.matrix, 1, x_, -1});
  backend_.run(Combine{gradient_.matrix, trial_gradient_.matrix, 1, gradient_.matrix, -1});
  const double s_dot_y = backend_.dot(x_, gradient_.matrix);
  if (!(s_dot_y > 0)) return;

  pairs_seen_ += 1;
  backend_.copy(x_, pair(0).s.matrix);
  backend_.copy(gradient_.matrix, pair(0).y.matrix);
  pair(0).s_dot_y = s_dot_y;
}

/// d = -H g by the two-loop recursion, with H starting from (s.y / y.y) I.
void Minimizer::choose_lbfgs_direction() {
  const Matrix& d = direction_.matrix;
  backend_.run(Combine{d, trial_gradient_.matrix, -1});
  const auto count =
      std::min(static_cast<int64_t>(pairs_seen_), static_cast<int64_t>(pairs_.size()));
  if (count == 0) return;

  std::vector<double> alpha(count);
  for (int64_t age = 0; age < count; ++age) {
    alpha[age] = backend_.dot(pair(age).s.matrix, d) / pair(age).s_dot_y;
    add_to_direction(-alpha[age], pair(age).y.matrix);
  }
  backend_.run(Combine{d, d, pair(0).s_dot_y / backend_.dot(pair(0).y.matrix, pair(0).y.matrix)});
  for (int64_t age = count - 1; age >= 0; --age) {
    const double beta = backend_.dot(pair(age).y.matrix, d) / pair(age).s_dot_y;
    add_to_direction(alpha[age] - beta, pair(age).s.matrix);
  }
}

/// d <- -g + beta d, with beta = [g.(g - g_old) / g_old.g_old]+
void Minimizer::choose_conjugate_direction() {
  const Matrix& g = trial_gradient_.matrix;
  const Matrix& old = gradient_.matrix;
  const double beta = (backend_.dot(g, g) - backend_.dot(g, old)) / backend_.dot(old, old);
  backend_.run(Combine{direction_.matrix, g, -1, direction_.matrix, std::max(0.0, beta)});
}

}  // namespace deepnlp::core
