// A restricted Boltzmann machine, with binary hidden units h and binary or Gaussian visibles v.
//
//   Binary:    F(v) = -v b - sum_j softplus(v W + d)_j         v | h ~ logistic(h W^T + b)
//   Gaussian:  F(v) = |v - b|^2 / 2 - sum_j softplus(v W + d)_j    v | h ~ N(h W^T + b, 1)
//
//   P(v) = exp(-F(v)) / Z        h | v ~ logistic(v W + d)
#pragma once

#include "base/options.h"
#include "models/rows/columns.h"

namespace deepnlp::core {

struct BoltzmannMachine {
  /// Has the parameters `name`.weights, `name`.bias and `name`.visible_bias.
  BoltzmannMachine(Parameters& parameters, const std::string& name, int64_t visibles,
                   int64_t hiddens, bool is_gaussian);

  int64_t visibles() const { return up.weights.rows; }
  int64_t hiddens() const { return up.weights.cols; }
  std::vector<const Parameter*> parameters() const {
    return {&up.weights, &up.bias, &visible_bias};
  }

  NoiseKind visible_noise() const { return gaussian ? NoiseKind::gaussian : NoiseKind::bernoulli; }

  /// Before training starts, so that the biases alone explain the columns' means.
  void start_from(const ColumnStatistics& columns);

  /// b, as a row.
  Tensor visible_biases(Tape& tape) const;

  /// v W + d
  Tensor hidden_inputs(const Batch& v) const;

  /// h W^T + b, and E[v | h].
  Tensor visible_inputs(Tensor h) const;
  Tensor visible_means(Tensor h) const;

  /// A column of F(v).
  Tensor free_energy(const Batch& v) const;

  /// A column of |v - E[v | h]|^2, given the hidden probabilities.
  Tensor reconstruction_error(Tensor v, Tensor p) const;

  /// For binary visibles, a column of F(v) - F(v with one unit flipped). Entry i flips units[i],
  /// which has the value values[i], in the v whose hidden inputs are z[rows[i]].
  Tensor flip_differences(Tensor z, View<const int32_t> rows, View<const int32_t> units,
                          Tensor values) const;

  /// sum_k log P(v_k | the other units) for a single v. Of over 1,024 units, it takes the
  /// non-zeros and evenly spaced zeros, which stand for the rest.
  Tensor pseudo_likelihood(const Batch& v) const;

  Layer up;
  Parameter& visible_bias;  ///< A column, so that a few units' can be looked up.
  bool gaussian;
};

/// Reads the option `visible`, and says whether it is Gaussian. Without the data's statistics, a
/// model's earlier settings are being read.
bool read_gaussian(Options& options, const Rows* data = nullptr,
                   const ColumnStatistics* columns = nullptr);

/// Draws one layer given the other, on matrices that the caller supplies.
class GibbsSampler {
 public:
  /// It lasts until the tape is reset. Many steps repay laying the weights out for the way down.
  GibbsSampler(Tape& tape, const BoltzmannMachine& machine, int64_t steps);

  /// `states` may be `probabilities`, or absent. `is_sparse` is a hint.
  void up(const Matrix& v, bool is_sparse, const Matrix& probabilities, const Matrix& states);

  /// `states` may be `means`.
  void down(const Matrix& h, const Matrix& means, const Matrix& states);

 private:
  Tape& tape_;
  const BoltzmannMachine& machine_;
  Matrix weights_, hidden_bias_, visible_bias_;
  const std::byte* packed_transpose_ = nullptr;
};

}  // namespace deepnlp::core
