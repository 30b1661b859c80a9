#include "graph/tape.h"

namespace deepnlp::core {
namespace {

/// The same value with one tensor in it, which makes room for another.
LinearTerms with_one_tensor(const LinearTerms& terms) {
  return terms.y ? Tensor(LinearCombination(terms)) : terms;
}

}  // namespace

LinearCombination::operator Tensor() && {
  if (!x) return {};
  Tape& tape = x.tape();
  const Matrix sum = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Combine{sum, tape.read(x), a, tape.read(y), b, c});
  return tape.record(sum, {x, y}, [x = x, a = a, y = y, b = b](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(y, gradient, b);
    if (a == 1 && x.needs_gradient()) return tape.give_gradient(x, gradient);
    tape.add_gradient(x, gradient, a);
  });
}

LinearCombination operator+(LinearTerms left, LinearTerms right) {
  if (!left.x) return right + left.c;
  if (!right.x) return left + right.c;
  left = with_one_tensor(left);
  right = with_one_tensor(right);
  left.y = right.x;
  left.b = right.a;
  return left + right.c;
}

LinearCombination operator+(LinearTerms terms, double constant) {
  terms.c += constant;
  return LinearCombination(terms);
}

LinearCombination operator*(double factor, LinearTerms terms) {
  terms.a *= factor;
  terms.b *= factor;
  terms.c *= factor;
  return LinearCombination(terms);
}

Tensor operator*(Tensor x, Tensor y) {
  Tape& tape = x.tape();
  const Matrix z = tape.matrix(x.rows(), x.cols());
  tape.backend().run(Multiply{tape.read(x), tape.read(y), z});
  return tape.record(z, {x, y}, [=](Tape& tape, const Matrix& gradient) {
    tape.add_gradient(x, gradient, y.value());
    tape.add_gradient(y, gradient, x.value());
  });
}

Tensor& operator+=(Tensor& sum, const LinearTerms& terms) {
  const bool is_plain = !terms.y && terms.a == 1 && terms.c == 0;
  return sum = !sum && is_plain ? terms.x : sum + terms;
}

}  // namespace deepnlp::core
