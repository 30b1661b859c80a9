#include "deepnlp/relations.h"

#include "api/prediction.h"
#include "models/classes.h"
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

RelationClassifier train_on_mentions(const RelationClassifier::Data& data, const Options& options,
                                     const RelationClassifier::Data* validation,
                                     const core::RelationClassifier* earlier) {
  const api::OptionsState& given = *api::Access::state(options);
  const auto examples = engine_mentions(data);
  core::Classes(examples.labels).check(/*is_part=*/earlier != nullptr);
  const auto held_out = validation ? engine_mentions(*validation) : core::LabeledMentions();
  const core::RelationTask task = {examples,
                                   validation ? &held_out : nullptr,
                                   earlier,
                                   given.vectors,
                                   {given.parser, {}, nullptr}};
  const auto training = core::train_relation_classifier(given.session, given.json(), task);
  return RelationClassifier(api::finish(*training, options, api::Takes::parser));
}

}  // namespace

Mentions Mentions::from_marks(std::string_view marked) {
  return core::read_marks(api::checked_text(marked, "a sentence"));
}

RelationClassifier::RelationClassifier(const Model& model)
    : Model(api::require_kind(model, core::RelationClassifier::kind_name)) {}

RelationClassifier RelationClassifier::fit(const Data& data, const Options& options,
                                           const Data* validation) {
  return train_on_mentions(data, options, validation, nullptr);
}

RelationClassifier RelationClassifier::partial_fit(const Data& data, const Options& options,
                                                   const Data* validation) const {
  return train_on_mentions(data, options, validation,
                           &api::unwrap<core::RelationClassifier>(*this));
}

std::vector<std::string_view> RelationClassifier::labels() const {
  return api::views_of(api::unwrap<core::RelationClassifier>(*this).labels().keys());
}

Prediction RelationClassifier::predict(const Mentions& mentions, Workspace& workspace) const {
  const auto& model = api::unwrap<core::RelationClassifier>(*this);
  const View<const Mentions> one = {&checked_mentions(mentions), 1};
  return api::with_scratch<api::PredictionScratch>(workspace, *this, [&](auto& scratch) {
    return scratch.keep(model.probabilities(one, 1), model.labels());
  });
}

}  // namespace deepnlp
