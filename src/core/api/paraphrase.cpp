#include "deepnlp/paraphrase.h"

#include "api/prediction.h"
#include "api/training.h"
#include "models/paraphrase/detector.h"

namespace deepnlp {
namespace {

core::SentencePairs engine_pairs(const ParaphraseDetector::Data& data) {
  core::SentencePairs pairs;
  for (const auto& [first, second, label] : data) {
    if (label) {
      pairs.pairs.push_back(pairs.sentences.size());
      pairs.labels.add(api::checked_text(*label, "a label"));
    }
    pairs.sentences.add(api::checked_text(first, "a sentence"));
    if (label || !second.empty()) pairs.sentences.add(api::checked_text(second, "a sentence"));
  }
  return pairs;
}

}  // namespace

DEEPNLP_DEFINE_ESTIMATOR(ParaphraseDetector, core::paraphrase_kind, engine_pairs, labels)

Prediction ParaphraseDetector::predict(std::string_view first, std::string_view second,
                                       Workspace& workspace) const {
  const auto& model = api::unwrap<core::ParaphraseDetector>(*this);
  core::Forest forest;
  for (const std::string_view sentence : {first, second}) {
    forest.add(model.shape().tokenizer, api::checked_text(sentence, "a sentence"));
  }
  const int32_t pair = 0;
  return api::with_scratch<api::PredictionScratch>(workspace, *this, [&](auto& scratch) {
    return scratch.keep(model.probabilities(forest, {&pair, 1}, 1), model.labels());
  });
}

}  // namespace deepnlp
