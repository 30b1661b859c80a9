// Elementwise mathematics, written once for every back end. `Math` supplies the type of a Value (a
// double, a float or a vector of floats), `constant`, and exp, log, tanh and sqrt on it.
#pragma once

#include "kernels/operations.h"

namespace deepnlp::core {

template <class Math>
struct Formulas {
  using Value = typename Math::Value;

  static DEEPNLP_INLINE Value constant(double x) { return Math::constant(x); }
  static DEEPNLP_INLINE Value abs(Value x) { return x < 0 ? -x : x; }

  /// This and `clamp` pass a NaN through, so that divergence cannot hide behind them.
  static DEEPNLP_INLINE Value positive_part(Value x) { return x < 0 ? Value{} : x; }

  static DEEPNLP_INLINE Value clamp(Value x, Value limit) {
    const Value capped = x > limit ? limit : x;
    return capped < -limit ? -limit : capped;
  }

  /// soft(w, t) = sign(w) [|w| - t]+
  static DEEPNLP_INLINE Value soft_threshold(Value w, Value t) { return w - clamp(w, t); }

  /// For x >= 0. The ratio makes up for what the sum rounds away.
  static DEEPNLP_INLINE Value log_one_plus(Value x) {
    const Value sum = 1 + x;
    return sum == 1 ? x : Math::log(sum) * (x / (sum - 1));
  }

  static DEEPNLP_INLINE Value apply(Function function, Value z) {
    switch (function) {
      case Function::identity:
        return z;
      case Function::logistic:
        return 1 / (1 + Math::exp(-z));
      case Function::tanh:
        return Math::tanh(z);
      case Function::hard_tanh:
        return clamp(z, constant(1));
      case Function::softsign:
        return z / (1 + abs(z));
      case Function::rectifier:
        return positive_part(z);
      case Function::softplus:
        return positive_part(z) + log_one_plus(Math::exp(-abs(z)));
      case Function::shrink:
        return soft_threshold(z, constant(1));
      case Function::reciprocal:
        return 1 / z;
      case Function::sqrt:
        return Math::sqrt(z);
      case Function::exp:
        return Math::exp(z);
      case Function::log:
        return Math::log(z);
    }
    return z;
  }

  static DEEPNLP_INLINE Value loss(LossKind kind, Value z, Value target) {
    if (kind == LossKind::squared) return (z - target) * (z - target);
    return apply(Function::softplus, z) - target * z;
  }

  static DEEPNLP_INLINE Value loss_gradient(LossKind kind, Value z, Value target) {
    return kind == LossKind::squared ? 2 * (z - target) : apply(Function::logistic, z) - target;
  }

  /// f'(z) in terms of a = f(z), so that z need not be kept.
  static DEEPNLP_INLINE Value derivative(Function function, Value a) {
    switch (function) {
      case Function::identity:
        return constant(1);
      case Function::logistic:
        return a * (1 - a);
      case Function::tanh:
        return 1 - a * a;
      case Function::hard_tanh:
        return abs(a) < 1 ? constant(1) : Value{};
      case Function::softsign:
        return (1 - abs(a)) * (1 - abs(a));
      case Function::rectifier:
        return a > 0 ? constant(1) : Value{};
      case Function::softplus:
        return a < constant(1e-4) ? a * (1 - a / 2) : 1 - Math::exp(-a);
      case Function::shrink:
        return a == 0 ? Value{} : constant(1);
      case Function::reciprocal:
        return -a * a;
      case Function::sqrt:
        return 1 / (a + a);
      case Function::exp:
        return a;
      case Function::log:
        return Math::exp(-a);
    }
    return a;
  }

  /// Box and Muller's transform of two uniform numbers, with the sine by its Taylor series.
  static DEEPNLP_INLINE Value normal(Value u, Value w) {
    const Value angle = constant(3.141592653589793) * (w - constant(0.5));
    Value series = constant(1);
    for (int n = 10; n > 0; n -= 2) {
      series = 1 - series * angle * angle * constant(1.0 / (n * (n + 1)));
    }
    return Math::sqrt(-2 * Math::log(1 - u)) * angle * series;
  }

  /// `uniform(key)` is this element's draw from [0, 1).
  template <class Draw>
  static DEEPNLP_INLINE Value add_noise(const Noise& op, Value x, Draw uniform) {
    const Value u = uniform(op.key), level = constant(op.level);
    switch (op.kind) {
      case NoiseKind::bernoulli:
        return u < x ? constant(1) : Value{};
      case NoiseKind::gaussian:
        return x + level * normal(u, uniform(op.key.split(0)));
      case NoiseKind::masking:
        return u < level ? Value{} : x;
      case NoiseKind::salt_and_pepper:
        return u < level ? (u + u < level ? constant(op.low) : constant(op.high)) : x;
    }
    return x;
  }

  /// `at` gets and sets one place within each of the parts of a row.
  template <class Parts>
  static DEEPNLP_INLINE Value open_gate(const Lstm& op, int64_t gate, const Parts& at) {
    const Value a = apply(Function::logistic, at.get(op.gates, gate));
    at.set(op.gates, gate, a);
    return a;
  }

