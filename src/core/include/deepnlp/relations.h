#pragma once

#include "deepnlp/mentions.h"
#include "deepnlp/model.h"
#include "deepnlp/options.h"
#include "deepnlp/prediction.h"
#include "deepnlp/workspace.h"

namespace deepnlp {

/// Labels the relation between two things that a sentence names.
class DEEPNLP_API RelationClassifier : public Model {
 public:
  struct Example {
    Mentions mentions;
    std::string label;
  };
  using Data = std::vector<Example>;

  /// Refuses a model of another kind.
  explicit RelationClassifier(const Model& model);

  /// With validation data, training stops when its score stops rising, and keeps the best weights.
  static RelationClassifier fit(const Data& data, const Options& options = {},
                                const Data* validation = nullptr);

  /// A new model that starts from this one's shape and weights, and adds new labels.
  [[nodiscard]] RelationClassifier partial_fit(const Data& data, const Options& options = {},
                                               const Data* validation = nullptr) const;

  /// The mean F1 of the relations, as in SemEval-2010 Task 8.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  Prediction predict(const Mentions& mentions, Workspace& workspace) const;
};

}  // namespace deepnlp
