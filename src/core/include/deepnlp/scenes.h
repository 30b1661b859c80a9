#pragma once

#include "deepnlp/model.h"
#include "deepnlp/rows.h"

namespace deepnlp {

/// A borrowed graph.
struct Scene {
  Rows features;              ///< Dense, with a row for each segment.
  View<const int32_t> edges;  ///< Two segments' numbers for each.
};

struct SceneParse {
  View<const std::string_view> labels;  ///< Of each segment.
  View<const float> probabilities;      ///< For each segment, of each of the model's labels.
  View<const int32_t> merges;  ///< With n segments, the kth pair are the children of node n + k.
};

/// Merges the adjacent segments of a graph into a tree, and labels each segment.
class DEEPNLP_API SceneParser : public Model {
 public:
  struct Example {
    Scene scene;
    std::vector<std::string> labels;
  };
  using Data = std::vector<Example>;

  explicit SceneParser(const Model& model);
  static SceneParser fit(const Data& data, const Options& options = {},
                         const Data* validation = nullptr);
  [[nodiscard]] SceneParser partial_fit(const Data& data, const Options& options = {},
                                        const Data* validation = nullptr) const;

  /// The share of segments whose labels are right.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  SceneParse parse(const Scene& scene, Workspace& workspace) const;
};

}  // namespace deepnlp
