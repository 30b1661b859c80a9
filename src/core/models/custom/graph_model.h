#pragma once

#include "models/custom/declarations.h"
#include "models/training.h"

namespace deepnlp::core {

extern const Kind graph_kind;

/// The parameters of a model whose forward pass is the user's own code.
class GraphModel final : public Model {
 public:
  /// Whole matrices of new values, by the parameter's position.
  using Assignments = std::map<size_t, View<const float>>;

  explicit GraphModel(Declarations declarations);
  explicit GraphModel(const Archive& file);

  /// A model ready for use. A parameter has its assigned value, or else the one that it has in
  /// `earlier`, whose declarations come first among these, or else a random one.
  GraphModel(Declarations declarations, RandomKey seed, const GraphModel* earlier,
             const Assignments& assignments);

  const Kind& kind() const override { return graph_kind; }
  const Declarations& declarations() const { return declarations_; }

 private:
  void write_extras(ArchiveWriter& file) const override;

  Declarations declarations_;
};

/// The user's side of `Objective`, and the data of a task that continues from a model.
/// Both functions get the model that is being trained.
struct GraphObjective {
  using Trained = std::shared_ptr<const GraphModel>;

  int32_t example_count;
  uint64_t fingerprint;
  std::function<Tensor(Tape&, const Trained&, View<const int32_t> examples)> loss;
  std::function<double(const Trained&)> validate;  ///< May be null.
};

}  // namespace deepnlp::core
