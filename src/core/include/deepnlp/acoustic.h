#pragma once

#include "deepnlp/model.h"
#include "deepnlp/rows.h"

namespace deepnlp {

/// Recognises a sequence of units, such as words or phones, in frames of acoustic features.
class DEEPNLP_API AcousticModel : public Model {
 public:
  /// Dense rows, one for each frame, which are borrowed, and what was said, which is copied.
  struct Utterance {
    Utterance(const Rows& its_frames, Strings transcript) : frames(its_frames) {
      for (size_t i = 0; i < transcript.size(); ++i) {
        units.emplace_back(transcript[i]);
      }
    }

    Rows frames;
    std::vector<std::string> units;
  };
  using Data = std::vector<Utterance>;

  explicit AcousticModel(const Model& model);
  static AcousticModel fit(const Data& data, const Options& options = {},
                           const Data* validation = nullptr);
  [[nodiscard]] AcousticModel partial_fit(const Data& data, const Options& options = {},
                                          const Data* validation = nullptr) const;

  /// One minus the error rate over units.
  double score(const Data& data, int threads = 1) const;

  /// The units.
  std::vector<std::string_view> labels() const;

  /// The units heard in one utterance.
  View<const std::string_view> predict(const Rows& frames, Workspace& workspace) const;
};

}  // namespace deepnlp
