#pragma once

#include "deepnlp/model.h"
#include "deepnlp/rows.h"

namespace deepnlp {

/// A model that gives each row a code: an "rbm", an "autoencoder" or a "sparse-coder", or the last
/// hidden layer of a "dbn", a "stacked-autoencoder" or an "mlp".
class DEEPNLP_API Encoder : public Model {
 public:
  explicit Encoder(const Model& model);

  /// Learns from the rows alone. To give a "dbn" or a "stacked-autoencoder" labels afterwards, use
  /// MLPClassifier(encoder).partial_fit.
  static Encoder fit(std::string_view kind, const Rows& rows, const Options& options = {},
                     const Rows* validation = nullptr);
  [[nodiscard]] Encoder partial_fit(const Rows& rows, const Options& options = {},
                                    const Rows* validation = nullptr) const;

  /// For the kinds that have a single layer: the mean pseudo-likelihood of a binary "rbm", and
  /// otherwise minus the mean reconstruction error.
  double score(const Rows& rows, int threads = 1) const;

  /// The size of a code.
  size_t components() const;

  /// The rows' codes, one after another.
  View<const float> transform(const Rows& rows, Workspace& workspace) const;

  /// The rows, dense, as their codes predict them. It is for the kinds that have a single layer.
  View<const float> reconstruct(const Rows& rows, Workspace& workspace) const;
};

}  // namespace deepnlp
