#include "deepnlp/text_classifier.h"

#include <numeric>

#include "api/training.h"
#include "models/classification/text_classifier.h"

namespace deepnlp {
namespace {

void add_example(core::LabeledTexts& data, std::string_view text, const Target& target,
                 double weight) {
  for (const WeightedLabel& item : target.weights) {
    api::checked_text(item.label, "a label");
  }
  data.add(text, target.weights, weight);
}

class TextScratch {
 public:
  explicit TextScratch(const Model& model)
      : engine(api::unwrap<core::TextModel>(model).make_workspace()),
        labels_(api::unwrap<core::TextModel>(model).labels()),
        probabilities_(labels_.size()),
        order_(labels_.size()) {}

  View<const float> classify(std::string_view text) {
    engine->classify({&text, 1}, probabilities_.data());
    return probabilities_;
  }

  View<const float> classify_tokens(Strings tokens) {
    api::mark_tokens(tokens, marked_);
    return classify(marked_);
  }

  View<const ScoredLabel> rank(std::string_view text, size_t k) {
    const View<const float> shares = classify(text);
    const auto end = order_.begin() + static_cast<ptrdiff_t>(std::min(k, order_.size()));
    std::iota(order_.begin(), order_.end(), 0);
    std::partial_sort(order_.begin(), end, order_.end(), [&](int32_t a, int32_t b) {
      return shares[a] > shares[b] || (shares[a] == shares[b] && a < b);
    });
    ranking_.clear();
    for (auto label = order_.begin(); label != end; ++label) {
      ranking_.push_back({labels_[*label], shares[*label]});
    }
    return ranking_;
  }

  std::unique_ptr<core::TextWorkspace> engine;

 private:
  const core::Vocabulary& labels_;
  std::string marked_;
  std::vector<float> probabilities_;
  std::vector<int32_t> order_;
  std::vector<ScoredLabel> ranking_;
};

}  // namespace

TextClassifier::Data::Data() : state_(std::make_shared<core::LabeledTexts>()) {}

void TextClassifier::Data::add_text(std::string_view text, const Target& target, double weight) {
  add_example(*state_, api::checked_text(text, "the text"), target, weight);
}

void TextClassifier::Data::add_tokens(Strings tokens, const Target& target, double weight) {
  std::string marked;
  api::mark_tokens(tokens, marked);
  add_example(*state_, marked, target, weight);
}

DEEPNLP_DEFINE_ESTIMATOR(TextClassifier, core::classifier_kind, nullptr, labels)

bool TextClassifier::is_multilabel() const {
  return api::unwrap<core::TextModel>(*this).is_multilabel();
}

std::string_view TextClassifier::predict(std::string_view text, Workspace& workspace) const {
  return predict_top(text, 1, workspace)[0].label;
}

View<const float> TextClassifier::predict_proba(std::string_view text, Workspace& workspace) const {
  api::checked_text(text, "the text");
  return api::with_scratch<TextScratch>(workspace, *this,
                                        [&](TextScratch& own) { return own.classify(text); });
}

View<const float> TextClassifier::predict_proba_tokens(Strings tokens, Workspace& workspace) const {
  return api::with_scratch<TextScratch>(
      workspace, *this, [&](TextScratch& own) { return own.classify_tokens(tokens); });
}

View<const ScoredLabel> TextClassifier::predict_top(std::string_view text, size_t k,
                                                    Workspace& workspace) const {
  api::checked_text(text, "the text");
  return api::with_scratch<TextScratch>(workspace, *this,
                                        [&](TextScratch& own) { return own.rank(text, k); });
}

std::vector<Evidence> TextClassifier::explain(std::string_view text, Workspace& workspace,
                                              std::optional<std::string_view> label) const {
  api::checked_text(text, "the text");
  const auto tokens = api::with_scratch<TextScratch>(
      workspace, *this, [&](TextScratch& own) { return own.engine->explain(text, label); });
  std::vector<Evidence> words;
  for (const auto [begin, end, weight] : tokens) {
    words.push_back({text.substr(begin, end - begin), weight, begin, end});
  }
  return words;
}

}  // namespace deepnlp
