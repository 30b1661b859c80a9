#include "deepnlp/paraphrase.h"

#include "api/prediction.h"
#include "models/classes.h"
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

ParaphraseDetector train_on_pairs(const ParaphraseDetector::Data& data, const Options& options,
                                  const ParaphraseDetector::Data* validation,
                                  const core::ParaphraseDetector* earlier) {
  const api::OptionsState& given = *api::Access::state(options);
  const auto pairs = engine_pairs(data);
  core::Classes(pairs.labels).check(/*is_part=*/earlier != nullptr);
  const auto held_out = validation ? engine_pairs(*validation) : core::SentencePairs();
  const core::ParaphraseTask task = {
      pairs, validation ? &held_out : nullptr, earlier, {given.parser, given.vectors}};
  const auto training = core::train_paraphrase_detector(given.session, given.json(), task);
  return ParaphraseDetector(api::finish(*training, options, api::Takes::parser));
}

}  // namespace

ParaphraseDetector::ParaphraseDetector(const Model& model)
    : Model(api::require_kind(model, core::ParaphraseDetector::kind_name)) {}

ParaphraseDetector ParaphraseDetector::fit(const Data& data, const Options& options,
                                           const Data* validation) {
  return train_on_pairs(data, options, validation, nullptr);
}

ParaphraseDetector ParaphraseDetector::partial_fit(const Data& data, const Options& options,
                                                   const Data* validation) const {
  return train_on_pairs(data, options, validation, &api::unwrap<core::ParaphraseDetector>(*this));
}

std::vector<std::string_view> ParaphraseDetector::labels() const {
  return api::views_of(api::unwrap<core::ParaphraseDetector>(*this).labels().keys());
}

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
