#pragma once

#include <optional>

#include "deepnlp/model.h"
#include "deepnlp/prediction.h"

namespace deepnlp {

/// Labels pairs of sentences, such as by whether they mean the same. Their order is ignored.
class DEEPNLP_API ParaphraseDetector : public Model {
 public:
  /// Without a label it teaches only the autoencoder, and its second sentence may be empty.
  struct Example {
    std::string first, second;
    std::optional<std::string> label = std::nullopt;
  };
  using Data = std::vector<Example>;

  explicit ParaphraseDetector(const Model& model);
  static ParaphraseDetector fit(const Data& data, const Options& options = {},
                                const Data* validation = nullptr);
  [[nodiscard]] ParaphraseDetector partial_fit(const Data& data, const Options& options = {},
                                               const Data* validation = nullptr) const;

  /// The accuracy on the pairs that have a label.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  Prediction predict(std::string_view first, std::string_view second, Workspace& workspace) const;
};

}  // namespace deepnlp
