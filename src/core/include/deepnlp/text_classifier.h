#pragma once

#include <optional>

#include "deepnlp/model.h"
#include "deepnlp/target.h"

namespace deepnlp {

struct ScoredLabel {
  std::string_view label;
  float probability;
};

/// What a word adds to a label's log-odds. The word is a part of the caller's text.
struct Evidence {
  std::string_view word;
  float weight;
  size_t start, end;  ///< In bytes.
};

/// Labels whole texts.
class DEEPNLP_API TextClassifier : public Model {
 public:
  /// Examples. What does not fit in 32 MB goes to a temporary file, so there may be any number.
  class DEEPNLP_API Data {
   public:
    Data();
    Data(const Data&) = delete;
    Data& operator=(const Data&) = delete;

    /// Several labels are a distribution or votes. With the option "multilabel" they all apply, and
    /// each one's weight is its probability, usually 1.
    void add_text(std::string_view text, const Target& target, double weight = 1);
    void add_tokens(Strings tokens, const Target& target, double weight = 1);

   private:
    friend struct api::Access;

    std::shared_ptr<core::LabeledTexts> state_;
  };

  explicit TextClassifier(const Model& model);
  static TextClassifier fit(const Data& data, const Options& options = {},
                            const Data* validation = nullptr);
  [[nodiscard]] TextClassifier partial_fit(const Data& data, const Options& options = {},
                                           const Data* validation = nullptr) const;

  /// The accuracy, or for a multi-label model F1 over all the labels of all the texts.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  /// Whether each label has a probability of its own, so that they need not add up to 1.
  bool is_multilabel() const;

  /// The likeliest label.
  std::string_view predict(std::string_view text, Workspace& workspace) const;

  /// Of each of the `labels()`.
  View<const float> predict_proba(std::string_view text, Workspace& workspace) const;
  View<const float> predict_proba_tokens(Strings tokens, Workspace& workspace) const;

  /// Up to `k` labels, the likeliest first.
  View<const ScoredLabel> predict_top(std::string_view text, size_t k, Workspace& workspace) const;

  /// Every word, from the one that does most for the label, by default the likeliest.
  std::vector<Evidence> explain(std::string_view text, Workspace& workspace,
                                std::optional<std::string_view> label = std::nullopt) const;
};

}  // namespace deepnlp
