#pragma once

#include <functional>
#include <vector>

#include "train/checkpoint.h"

namespace deepnlp::core {

/// L-BFGS, or with no memory Polak-Ribiere conjugate gradients, under a strong Wolfe line search
/// (Nocedal and Wright, "Numerical Optimization", chapters 3, 5 and 7).
class Minimizer {
 public:
  /// Returns f(x), and writes its gradient.
  using Problem = std::function<double(const Matrix& x, const Matrix& gradient)>;

  /// Minimises in place, from the value in `x`.
  Minimizer(Backend& backend, Problem problem, const Matrix& x, int64_t memory);

  /// Takes one step. Returns false, leaving x as it was, if no step lowers f.
  bool iterate();

  double value() const { return value_; }
  void track(Checkpoint& checkpoint);

  /// The line search accepts a step when the slope has shrunk to this share of its first value.
  double curvature;

 private:
  /// f and its slope at a distance `step` along the direction.
  struct Point {
    double step, value, slope;
  };

  struct Pair {
    Storage s, y;  ///< The changes in x and in the gradient.
    double s_dot_y = 0;
  };

  static double interpolate(const Point& a, const Point& b);
  Point evaluate(double step);
  Point line_search(const Point& start, double first_step);
  void choose_lbfgs_direction();
  void remember_pair();
  void choose_conjugate_direction();
  Pair& pair(int64_t age);
  void add_to_direction(double scale, const Matrix& vector);

  Backend& backend_;
  Problem problem_;
  Matrix x_;
  Storage gradient_, direction_, trial_x_, trial_gradient_;
  std::vector<Pair> pairs_;
  double pairs_seen_ = 0;
  double iterations_ = 0;
  double value_ = 0;
  double last_descent_ = 0;  ///< The last step times its first slope.
};

}  // namespace deepnlp::core
