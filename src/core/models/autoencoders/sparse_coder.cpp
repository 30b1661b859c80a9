// Sparse coding: the code h of x minimises
//
//   |x - h D^T|^2 + sparsity |h|_1 + alpha |h - F(x)|^2,    F(x) = gain tanh(x W + b)
//
// The columns of D have unit length. The last term is that of predictive sparse decomposition
// (Kavukcuoglu, Ranzato and LeCun 2008), which after training encodes by F alone.
#include <cmath>

#include "models/rows/columns.h"
#include "models/rows/feature_training.h"

namespace deepnlp::core {

struct SparseShape {
  explicit SparseShape(Options& options, double usual_sparsity = 1);

  int64_t components, iterations;
  double sparsity;
  bool predictive;
  double alpha;
};

extern const Kind sparse_coder_kind;

class SparseCoder final : public RowModel {
 public:
  SparseCoder(const SparseShape& shape, int64_t inputs);
  explicit SparseCoder(const Archive& file);

  const Kind& kind() const override { return sparse_coder_kind; }
  int64_t width(Output output) const override;

  /// The reconstruction error is the first two terms.
  Tensor compute(Output output, const Batch& x) const override;

  /// A column of all the terms, at the best codes. They are constants, since at a minimum a change
  /// of the codes changes nothing.
  Tensor loss(const Batch& x) const;

 private:
  Tensor dictionary(Tape& tape) const;
  Tensor predict(const Batch& x) const;
  Tensor infer(const Batch& x, Tensor D, Tensor F) const;
  Tensor coding_cost(const Batch& x, Tensor D, Tensor h) const;

  SparseShape shape_;
  const Parameter& directions_;  ///< D, before its columns are normalised.
  std::optional<Layer> predictor_;
  Parameter* log_gains_ = nullptr;
};

namespace {

/// Estimates it by power iteration, and adds 5%. ISTA descends as long as the estimate is at least
/// half the true value.
double largest_eigenvalue(Tensor gram) {
  constexpr int rounds = 12;
  Tape& tape = gram.tape();
  const Matrix start = tape.matrix(1, gram.cols());
  tape.backend().run(Uniform{1, RandomKey{0}, start});
  Tensor v = tape.constant(start);
  for (int round = 0; round < rounds; ++round) {
    v = matmul(normalize_rows(v), gram);
  }
  return 1.05 * std::max(1.0, std::sqrt(tape.backend().dot(v.value(), v.value())));
}

class SparseCoding final : public RowObjective {
 public:
  SparseCoding(const Rows& x, const SparseCoder& coder) : RowObjective(x), coder_(coder) {}

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return coder_.loss(inputs(tape, examples));
  }

