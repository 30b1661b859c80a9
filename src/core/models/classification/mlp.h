#pragma once

#include "base/parallel.h"
#include "models/classification/rows.h"
#include "models/network.h"
#include "models/training.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// A multilayer perceptron under a softmax. With no hidden layer it is logistic regression.
class Mlp final : public Model {
 public:
  static constexpr const char* kind_name = "mlp";

  Mlp(const NetworkShape& shape, int64_t inputs, Vocabulary labels);
  explicit Mlp(const Archive& file);

  const char* kind() const override { return kind_name; }
  const Vocabulary& labels() const { return labels_; }
  int64_t inputs() const { return network_.first_layer().weights.rows; }

  Tensor scores(Tape& tape, const Rows& x, View<const int32_t> rows, double dropout) const;

  /// Writes a row of `labels().size()` probabilities for each row of x.
  void predict(const Rows& x, int threads, float* probabilities) const;

  /// Refuses rows that the model cannot read.
  void check(const Rows& x) const;

 private:
  void write_extras(ArchiveWriter& file) const override;

  Vocabulary labels_;
  Network network_;
};

class MlpWorkspace final : public Workspace {
 public:
  explicit MlpWorkspace(const Mlp& mlp);

  /// Writes the probabilities of the rows in `which`, each at its place among all the rows'.
  void predict(const Rows& x, Range which, float* probabilities);

  size_t scratch_bytes() const override { return tape_.capacity(); }

 private:
  const Mlp& mlp_;
  std::unique_ptr<Backend> backend_;
  Tape tape_;
};

/// Rows, and the label of each as a position in `names`.
struct LabeledRows {
  Rows rows;
  View<const int32_t> labels;
  StringList names;
};

/// The rows must outlive the result.
std::unique_ptr<Training> train_mlp(Session session, std::string_view options,
                                    const LabeledRows& data, const LabeledRows* validation,
                                    const Mlp* earlier);

}  // namespace deepnlp::core
