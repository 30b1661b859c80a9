// What every classifier of texts offers. The texts may be marked tokens; see `token_mark`.
#pragma once

#include <optional>

#include "models/classification/labeled_texts.h"
#include "models/model.h"

namespace deepnlp::core {

/// One token's part in a prediction.
struct TokenWeight {
  size_t begin, end;
  float weight;
};

class TextWorkspace : public Workspace {
 public:
  /// Writes a row of the labels' probabilities for each text.
  virtual void classify(View<const std::string_view> texts, float* out) = 0;

  /// What each token adds to a label's log-odds, the largest first. By default the label is the
  /// likeliest.
  virtual std::vector<TokenWeight> explain(std::string_view /*text*/,
                                           std::optional<std::string_view> /*label*/) {
    reject("this kind of model cannot explain its labels");
  }
};

class TextModel : public Model {
 public:
  virtual const Vocabulary& labels() const = 0;
  virtual std::unique_ptr<TextWorkspace> make_workspace() const = 0;

  /// Whether each label has a probability of its own.
  virtual bool is_multilabel() const { return false; }

  std::vector<std::string_view> label_names() const override { return labels().keys().views(); }

  /// Of `LabeledTexts`: the accuracy, or if it is multi-label the F1 over all labels of all texts.
  double score(const Session& session, AnyData data) const override;
};

/// `TextWorkspace::classify`, with the texts shared among threads.
void classify(const TextModel& model, View<const std::string_view> texts, int threads, float* out);

/// Over all labels: the right predictions, the predictions and the labels given.
struct Agreement {
  /// Predicts the label with the highest score. Among equal shares, either label is right.
  void add_likeliest(View<const float> scores, View<const LabelShare> labels);

  /// Predicts every label whose score is `least` or more.
  void add_above(double least, View<const float> scores, View<const LabelShare> labels);

  /// With one label for each text, this is the accuracy.
  double f1() const {
    return 2.0 * static_cast<double>(right) / std::max(1.0, static_cast<double>(predicted + given));
  }

  int64_t right = 0, predicted = 0, given = 0;
};

}  // namespace deepnlp::core
