#include "models/knowledge/energies.h"

#include <cmath>

namespace deepnlp::core {
namespace {

/// A parameter for each end. Sharing one would make every relation symmetric.
struct LeftAndRight {
  template <class Declare>
  LeftAndRight(const std::string& name, double rate_scale, Declare declare)
      : left(declare("left." + name)), right(declare("right." + name)) {
    left.rate_scale = right.rate_scale = rate_scale;
  }

  Tensor operator()(Tape& tape, Slot end) const {
    return tape.parameter(end == Slot::head ? left : right);
  }

  Parameter &left, &right;
};

// At the entities' rate, weights that every triple moves grow until the training triples are told
// apart by scale alone, and the entities learn little.
constexpr double matrix_rate = 0.01, linear_rate = 0.1, tensor_rate = 0.03;

LeftAndRight left_and_right_weights(Parameters& parameters, const char* name, int64_t inputs,
                                    int64_t outputs) {
  return {name, linear_rate, [&](std::string full) -> auto& {
            return parameters.add_weights(std::move(full), inputs, outputs, Function::identity);
          }};
}

LeftAndRight left_and_right_biases(Parameters& parameters, int64_t dim) {
  return {"bias", linear_rate,
          [&](std::string full) -> auto& { return parameters.add_bias(full, 1, dim); }};
}

class Structured final : public Energy {
 public:
  Structured(Parameters& parameters, int64_t dim, int64_t relations)
      : matrices_("matrices", matrix_rate, [&](std::string name) -> auto& {
          Parameter& table = parameters.add_table(std::move(name), relations, dim * dim, 0);
          table.initial_diagonal_step = dim + 1;
          return table;
        }) {}

  Tensor side(Slot end, Tensor x, const Relations& r) const override {
    return chosen_products(x, matrices_(x.tape(), end), r.ids);
  }

  Tensor query(Slot missing, Tensor known, const Relations& r) const override {
    return side(opposite(missing), known, r);
  }

  Tensor keys(Slot end, Tensor x, int32_t relation) const override {
    const Tensor A = gather(matrices_(x.tape(), end), {&relation, 1});
    return matmul(x, reshape(A, x.cols(), x.cols()));
  }

 private:
  LeftAndRight matrices_;
};

class TransE final : public Energy {
 public:
  Tensor side(Slot end, Tensor x, const Relations& r) const override {
    return end == Slot::head ? query(Slot::tail, x, r) : x;
  }

  Tensor query(Slot missing, Tensor known, const Relations& r) const override {
    return missing == Slot::tail ? known + r.vectors : known - r.vectors;
  }
};

class LinearMatching final : public Energy {
 public:
  LinearMatching(Parameters& parameters, int64_t dim)
      : of_entity_(left_and_right_weights(parameters, "entity", dim, dim)),
        of_relation_(left_and_right_weights(parameters, "relation", dim, dim)),
        bias_(left_and_right_biases(parameters, dim)) {}

  Tensor side(Slot end, Tensor x, const Relations& r) const override {
    Tape& tape = x.tape();
    const Tensor b = bias_(tape, end), W = of_entity_(tape, end), U = of_relation_(tape, end);
    return affine(x, W, b) + matmul(r.vectors, U);
  }

  Tensor query(Slot missing, Tensor known, const Relations& r) const override {
    const Tensor g = side(opposite(missing), known, r);
    return matmul(g, of_entity_(g.tape(), missing), Transposed::right);
  }

 private:
  LeftAndRight of_entity_, of_relation_, bias_;
};

class BilinearMatching final : public Energy {
 public:
  BilinearMatching(Parameters& parameters, int64_t dim)
      : tensor_("tensor", tensor_rate,
                [&](std::string name) -> auto& {
                  // A relation of unit length then keeps an entity's length, on average.
                  Parameter& tensor =
                      parameters.add_weights(std::move(name), dim, dim * dim, Function::identity);
                  tensor.initial_radius = std::sqrt(3.0 / static_cast<double>(dim));
                  return tensor;
                }),
        bias_(left_and_right_biases(parameters, dim)) {}

  Tensor side(Slot end, Tensor x, const Relations& r) const override {
    const Tensor g = chosen_products(x, matrices(end, r), r.ids);
    return g + broadcast(bias_(x.tape(), end), g.rows(), g.cols());
  }

  Tensor query(Slot missing, Tensor known, const Relations& r) const override {
    const Tensor g = side(opposite(missing), known, r);
    return chosen_products(g, matrices(missing, r), r.ids, /*transposed=*/true);
  }

 private:
  /// T(r) = sum_j r_j T_j, laid out in a row for each relation.
  Tensor matrices(Slot end, const Relations& r) const {
    return matmul(r.vectors, tensor_(r.vectors.tape(), end));
  }

  LeftAndRight tensor_, bias_;
};

class DistMult final : public Energy {
 public:
  Tensor side(Slot end, Tensor x, const Relations& r) const override {
    return end == Slot::head ? query(Slot::tail, x, r) : x;
  }

  Tensor query(Slot, Tensor known, const Relations& r) const override { return known * r.vectors; }
};

/// A vector is its real parts, and then its imaginary parts.
class ComplEx final : public Energy {
 public:
  Tensor side(Slot end, Tensor x, const Relations& r) const override {
    return end == Slot::head ? query(Slot::tail, x, r) : x;
  }

  /// (a + bi)(c + di) = ac - bd + (ad + bc)i. Towards the head, the relation is conjugated.
  Tensor query(Slot missing, Tensor known, const Relations& r) const override {
    const int64_t half = known.cols() / 2;
    const Tensor a = slice_cols(known, 0, half), b = slice_cols(known, half, half);
    const Tensor c = slice_cols(r.vectors, 0, half), d = slice_cols(r.vectors, half, half);
    if (missing == Slot::tail) return concatenate(a * c - b * d, b * c + a * d);
    return concatenate(a * c + b * d, b * c - a * d);
  }
};

}  // namespace

std::unique_ptr<Energy> make_energy(EnergyKind kind, Parameters& parameters, int64_t dim,
                                    int64_t relations) {
  switch (kind) {
    case EnergyKind::structured:
      return std::make_unique<Structured>(parameters, dim, relations);
    case EnergyKind::transe:
      return std::make_unique<TransE>();
    case EnergyKind::matching_linear:
      return std::make_unique<LinearMatching>(parameters, dim);
    case EnergyKind::matching_bilinear:
      return std::make_unique<BilinearMatching>(parameters, dim);
    case EnergyKind::distmult:
      return std::make_unique<DistMult>();
    default:
      return std::make_unique<ComplEx>();
  }
}

}  // namespace deepnlp::core
