#include "deepnlp/relations.h"

#include "api/prediction.h"
#include "api/training.h"
#include "models/relations/classifier.h"
#include "models/relations/marks.h"

namespace deepnlp {
namespace {

const Mentions& checked_mentions(const Mentions& mentions) {
  api::checked_text(mentions.text, "a sentence");
  core::check_mentions(mentions);
  return mentions;
}

core::LabeledMentions engine_mentions(const RelationClassifier::Data& data) {
  core::LabeledMentions all;
  for (const auto& [mentions, label] : data) {
    all.examples.push_back(checked_mentions(mentions));
    all.labels.add(api::checked_text(label, "a label"));
  }
  return all;
}

}  // namespace

Mentions Mentions::from_marks(std::string_view marked) {
  return core::read_marks(api::checked_text(marked, "a sentence"));
}

RelationClassifier::RelationClassifier(const Model& model)
    : Model(api::require_family(model, core::relations_kind)) {}

RelationClassifier RelationClassifier::fit(const Data& data, const Options& options,
                                           const Data* validation) {
  return RelationClassifier(
      api::fit<engine_mentions>(core::relations_kind, data, options, validation));
}

RelationClassifier RelationClassifier::partial_fit(const Data& data, const Options& options,
                                                   const Data* validation) const {
  return RelationClassifier(api::partial_fit<engine_mentions>(*this, data, options, validation));
}

double RelationClassifier::score(const Data& data, int threads) const {
  return api::score<engine_mentions>(*this, data, threads);
}

std::vector<std::string_view> RelationClassifier::labels() const {
  return api::label_names(*this);
}

Prediction RelationClassifier::predict(const Mentions& mentions, Workspace& workspace) const {
  const auto& model = api::unwrap<core::RelationClassifier>(*this);
  const View<const Mentions> one = {&checked_mentions(mentions), 1};
  return api::with_scratch<api::PredictionScratch>(workspace, *this, [&](auto& scratch) {
    return scratch.keep(model.probabilities(one, 1), model.labels());
  });
}

}  // namespace deepnlp
