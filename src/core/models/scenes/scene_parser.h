// Socher, Lin, Ng and Manning (2011), "Parsing natural scenes and natural language with recursive
// neural networks":
//
//   a segment's p = tanh(features W_s + b_s)        a parent's p = tanh([a; b] W + bias)
//
// A merge's score is its parent's p . u. So that a segment's label can depend on its region, the
// tree is also read downwards: q = tanh([p; the parent's q] W_q + b_q), and the root's q is its p.
// The label is a softmax over a segment's q.
#pragma once

#include "models/layer.h"
#include "models/recursive/cells.h"
#include "models/scenes/regions.h"
#include "models/scenes/scenes.h"
#include "models/training.h"

namespace deepnlp::core {

/// Some scenes on a tape.
struct SceneBatch {
  View<const BinaryTree> trees;  ///< With no merges.
  View<const View<const Merge>> edges;
  Tensor segments;
};

extern const Kind scenes_kind;

class SceneParser final : public Model {
 public:
  static int64_t read_dim(Options& options) { return options.integer("dim"); }

  SceneParser(int64_t dim, int64_t features, Vocabulary labels);
  explicit SceneParser(const Archive& file);

  const Kind& kind() const override { return scenes_kind; }
  std::vector<std::string_view> label_names() const override { return labels_.keys().views(); }

  /// Of `Scenes`: the share of segments whose labels are right.
  double score(const Session& session, AnyData data) const override;
  const Vocabulary& labels() const { return labels_; }

  /// Refuses scenes with another number of features.
  void check(const Scenes& scenes) const;

  SceneBatch embed(Tape& tape, const Scenes& scenes, View<const int32_t> chosen,
                   double dropout) const;

  /// The same scenes with other features.
  SceneBatch with_features(SceneBatch batch, Tensor features) const {
    batch.segments = segments_(features);
    return batch;
  }

  /// Merges greedily. With `regions` the search is loss-augmented: a wrong merge gains `cost`.
  Phrases search(const SceneBatch& batch, const Regions* regions = nullptr, float cost = 0) const;

  /// A column of p . u
  Tensor merge_scores(Tensor p) const { return matmul(p, scorer_); }

  Tensor segment_scores(const Phrases& phrases) const;

 private:
  class Scorer;

  void write_extras(ArchiveWriter& file) const override;

  Vocabulary labels_;
  Layer segments_;
  std::unique_ptr<Cell> cell_;
  const Parameter& scorer_;  ///< u
  Layer downward_, output_;
};

/// For all the scenes in turn: a row for each segment, and the two children of each merge.
struct SceneParses {
  std::vector<float> probabilities;
  std::vector<int32_t> children;
};

/// Shares the scenes among threads.
SceneParses parse_scenes(const SceneParser& model, const Scenes& scenes, int threads);

}  // namespace deepnlp::core
