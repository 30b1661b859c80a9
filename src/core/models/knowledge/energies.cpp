#include "models/knowledge/energies.h"

#include <cmath>

namespace deepnlp::core {
namespace {

/// A parameter for each end. Sharing one would make every relation symmetric.
struct ByEnd {
  template <class Declare>
  ByEnd(const std::string& name, double rate_scale, Declare declare)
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

ByEnd weights_by_end(Parameters& parameters, const char* name, int64_t inputs, int64_t outputs) {
  return {name, linear_rate, [&](std::string full) -> auto& {
            return parameters.add_weights(std::move(full), inputs, outputs, Function::identity);
          }};
}

ByEnd biases_by_end(Parameters& parameters, int64_t dim) {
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

  Tensor side(Tape& tape, Slot end, Tensor x, const Relations& r) const override {
    return chosen_products(x, matrices_(tape, end), r.ids);
  }

  Tensor query(Tape& tape, Slot missing, Tensor known, const Relations& r) const override {
    return side(tape, opposite(missing), known, r);
  }

  Tensor keys(Tape& tape, Slot end, Tensor x, int32_t relation) const override {
    const Tensor matrix = gather(matrices_(tape, end), {&relation, 1});
    return matmul(x, reshape(matrix, x.cols(), x.cols()));
  }

 private:
  ByEnd matrices_;
};

class TransE final : public Energy {
 public:
  Tensor side(Tape& tape, Slot end, Tensor x, const Relations& r) const override {
    return end == Slot::head ? query(tape, Slot::tail, x, r) : x;
  }

  Tensor query(Tape& tape, Slot missing, Tensor known, const Relations& r) const override {
    return known + (missing == Slot::tail ? 1 : -1) * r.vectors;
  }
};

class LinearMatching final : public Energy {
 public:
  LinearMatching(Parameters& parameters, int64_t dim)
      : of_entity_(weights_by_end(parameters, "entity", dim, dim)),
        of_relation_(weights_by_end(parameters, "relation", dim, dim)),
        bias_(biases_by_end(parameters, dim)) {}

  Tensor side(Tape& tape, Slot end, Tensor x, const Relations& r) const override {
    const Tensor own = affine(x, of_entity_(tape, end), bias_(tape, end));
    return own + matmul(r.vectors, of_relation_(tape, end));
  }

  Tensor query(Tape& tape, Slot missing, Tensor known, const Relations& r) const override {
    const Tensor g = side(tape, opposite(missing), known, r);
    return matmul(g, of_entity_(tape, missing), Transposed::right);
  }

 private:
  ByEnd of_entity_, of_relation_, bias_;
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
        bias_(biases_by_end(parameters, dim)) {}

  Tensor side(Tape& tape, Slot end, Tensor x, const Relations& r) const override {
    const Tensor g = chosen_products(x, matrices(tape, end, r), r.ids);
    return g + broadcast(bias_(tape, end), g.rows(), g.cols());
  }

  Tensor query(Tape& tape, Slot missing, Tensor known, const Relations& r) const override {
    const Tensor g = side(tape, opposite(missing), known, r);
    return chosen_products(g, matrices(tape, missing, r), r.ids, /*transposed=*/true);
  }

 private:
  Tensor matrices(Tape& tape, Slot end, const Relations& r) const {
    return matmul(r.vectors, tensor_(tape, end));
  }

  ByEnd tensor_, bias_;
};

class DistMult final : public Energy {
 public:
  Tensor side(Tape& tape, Slot end, Tensor x, const Relations& r) const override {
    return end == Slot::head ? query(tape, Slot::tail, x, r) : x;
  }

  Tensor query(Tape& tape, Slot, Tensor known, const Relations& r) const override {
    return known * r.vectors;
  }
};

/// A vector is its real parts, and then its imaginary parts.
class ComplEx final : public Energy {
 public:
  Tensor side(Tape& tape, Slot end, Tensor x, const Relations& r) const override {
    return end == Slot::head ? query(tape, Slot::tail, x, r) : x;
  }

  /// (a + bi)(c + di) = ac - bd + (ad + bc)i. Towards the head, the relation is conjugated.
  Tensor query(Tape& tape, Slot missing, Tensor known, const Relations& r) const override {
    const int64_t half = known.cols() / 2;
    const Tensor a = slice_cols(known, 0, half), b = slice_cols(known, half, half);
    const Tensor c = slice_cols(r.vectors, 0, half);
    const Tensor d = slice_cols(r.vectors, half, half);
    const Tensor ac = a * c, bd = b * d;
    const Tensor bc = b * c, ad = a * d;
    const double sign = missing == Slot::tail ? 1 : -1;
    const Tensor real = ac - sign * bd;
    return concatenate(real, bc + sign * ad);
  }
};

}  // namespace

EnergyKind read_energy_kind(Options& options, const char* usual) {
  return options.choice<EnergyKind>("energy", usual,
                                    {{"structured", EnergyKind::structured},
                                     {"matching-linear", EnergyKind::matching_linear},
                                     {"matching-bilinear", EnergyKind::matching_bilinear},
                                     {"transe", EnergyKind::transe},
                                     {"distmult", EnergyKind::distmult},
                                     {"complex", EnergyKind::complex}});
}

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