 private:
  const SparseCoder& coder_;
};

class SparseTraining final : public FeatureTraining {
 public:
  explicit SparseTraining(const FeatureTask& task) : FeatureTraining(task) {
    // This puts the threshold at the deviation of a row's product with a random atom.
    const double usual_sparsity = 2 * ColumnStatistics(task.data).root_mean_square();
    const SparseShape shape(options_, usual_sparsity > 0 ? usual_sparsity : 1);
    const auto coder = std::make_shared<SparseCoder>(shape, task.data.cols);
    fix_settings();
    read_training_options(defaults_for_features(task.data.count, 3e-3));
    start(coder, std::make_unique<SparseCoding>(task.data, *coder));
  }
};

const OptionTable sparse_coder_options = {
    {
        Option::integer("n_components", 128, 1, 1 << 13, "Atoms in the dictionary."),
        Option::number("sparsity", varies, Bounds::positive,
                       "The weight of the L1 penalty. By default, twice the root mean square of "
                       "the data. A larger one gives fewer non-zeros, and at some point none."),
        Option::integer("iterations", 100, 1, 100'000, "Rounds of ISTA for each code."),
        Option::flag("predictive", false,
                     "Also learn one layer that predicts the codes, and encode by it alone, which "
                     "is much faster."),
        Option::number("alpha", 1, Bounds::non_negative,
                       "The weight of that prediction's squared error."),
    },
    {&single_layer_options}};

}  // namespace

SparseShape::SparseShape(Options& options, double usual_sparsity)
    : components(options.integer("n_components")),
      iterations(options.integer("iterations")),
      sparsity(options.number("sparsity", usual_sparsity)),
      predictive(options.flag("predictive")),
      alpha(predictive ? options.number("alpha") : 0) {}

SparseCoder::SparseCoder(const SparseShape& shape, int64_t inputs)
    : RowModel(inputs),
      shape_(shape),
      directions_(parameters_.add_table("dictionary", inputs, shape.components,
                                        std::sqrt(3.0 / static_cast<double>(inputs)))) {
  if (!shape.predictive) return;
  predictor_.emplace(parameters_, "predictor", inputs, shape.components, Function::tanh);
  predictor_->weights.initial_radius /= 10;
  log_gains_ = &parameters_.add_bias("predictor.log_gains", 1, shape.components);
}

SparseCoder::SparseCoder(const Archive& file)
    : SparseCoder(from_settings<SparseShape>(file), saved_inputs(file)) {
  read(file);
}

/// D is W with each column divided by its length.
Tensor SparseCoder::dictionary(Tape& tape) const {
  const Tensor W = tape.parameter(directions_);
  const Tensor lengths = sqrt(sum_of_rows(W * W) + 1e-20);
  return W * broadcast(map(lengths, Function::reciprocal), W.rows(), W.cols());
}

/// F(x) = gain tanh(x W + b)
Tensor SparseCoder::predict(const Batch& x) const {
  const Tensor gain = exp(x.tape().parameter(*log_gains_));
  return forward(*predictor_, x) * broadcast(gain, x.count(), gain.cols());
}

/// ISTA, from the prediction F if there is one. With L = |D|_2^2 + alpha and t = sparsity / 2L:
///
///   h <- soft(h (I - (D^T D + alpha I) / L) + (x D + alpha F) / L, t)
///
/// It runs on u = h / t, so that each round is one product with the threshold fused in.
Tensor SparseCoder::infer(const Batch& x, Tensor D, Tensor F) const {
  const int64_t size = shape_.components;
  const double alpha = shape_.alpha;
  const Tensor gram = matmul(D, D, Transposed::left);
  const double L = largest_eigenvalue(gram) + alpha;
  const double t = shape_.sparsity / (2 * L);
  const Matrix drive = ((affine(x, D, {}) + alpha * F) / (L * t)).value();

  // S = I - (D^T D + alpha I) / L
  Tape& tape = x.tape();
  Backend& backend = tape.backend();
  const Matrix S = (-gram / L).value();
  Matrix diagonal = S.slice_cols(0, 1);
  diagonal.stride = size + 1;
  backend.run(Combine{diagonal, diagonal, 1, {}, 0, 1 - alpha / L});

  // u <- soft(u S + drive, 1)
  Product round = {tape.matrix(x.count(), size), S, tape.matrix(x.count(), size), true};
  round.function = Function::shrink;
  round.packed_b = tape.pack(S, false);
  backend.run(Combine{round.a, tape.read(F), 1 / t});
  for (int64_t done = 0; done < shape_.iterations; ++done) {
    backend.copy(drive, round.out);
    backend.run(round);
    std::swap(round.a, round.out);
  }
  return t * tape.constant(round.a);
}

/// |x - h D^T|^2 + sparsity |h|_1
Tensor SparseCoder::coding_cost(const Batch& x, Tensor D, Tensor h) const {
  const Tensor error = squared_distances(transposed_affine(h, D, {}), x.as_dense());
  return error + shape_.sparsity * sum_of_cols(abs(h));
}

Tensor SparseCoder::loss(const Batch& x) const {
  const Tensor D = dictionary(x.tape()), F = predictor_ ? predict(x) : Tensor();
  Tensor h;
  x.tape().without_recording([&] { h = infer(x, D, F); });
  const Tensor cost = coding_cost(x, D, h);
  return F ? cost + shape_.alpha * squared_distances(h, F) : cost;
}

int64_t SparseCoder::width(Output output) const {
  if (output == Output::codes) return shape_.components;
  if (output == Output::reconstruction) return inputs();
  if (output != Output::reconstruction_error) refuse(output);
  return 1;
}

Tensor SparseCoder::compute(Output output, const Batch& x) const {
  if (output == Output::codes && predictor_) return predict(x);
  const Tensor D = dictionary(x.tape());
  const Tensor h = predictor_ ? predict(x) : infer(x, D, {});
  if (output == Output::codes) return h;
  if (output == Output::reconstruction) return transposed_affine(h, D, {});
  return coding_cost(x, D, h);
}

const Kind sparse_coder_kind = {
    "sparse-coder",          "SparseCoder",
    Family::unlabeled_rows,  "Learn a dictionary that gives sparse codes for rows of numbers.",
    sparse_coder_options,    load_as<SparseCoder>,
    train_by<SparseTraining>};

}  // namespace deepnlp::core
