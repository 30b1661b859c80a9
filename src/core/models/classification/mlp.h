#pragma once

#include "models/network.h"
#include "models/rows/columns.h"
#include "models/rows/row_classifier.h"

namespace deepnlp::core {

extern const Kind mlp_kind;

/// A multilayer perceptron under a softmax. With no hidden layer it is logistic regression. The
/// models that pre-train its layers derive from it, and have no softmax until they have labels.
class Mlp : public RowClassifier {
 public:
  Mlp(const NetworkShape& shape, int64_t inputs, Vocabulary labels, bool standardizes = false);
  explicit Mlp(const Archive& file);

  const Kind& kind() const override { return mlp_kind; }
  const Layer& layer(size_t index) const { return network_.layer(index); }
  size_t hidden_layers() const { return hidden_layers_; }

  int64_t width(Output output) const override;
  Tensor compute(Output output, const Batch& x) const override;

  /// What layer `index` reads.
  Batch inputs_of(size_t index, Batch x) const;

  Tensor scores(const Batch& x, double input_dropout = 0, double hidden_dropout = 0) const;

 protected:
  std::optional<Standardizer> standardizer_;

 private:
  size_t hidden_layers_;
  Network network_;
};

}  // namespace deepnlp::core
