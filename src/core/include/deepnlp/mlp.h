#pragma once

#include "deepnlp/model.h"
#include "deepnlp/rows.h"

namespace deepnlp {

/// A multilayer perceptron. With "hidden" set to {} it is logistic regression. It also stands for a
/// "dbn" or a "stacked-autoencoder", which are perceptrons with pre-trained layers, and for any
/// other classifier of rows.
class DEEPNLP_API MLPClassifier : public Model {
 public:
  /// Rows, which are borrowed, and the label of each, which is copied.
  struct Data {
    Data(const Rows& examples, Strings their_labels) : rows(examples) {
      for (size_t i = 0; i < their_labels.size(); ++i) {
        labels.emplace_back(their_labels[i]);
      }
    }

    Rows rows;
    std::vector<std::string> labels;
  };

  explicit MLPClassifier(const Model& model);
  static MLPClassifier fit(const Data& data, const Options& options = {},
                           const Data* validation = nullptr);
  [[nodiscard]] MLPClassifier partial_fit(const Data& data, const Options& options = {},
                                          const Data* validation = nullptr) const;

  /// The accuracy.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  /// A label for each row.
  View<const std::string_view> predict(const Rows& rows, Workspace& workspace) const;

  /// For each row, the probability of each of `labels()`.
  View<const float> predict_proba(const Rows& rows, Workspace& workspace) const;
};

}  // namespace deepnlp
