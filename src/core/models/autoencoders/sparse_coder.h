// Sparse coding: the code h of x minimises
//
//   |x - h D^T|^2 + sparsity |h|_1 + alpha |h - F(x)|^2,    F(x) = gain tanh(x W + b)
//
// The columns of D have unit length. The last term is that of predictive sparse decomposition
// (Kavukcuoglu, Ranzato and LeCun 2008), which after training encodes by F alone.
#pragma once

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

}  // namespace deepnlp::core