  template <class Parts>
  static DEEPNLP_INLINE void lstm(const Lstm& op, int64_t children, const Parts& at) {
    const Value u = Math::tanh(at.get(op.gates, 0));
    at.set(op.gates, 0, u);
    Value c = open_gate(op, 1, at) * u;
    for (int64_t k = 0; k < children; ++k) {
      c += open_gate(op, 3 + k, at) * at.get(op.children, 2 * k + 1);
    }
    at.set(op.out, 0, open_gate(op, 2, at) * Math::tanh(c));
    at.set(op.out, 1, c);
  }

  template <class Parts>
  static DEEPNLP_INLINE void lstm_gradient(const LstmGradient& op, int64_t children,
                                           const Parts& at) {
    const Matrix& gates = op.forward.gates;
    const Value u = at.get(gates, 0), i = at.get(gates, 1), o = at.get(gates, 2);
    const Value tanh_c = Math::tanh(at.get(op.forward.out, 1));
    const Value dh = at.get(op.out, 0);
    const Value dc = at.get(op.out, 1) + dh * o * derivative(Function::tanh, tanh_c);
    at.set(op.gates, 0, dc * i * derivative(Function::tanh, u));
    at.set(op.gates, 1, dc * u * derivative(Function::logistic, i));
    at.set(op.gates, 2, dh * tanh_c * derivative(Function::logistic, o));
    for (int64_t k = 0; k < children; ++k) {
      const Value f = at.get(gates, 3 + k), c = at.get(op.forward.children, 2 * k + 1);
      at.set(op.gates, 3 + k, dc * c * derivative(Function::logistic, f));
      at.set(op.children, 2 * k, Value{});
      at.set(op.children, 2 * k + 1, dc * f);
    }
  }

  /// min(1, clip_norm / |g|)
  static DEEPNLP_INLINE Value clip_factor(const Update& op) {
    if (op.squared_norm == nullptr) return constant(1);
    const Value ratio = constant(op.step.clip_norm) / Math::sqrt(constant(*op.squared_norm));
    return ratio < 1 ? ratio : constant(1);
  }

  /// A step's constants as Values, so that a loop converts them only once.
  struct Stepping {
    DEEPNLP_INLINE explicit Stepping(const Step& step)
        : rate(constant(step.rate)),
          momentum(constant(step.momentum)),
          first_share(constant(1 - step.momentum)),
          second_share(constant(1 - step.beta2)),
          first_correction(constant(step.first_correction)),
          second_correction(constant(step.second_correction)),
          sgd_gain(constant(1 / (1 - step.momentum))),
          epsilon(constant(step.epsilon)),
          l1(constant(step.l1)),
          l2(constant(step.l2)),
          clip_value(constant(step.clip_value)),
          clips(step.clip_value > 0),
          has_l1(step.l1 > 0) {}

    Value rate, momentum, first_share, second_share, first_correction, second_correction;
    Value sgd_gain, epsilon, l1, l2, clip_value;
    bool clips, has_l1;
  };

  /// What a steady gradient is multiplied by, besides the rate, on its way into a weight.
  static DEEPNLP_INLINE Value gain(Rule rule, const Stepping& step, Value second_moment) {
    if (rule == Rule::sgd) return step.sgd_gain;
    return 1 / (Math::sqrt(second_moment * step.second_correction) + step.epsilon);
  }

  /// With g the clipped gradient plus l2 w:
  ///   SGD      m <- momentum m + g                             w <- w - rate m
  ///   AdaGrad  v <- v + g^2                                    w <- w - rate g / (sqrt(v) + eps)
  ///   Adam     m, v <- corrected moving averages of g and g^2  w <- w - rate m / (sqrt(v) + eps)
  /// and then w <- soft(w, rate gain l1).
  static DEEPNLP_INLINE void update(Rule rule, const Stepping& step, Value g, Value& w, Value& m,
                                    Value& v) {
    if (step.clips) g = clamp(g, step.clip_value);
    g += step.l2 * w;

    Value direction = g;
    if (rule == Rule::sgd) {
      m = step.momentum * m + g;
      direction = step.first_share * m;
    } else if (rule == Rule::adagrad) {
      v += g * g;
    } else {
      m += step.first_share * (g - m);
      v += step.second_share * (g * g - v);
      direction = m * step.first_correction;
    }
    const Value rate = step.rate * gain(rule, step, v);
    w -= rate * direction;
    if (step.has_l1) w = soft_threshold(w, rate * step.l1);
  }

  /// Solves d|w|/dt = -(l2 |w| + l1) over t = elapsed gain.
  static DEEPNLP_INLINE Value decay(Rule rule, const Stepping& step, Value elapsed, Value w,
                                    Value v) {
    Value time = elapsed * gain(rule, step, v);
    // An adaptive rule has no rate for a weight that has never had a gradient.
    if (rule != Rule::sgd) time = v > 0 ? time : Value{};

    const Value exponent = step.l2 * time;
    const Value factor = Math::exp(-exponent);
    const Value mean_factor =
        exponent < constant(1e-3) ? 1 - exponent / 2 : (1 - factor) / exponent;
    return soft_threshold(w * factor, step.l1 * time * mean_factor);
  }
};

}  // namespace deepnlp::core
