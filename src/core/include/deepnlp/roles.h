#pragma once

#include "deepnlp/frames.h"
#include "deepnlp/model.h"

namespace deepnlp {

/// Finds a sentence's predicates and their arguments.
class DEEPNLP_API RoleLabeler : public Model {
 public:
  struct Example {
    std::vector<std::string> words;
    Frames frames;
  };
  using Data = std::vector<Example>;

  explicit RoleLabeler(const Model& model);
  static RoleLabeler fit(const Data& data, const Options& options = {},
                         const Data* validation = nullptr);
  [[nodiscard]] RoleLabeler partial_fit(const Data& data, const Options& options = {},
                                        const Data* validation = nullptr) const;

  /// Span F1 of the arguments, with the predicates given.
  double score(const Data& data, int threads = 1) const;

  /// The roles seen in training.
  std::vector<std::string_view> labels() const;

  /// A frame for each predicate that it detects.
  View<const Frame> predict(Tokens sentence, Workspace& workspace) const;

  /// A frame for each of these positions.
  View<const Frame> predict(Tokens sentence, List<size_t> predicates, Workspace& workspace) const;
};

}  // namespace deepnlp
