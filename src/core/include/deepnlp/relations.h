#pragma once

#include "deepnlp/mentions.h"
#include "deepnlp/model.h"
#include "deepnlp/prediction.h"

namespace deepnlp {

/// Labels the relation between two things that a sentence names.
class DEEPNLP_API RelationClassifier : public Model {
 public:
  struct Example {
    Mentions mentions;
    std::string label;
  };
  using Data = std::vector<Example>;

  explicit RelationClassifier(const Model& model);
  static RelationClassifier fit(const Data& data, const Options& options = {},
                                const Data* validation = nullptr);
  [[nodiscard]] RelationClassifier partial_fit(const Data& data, const Options& options = {},
                                               const Data* validation = nullptr) const;

  /// The mean F1 of the relations, as in SemEval-2010 Task 8.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  Prediction predict(const Mentions& mentions, Workspace& workspace) const;
};

}  // namespace deepnlp
