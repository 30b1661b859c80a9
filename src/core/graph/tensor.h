#pragma once

#include "graph/parameters.h"

namespace deepnlp::core {

class Tape;

/// A matrix computed on a tape. It is a handle, valid until the tape is reset. An operation puts
/// its result on the tape of its operands.
class Tensor {
 public:
  /// An absent tensor, such as the bias of a layer that has none.
  Tensor() = default;

  explicit operator bool() const { return node_ != nullptr; }
  Tape& tape() const { return *node_->tape; }
  const Matrix& value() const { return node_->int8 ? node_->int8->expanded() : node_->value; }
  int64_t rows() const { return node_->value.rows; }
  int64_t cols() const { return node_->value.cols; }
  bool needs_gradient() const { return node_ != nullptr && node_->needs_gradient; }

  /// The parameter that this tensor stands for, if any.
  const Parameter* parameter() const { return node_->parameter; }

 private:
  friend class Shards;
  friend class Tape;

  struct Node {
    Tape* tape;
    Matrix value;
    bool needs_gradient;
    const Parameter* parameter = nullptr;
    const Int8Matrix* int8 = nullptr;  ///< If there is one, `value` is only the shape.
    Matrix gradient = {};
    Product* deferred = nullptr;      ///< A further term of the gradient.
    int32_t products = 0;             ///< How many it is the right operand of.
    const std::byte* packed[2] = {};  ///< As it stands, and transposed.
  };

  explicit Tensor(Node* node) : node_(node) {}

  Node* node_ = nullptr;
};

// Arithmetic is elementwise, on tensors of one shape, and an absent tensor counts as zero in a sum.

/// a x + b y + c, which is what the operators take. A tensor converts to it.
struct LinearTerms {
  LinearTerms(Tensor tensor) : x(tensor) {}

  Tensor x, y;
  double a = 1, b = 0, c = 0;
};

/// What the operators give. It is computed when it becomes a `Tensor`, so that an expression such
/// as `2 * x - y + 1` takes one pass over memory. Only a temporary converts, and so only once.
struct LinearCombination : LinearTerms {
  explicit LinearCombination(const LinearTerms& terms) : LinearTerms(terms) {}

  operator Tensor() &&;
  Matrix value() && { return Tensor(std::move(*this)).value(); }
};

LinearCombination operator+(LinearTerms left, LinearTerms right);
LinearCombination operator+(LinearTerms terms, double constant);
LinearCombination operator*(double factor, LinearTerms terms);
Tensor operator*(Tensor x, Tensor y);

inline LinearCombination operator+(double constant, const LinearTerms& terms) {
  return terms + constant;
}

inline LinearCombination operator-(const LinearTerms& terms) {
  return -1.0 * terms;
}

inline LinearCombination operator-(const LinearTerms& left, const LinearTerms& right) {
  return left + -right;
}

inline LinearCombination operator-(const LinearTerms& terms, double constant) {
  return terms + -constant;
}

inline LinearCombination operator-(double constant, const LinearTerms& terms) {
  return -terms + constant;
}

inline LinearCombination operator/(const LinearTerms& terms, double divisor) {
  return (1 / divisor) * terms;
}

/// Points `sum` at a new tensor. Other handles to the old one keep its value.
Tensor& operator+=(Tensor& sum, const LinearTerms& terms);

}  // namespace deepnlp::core
